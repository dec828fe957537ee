-- Table DDL, and how the catalog shows it.
CREATE TABLE towns (
  id serial PRIMARY KEY,
  code char(3) NOT NULL UNIQUE,
  name varchar(8) DEFAULT 'none',
  area numeric(6,2) DEFAULT 1.5 CHECK (area > 0),
  weight numeric,
  ratio float,
  seen timestamp(1),
  stay interval day to second(2),
  facts jsonb DEFAULT '{"b":1,  "a":2}',
  tags varchar(4)[],
  open boolean DEFAULT true
);
INSERT INTO towns (code) VALUES ('a');
INSERT INTO towns (code, name, area, weight, ratio, seen, tags) VALUES ('b', 'Bath', 2.345, 1.23456789012345678901234567890123456789012, 16777217, '2024-01-01 10:00:00.26', '{x,y}');
SELECT * FROM towns ORDER BY id;
-- fails
INSERT INTO towns (code, name) VALUES ('c', 'far too long');
-- fails
INSERT INTO towns (id, code, area) VALUES (9, 'c', -1);
-- fails
INSERT INTO towns (id, code) VALUES (9, 'a');
-- fails
INSERT INTO towns (id) VALUES (9);
SELECT attname, attnum, atttypid, atttypmod, format_type(atttypid, atttypmod), attnotnull, atthasdef, attlen, attndims, attcollation, attstorage, attalign, attbyval
FROM pg_attribute WHERE attrelid = 'towns'::regclass AND attnum > 0 ORDER BY attnum;
SELECT column_name, is_nullable, data_type, udt_name, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix,
  numeric_scale, datetime_precision, interval_type, is_identity, is_generated, is_updatable
FROM information_schema.columns WHERE table_name = 'towns' ORDER BY ordinal_position;
SELECT column_name, column_default FROM information_schema.columns WHERE table_name = 'towns' AND column_name <> 'facts' ORDER BY 1;
SELECT conname, contype, conkey, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'towns'::regclass AND contype <> 'c' ORDER BY 1;
SELECT relname, relkind, relpersistence, relhasindex, relchecks FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1;
SELECT pg_get_serial_sequence('towns', 'id'), pg_get_serial_sequence('public.towns', 'code');

-- Keys, and the names that they are given.
CREATE TABLE streets (
  town int REFERENCES towns, number int, name text, low int, high int,
  CONSTRAINT one_street PRIMARY KEY (town, number), UNIQUE (name, town), CHECK (low <= high), CHECK (low > 0), CHECK (low < 100)
);
SELECT conname, contype, conkey, confkey, confrelid::regclass, conindid::regclass, confupdtype, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true)
FROM pg_constraint WHERE conrelid = 'streets'::regclass ORDER BY 1;
-- fails
INSERT INTO streets VALUES (7, 1);
INSERT INTO streets VALUES (1, 1, 'High', 1, 2);
SELECT constraint_name, constraint_type FROM information_schema.table_constraints WHERE table_name = 'streets' AND constraint_name NOT LIKE '%not_null' ORDER BY 1;
SELECT constraint_name, column_name, ordinal_position, position_in_unique_constraint FROM information_schema.key_column_usage WHERE table_name = 'streets' ORDER BY 1, 3;
SELECT constraint_name, table_name, column_name FROM information_schema.constraint_column_usage WHERE constraint_name LIKE 'streets%' ORDER BY 1, 3;
SELECT constraint_name, unique_constraint_name, match_option, update_rule, delete_rule FROM information_schema.referential_constraints;
SELECT check_clause FROM information_schema.check_constraints WHERE constraint_name = 'streets_check';
-- fails
CREATE TABLE one_street (a int);
-- fails
CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY);
-- fails
CREATE TABLE bad (a int, a text);
-- fails
CREATE TABLE bad (a int, UNIQUE (b));
-- fails
CREATE TABLE bad (a text REFERENCES towns (name));
-- fails
CREATE TABLE bad (a int DEFAULT 1 DEFAULT 2);
-- fails
CREATE TABLE bad (a int DEFAULT 'x');
-- fails
CREATE TABLE bad (a int, b int DEFAULT a);
-- fails
CREATE TABLE bad (a int CHECK (a > (SELECT 1)));
-- fails
CREATE TABLE bad (a no_such_type);
-- fails
CREATE TABLE pg_catalog.bad (a int);
-- refused
CREATE TABLE cascading (a int REFERENCES towns ON DELETE CASCADE);
-- refused
CREATE TABLE "Towns" (a int);
DROP TABLE IF EXISTS cascading, "Towns";
-- fails
DROP TABLE towns;
-- fails
TRUNCATE towns;
CREATE TABLE a_table_whose_name_is_long_enough_to_be_cut_short_somewhere (and_a_column_whose_name_is_quite_as_long_as_that int UNIQUE);
SELECT conname FROM pg_constraint WHERE conname LIKE 'a\_table%';

