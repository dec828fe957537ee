CREATE TABLE t (id int, name varchar(10), price numeric(8,2));
INSERT INTO t VALUES (1, 'tea', 1.5), (2, NULL, 7);
CREATE VIEW halves AS SELECT public.t.id / 2 AS half, name, price / 3 AS third FROM t;
CREATE VIEW above AS SELECT * FROM halves ORDER BY name DESC;
TABLE above;
-- fails
CREATE OR REPLACE VIEW halves AS SELECT 1 AS other;

-- Views follow what they read, and not its name.
ALTER TABLE t RENAME TO old;
CREATE TABLE t AS SELECT 10 AS id, 'new' AS name, 3 AS price;
ALTER TABLE halves RENAME TO parts;
TABLE above;
DROP TABLE t;
-- fails
DROP TABLE old;
BEGIN;
ALTER TABLE old RENAME TO t;
ALTER VIEW parts RENAME TO old;
TABLE above;
ROLLBACK;
TABLE above;
-- fails
ALTER VIEW old RENAME TO other;
-- fails
ALTER TABLE above RENAME TO parts;
ALTER TABLE IF EXISTS missing RENAME TO other;
ALTER VIEW above RENAME COLUMN half TO whole;
TABLE above;
-- fails
ALTER VIEW above RENAME COLUMN missing TO other;
-- fails
ALTER VIEW above RENAME COLUMN whole TO name;
-- refused
ALTER TABLE old RENAME COLUMN price TO cost;
CREATE VIEW pairs (a, b) AS SELECT * FROM (SELECT id FROM old) l, (SELECT id FROM old) r;
TABLE pairs;
DROP TABLE old, old CASCADE;
-- fails
TABLE above;
