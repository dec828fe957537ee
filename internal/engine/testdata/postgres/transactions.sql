CREATE TABLE t (id int PRIMARY KEY, note text);
-- fails
SAVEPOINT outside;
-- fails
RELEASE outside;
-- fails
ROLLBACK TO outside;
-- fails
COMMIT AND CHAIN;
-- fails
LOCK TABLE t;
COMMIT;
ROLLBACK;

-- A savepoint around each statement, as psqlODBC sends them.
BEGIN;
SAVEPOINT s;
INSERT INTO t VALUES (1, 'one');
RELEASE s;
SAVEPOINT s;
-- fails
INSERT INTO t VALUES (1, 'again');
-- fails
SELECT 1;
-- fails
RELEASE s;
-- fails
SAVEPOINT other;
ROLLBACK TO s;
INSERT INTO t VALUES (2, 'two');
RELEASE s;
SAVEPOINT s;
-- fails
SELECT missing FROM t;
ROLLBACK TO SAVEPOINT s;
-- fails
SELECT note::int FROM t;
ROLLBACK TO SAVEPOINT s;
TABLE t;
COMMIT;
TABLE t;

-- Nested, with one name used twice.
BEGIN;
UPDATE t SET note = upper(note) WHERE id = 1;
SAVEPOINT a;
DELETE FROM t WHERE id = 2;
INSERT INTO t VALUES (3, 'three');
SAVEPOINT b;
UPDATE t SET id = id + 10;
SAVEPOINT a;
INSERT INTO t VALUES (13, 'clash') ON CONFLICT (id) DO UPDATE SET note = excluded.note;
INSERT INTO t VALUES (13, 'skipped'), (14, 'taken') ON CONFLICT DO NOTHING;
SAVEPOINT c;
TRUNCATE t;
ROLLBACK TO c;
TABLE t;
ROLLBACK TO a;
TABLE t;
-- fails
ROLLBACK TO c;
ROLLBACK TO a;
RELEASE a;
ROLLBACK TO b;
TABLE t;
ROLLBACK TO a;
TABLE t;
COMMIT;
TABLE t;

-- Definitions come and go too, and a sequence does not give a value twice.
BEGIN;
CREATE SCHEMA shop;
CREATE TABLE shop.orders (id serial PRIMARY KEY, item text UNIQUE, price numeric, tags text[], doc jsonb, at timestamptz DEFAULT now(), key uuid DEFAULT gen_random_uuid());
INSERT INTO shop.orders (item, price, tags, doc) VALUES ('tea', 1.50, '{a,NULL}', '{"a": 1}'), ('jam', NULL, NULL, NULL) RETURNING id;
CREATE VIEW shop.items AS SELECT id, item FROM shop.orders;
CREATE TEMP TABLE keys AS SELECT id, key FROM shop.orders;
SAVEPOINT s;
DROP VIEW shop.items;
ALTER TABLE shop.orders RENAME TO gone;
ROLLBACK TO s;
INSERT INTO shop.orders (item) VALUES ('pie') RETURNING id;
TABLE shop.items;
SELECT id, price, tags, doc FROM shop.orders JOIN keys USING (id, key);
ROLLBACK;
-- fails
TABLE shop.items;

-- The clock stands still, whatever is rolled back.
CREATE TABLE times (at timestamptz);
BEGIN;
INSERT INTO times VALUES (now()), (NULL);
UPDATE times SET at = current_timestamp WHERE at IS NULL;
SAVEPOINT s;
DELETE FROM times;
ROLLBACK TO s;
SELECT at = now() AS same FROM times;
COMMIT;

-- Settings go back with the savepoint.
BEGIN;
SET application_name = 'outer';
SAVEPOINT s;
SET application_name = 'inner';
SET LOCAL TimeZone = 'Asia/Tokyo';
SET TRANSACTION READ ONLY;
-- fails
DELETE FROM t;
ROLLBACK TO s;
SELECT current_setting('application_name') AS name, current_setting('transaction_read_only') AS read_only, timestamptz '2025-01-01 00:00+00'::text AS at;
SET LOCAL application_name = 'local';
RELEASE s;
SHOW application_name;
COMMIT;
SHOW application_name;

-- Modes.
BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY, DEFERRABLE;
SELECT 1;
COMMIT AND CHAIN;
SHOW transaction_isolation;
SHOW transaction_deferrable;
-- fails
INSERT INTO t VALUES (9);
COMMIT AND CHAIN;
SHOW transaction_read_only;
SELECT 1;
-- fails
SET TRANSACTION READ WRITE;
ROLLBACK AND NO CHAIN;
SHOW transaction_isolation;
BEGIN;
SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
INSERT INTO t VALUES (9);
SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
SAVEPOINT s;
-- fails
INSERT INTO t VALUES (9);
ROLLBACK TO s;
SELECT count(*) FROM t;
-- fails
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
END;
BEGIN;
SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY;
INSERT INTO t VALUES (10);
COMMIT;
-- fails
INSERT INTO t VALUES (11);
-- fails
DROP TABLE IF EXISTS missing;
RESET default_transaction_read_only;
BEGIN;
LOCK TABLE t IN ACCESS SHARE MODE;
SET CONSTRAINTS ALL DEFERRED;
-- fails
LOCK missing;
ABORT;
TABLE t;