-- Indexes.
CREATE INDEX ON streets (name);
CREATE INDEX ON streets (name);
CREATE UNIQUE INDEX by_both ON streets (low DESC, high NULLS FIRST) INCLUDE (name);
CREATE INDEX ON streets (lower(name)) WHERE low > 1;
CREATE INDEX IF NOT EXISTS by_both ON streets (low);
-- fails
CREATE INDEX ON streets (nowhere);
SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'streets' ORDER BY 1;
SELECT indexrelid::regclass::text, indkey, indoption, indnatts, indnkeyatts, indisunique, indisprimary, pg_get_expr(indexprs, indrelid), pg_get_indexdef(indexrelid, 1, true)
FROM pg_index WHERE indrelid = 'streets'::regclass ORDER BY 1;
ALTER INDEX by_both RENAME TO by_range;
-- fails
INSERT INTO streets VALUES (1, 2, 'Low', 1, 2);
DROP TABLE towns, streets;
SELECT count(*) FROM pg_class WHERE relname ~ '^(towns|streets)';

-- A change keeps types, indexes and comments.
CREATE TABLE parts (id int, label varchar(5), price numeric(5,1) DEFAULT 2, CHECK (id > 0));
INSERT INTO parts VALUES (1, 'nut', 1.25), (2, 'bolt', DEFAULT);
CREATE UNIQUE INDEX parts_by_label ON parts (label);
COMMENT ON TABLE parts IS 'What we sell';
COMMENT ON COLUMN parts.label IS 'It''s "short"';
COMMENT ON INDEX parts_by_label IS 'quick';
COMMENT ON CONSTRAINT parts_id_check ON parts IS 'positive';
-- fails
COMMENT ON COLUMN parts.nothing IS 'x';
-- fails
COMMENT ON VIEW parts IS 'x';
ALTER TABLE parts ADD COLUMN size char(2) NOT NULL DEFAULT 'm', ADD COLUMN IF NOT EXISTS price int;
-- fails
ALTER TABLE parts ADD COLUMN price int;
ALTER TABLE parts RENAME COLUMN label TO title;
ALTER TABLE parts RENAME COLUMN id TO number;
ALTER TABLE parts ALTER COLUMN price TYPE int USING price * 10 / 4;
-- fails
ALTER TABLE parts ALTER COLUMN title TYPE varchar(3);
ALTER TABLE parts ALTER COLUMN title TYPE varchar(30), ALTER COLUMN title SET NOT NULL, ALTER COLUMN price SET DEFAULT 7 / 2;
ALTER TABLE parts RENAME TO goods;
ALTER TABLE goods ADD PRIMARY KEY (number);
ALTER TABLE goods RENAME CONSTRAINT goods_pkey TO goods_key;
ALTER TABLE goods OWNER TO CURRENT_USER;
INSERT INTO goods (number, title) VALUES (3, 'a long washer');
-- fails
INSERT INTO goods (number, title) VALUES (4, 'nut');
-- fails
INSERT INTO goods (number, title) VALUES (0, 'zero');
SELECT * FROM goods ORDER BY 1;
SELECT attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum)
FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = 'goods'::regclass AND attnum > 0 ORDER BY attnum;
SELECT obj_description('goods'::regclass), obj_description('parts_by_label'::regclass, 'pg_class'), obj_description('goods'::regclass, 'pg_proc');
SELECT conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE conrelid = 'goods'::regclass ORDER BY 1;
SELECT indexdef FROM pg_indexes WHERE tablename = 'goods' ORDER BY 1;
SELECT classoid::regclass, objsubid, description FROM pg_description WHERE objoid = 'goods'::regclass ORDER BY 2;
CREATE TABLE bare (LIKE goods);
CREATE TABLE whole (LIKE goods INCLUDING ALL, more int);
SELECT table_name, column_name, column_default, is_nullable, character_maximum_length FROM information_schema.columns WHERE table_name IN ('bare', 'whole') ORDER BY 1, ordinal_position;
SELECT indexdef FROM pg_indexes WHERE tablename IN ('bare', 'whole') ORDER BY 1;
CREATE VIEW titles AS SELECT title FROM goods;
-- fails
ALTER TABLE goods DROP COLUMN title;
-- fails
ALTER TABLE goods ALTER COLUMN title TYPE text;
ALTER TABLE goods DROP COLUMN title CASCADE, DROP COLUMN IF EXISTS absent;
SELECT to_regclass('titles'), to_regclass('parts_by_label');
BEGIN;
ALTER TABLE goods ADD COLUMN note varchar(9);
SELECT character_maximum_length FROM information_schema.columns WHERE table_name = 'goods' AND column_name = 'note';
ROLLBACK;
SELECT * FROM goods ORDER BY 1;
ANALYZE goods;
VACUUM ANALYZE goods (price);
-- fails
ANALYZE nothing;

-- CREATE TABLE AS takes the query's types.
CREATE TABLE made (first) AS SELECT 1.5, 'x' AS word, 'ab'::varchar(3) AS short, sum(price) AS total, avg(price), NULL AS nothing, '{}'::jsonb AS doc, 2.5::numeric(4,1) AS fixed FROM goods;
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'made'::regclass AND attnum > 0 ORDER BY attnum;
INSERT INTO made (first, fixed) VALUES (12345.678, 1.26);
SELECT * FROM made ORDER BY 1;
CREATE UNLOGGED TABLE hollow AS SELECT * FROM made WITH NO DATA;
SELECT relpersistence, (SELECT count(*) FROM hollow) FROM pg_class WHERE oid = 'hollow'::regclass;
-- fails
CREATE TABLE bad AS SELECT 1 AS a, 2 AS a;
-- bind 4
CREATE TABLE bound AS SELECT $1::int + 1 AS n;
TABLE bound;
-- refused
CREATE MATERIALIZED VIEW kept AS SELECT 1;

-- Identities, generated columns and sequences.
CREATE TABLE counted (
  a int GENERATED ALWAYS AS IDENTITY (START 10 INCREMENT 5), b bigint GENERATED BY DEFAULT AS IDENTITY, n int, half int GENERATED ALWAYS AS (n / 2) STORED,
  at timestamptz DEFAULT now(), day date DEFAULT current_date, token uuid DEFAULT gen_random_uuid()
);
INSERT INTO counted (n) VALUES (7), (8);
INSERT INTO counted VALUES (DEFAULT, 50, 9, DEFAULT);
-- fails
INSERT INTO counted (a) VALUES (1);
-- fails
INSERT INTO counted SELECT 1;
-- fails
INSERT INTO counted (half) VALUES (1);
-- fails
UPDATE counted SET a = 1;
INSERT INTO counted (a) OVERRIDING SYSTEM VALUE VALUES (1);
SELECT a, b, n, half FROM counted ORDER BY a;
SELECT count(DISTINCT at), count(DISTINCT token), count(day) FROM counted;
SELECT column_name, is_identity, identity_generation, identity_start, identity_increment, identity_maximum, is_generated, generation_expression
FROM information_schema.columns WHERE table_name = 'counted' ORDER BY ordinal_position;
TRUNCATE counted RESTART IDENTITY;
INSERT INTO counted DEFAULT VALUES RETURNING a, b;
CREATE SEQUENCE tickets AS int START 5 INCREMENT BY 2;
CREATE TABLE queue (ticket int DEFAULT nextval('tickets'), who text);
INSERT INTO queue (who) VALUES ('a'), ('b') RETURNING *;
SELECT nextval('tickets');
SELECT setval('tickets', 100);
SELECT nextval('public.tickets'::regclass);
-- fails
SELECT nextval('queue');
SELECT sequence_name, data_type, start_value, minimum_value, maximum_value, increment, cycle_option FROM information_schema.sequences;
-- fails
DROP SEQUENCE tickets;
DROP TABLE queue;
DROP SEQUENCE tickets;
-- fails
CREATE SEQUENCE bad MINVALUE 5 START 1;

-- Checks have PostgreSQL's meaning.
CREATE TABLE people (mail text CHECK (mail ~ '@' AND length(mail) < 20), kind varchar(5) CHECK (kind IN ('a', 'b')), pay numeric CHECK (pay >= 0), n int CHECK (n / 2 < 2));
INSERT INTO people VALUES ('a@b', 'a', 0.5, 3);
-- fails
INSERT INTO people (mail) VALUES ('ab');
-- fails
INSERT INTO people (pay) VALUES (-0.001);

-- Changes that make the table anew.
CREATE TABLE owners (id serial PRIMARY KEY, name varchar(5) UNIQUE);
CREATE TABLE pets (id int PRIMARY KEY, junk text, owner int, age int DEFAULT 1, mother int);
CREATE INDEX pets_by_age ON pets (age);
INSERT INTO owners (name) VALUES ('ann'), ('bob');
INSERT INTO pets VALUES (1, 'x', 1, 3), (2, 'y', 2, 30);
CREATE TEMP TABLE before AS SELECT 'pets'::regclass::oid AS number;
-- fails
ALTER TABLE pets ADD CHECK (age < 20);
ALTER TABLE pets ADD CHECK (age < 40), ADD CONSTRAINT owned FOREIGN KEY (owner) REFERENCES owners;
-- fails
INSERT INTO pets (id, age) VALUES (3, 50);
-- fails
INSERT INTO pets (id, owner) VALUES (3, 9);
-- fails
DELETE FROM owners;
ALTER TABLE pets DROP COLUMN junk, ALTER COLUMN id TYPE bigint, ADD COLUMN months int GENERATED ALWAYS AS (age * 12) STORED, ADD COLUMN tag serial;
ALTER TABLE pets RENAME COLUMN owner TO keeper;
ALTER TABLE pets RENAME TO animals;
ALTER TABLE owners ADD COLUMN town text NOT NULL DEFAULT 'Ayr';
-- fails
INSERT INTO animals (id, keeper) VALUES (3, 9);
-- fails
DELETE FROM owners;
SELECT conname, pg_get_constraintdef(oid), conrelid = (TABLE before) FROM pg_constraint WHERE conrelid = 'animals'::regclass ORDER BY 1;
ALTER TABLE animals DROP CONSTRAINT owned, DROP CONSTRAINT IF EXISTS nothing;
INSERT INTO animals (id, keeper) VALUES (3, 9);
SELECT id, keeper, age, months FROM animals ORDER BY id;
SELECT indexdef FROM pg_indexes WHERE tablename = 'animals' ORDER BY 1;
ALTER TABLE owners ALTER COLUMN name TYPE text;
INSERT INTO owners (name) VALUES ('caroline') RETURNING *;
BEGIN;
ALTER TABLE animals ADD COLUMN wider text;
UPDATE animals SET wider = keeper;
ALTER TABLE animals DROP COLUMN keeper CASCADE;
ALTER TABLE animals RENAME COLUMN wider TO keeper;
COMMIT;
SELECT id, keeper FROM animals ORDER BY id;
BEGIN;
UPDATE animals SET mother = 1;
ALTER TABLE animals RENAME TO beasts;
COMMIT;
CREATE TABLE tree (id int PRIMARY KEY, parent int REFERENCES tree, junk int);
INSERT INTO tree VALUES (1, NULL);
INSERT INTO tree VALUES (2, 1);
ALTER TABLE tree ADD COLUMN label text;
ALTER TABLE tree DROP COLUMN junk;
SELECT * FROM tree ORDER BY id;
DROP TABLE owners, beasts, tree;
CREATE TABLE one (id int PRIMARY KEY);
CREATE TABLE many (id int REFERENCES one);
INSERT INTO one VALUES (1);
INSERT INTO many VALUES (1);
TRUNCATE one CASCADE;
SELECT count(*) FROM one, many;
INSERT INTO one VALUES (2);
INSERT INTO many VALUES (2);
ALTER TABLE one RENAME COLUMN id TO number;
ALTER TABLE one RENAME TO single;
ALTER TABLE many ALTER COLUMN id SET NOT NULL;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'many'::regclass;
-- fails
DELETE FROM single;
-- fails
ALTER TABLE single DROP CONSTRAINT one_pkey;
DROP TABLE single CASCADE;
INSERT INTO many VALUES (3);
SELECT * FROM many ORDER BY id;
DROP TABLE many;

-- Temporary tables.
CREATE TEMP TABLE scratch (id serial, word varchar(3)) ON COMMIT PRESERVE ROWS;
INSERT INTO scratch (word) VALUES ('a') RETURNING *;
SELECT table_type, table_schema LIKE 'pg\_temp\_%' FROM information_schema.tables WHERE table_name = 'scratch';
SELECT relpersistence, relnamespace = pg_my_temp_schema(), pg_table_is_visible(oid), oid::regclass FROM pg_class WHERE relname = 'scratch';
CREATE LOCAL TEMPORARY TABLE emptied (n int) ON COMMIT DELETE ROWS;
BEGIN;
CREATE TEMP TABLE fleeting ON COMMIT DROP AS SELECT 1 AS n;
INSERT INTO emptied SELECT n FROM fleeting;
SELECT count(*) FROM emptied;
COMMIT;
SELECT count(*), to_regclass('fleeting') FROM emptied;
INSERT INTO emptied VALUES (1);
SELECT count(*) FROM emptied;
-- fails
CREATE TABLE bad (n int) ON COMMIT DROP;
