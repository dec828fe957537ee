-- Values that are equal are duplicates, however they are written, and stay so as the table changes.
CREATE TABLE prices (amount numeric PRIMARY KEY, n int);
INSERT INTO prices VALUES (1.50, 1);
-- fails
INSERT INTO prices VALUES (1.5, 2);
-- fails
INSERT INTO prices VALUES (2, 1), (2.0, 2);
INSERT INTO prices VALUES (1.50, 3), (7, 7) ON CONFLICT (amount) DO UPDATE SET n = excluded.n;
INSERT INTO prices VALUES (7, 8) ON CONFLICT DO NOTHING;
-- fails
UPDATE prices SET amount = 1.500 WHERE n = 7;
SELECT * FROM prices ORDER BY 1;
ALTER TABLE prices RENAME TO costs;
-- fails
INSERT INTO costs VALUES (1.5);
ALTER TABLE costs RENAME amount TO total;
-- fails
INSERT INTO costs VALUES (1.5);
ALTER TABLE costs ADD note text, ALTER n SET NOT NULL, ADD UNIQUE (n, total);
-- fails
INSERT INTO costs VALUES (1.5, 9);
ALTER TABLE costs DROP n;
-- fails
INSERT INTO costs VALUES (1.5);
CREATE TABLE alike (LIKE costs INCLUDING ALL);
-- fails
INSERT INTO alike VALUES (1), (1.0);
SELECT tablename, indexname FROM pg_indexes WHERE tablename IN ('costs', 'alike') ORDER BY 1, 2;
ALTER TABLE costs DROP CONSTRAINT prices_pkey;
INSERT INTO costs VALUES (1.5);
-- fails
ALTER TABLE costs ADD PRIMARY KEY (total);
CREATE TABLE retyped (k int UNIQUE);
ALTER TABLE retyped ALTER k TYPE numeric;
-- fails
INSERT INTO retyped VALUES (1), (1.0);
CREATE TABLE documents (body jsonb UNIQUE, code bpchar UNIQUE);
INSERT INTO documents VALUES ('{"a": 1.0}', 'x');
-- fails
INSERT INTO documents (body) VALUES ('{"a": 1}');
-- fails
INSERT INTO documents (code) VALUES ('x ');
CREATE TABLE indexed (a numeric, b int, stay interval);
CREATE UNIQUE INDEX ON indexed (a);
CREATE UNIQUE INDEX ON indexed (stay);
CREATE UNIQUE INDEX ON indexed ((a * b));
INSERT INTO indexed VALUES (1, 1, '1 day');
-- fails
INSERT INTO indexed (a) VALUES (1.0);
-- fails
INSERT INTO indexed (stay) VALUES ('24 hours');
-- fails
INSERT INTO indexed VALUES (0.5, 2);
INSERT INTO indexed VALUES (1, 5) ON CONFLICT (a) DO UPDATE SET b = excluded.b;
SELECT * FROM indexed;
-- An identity column takes no value from MERGE or from a statement in WITH either.
CREATE TABLE numbered (id int GENERATED ALWAYS AS IDENTITY, v text);
-- fails
WITH added AS (INSERT INTO numbered VALUES (9, 'w') RETURNING id) SELECT * FROM added;
-- fails
MERGE INTO numbered USING (SELECT 8 AS n) s ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, 'm');
MERGE INTO numbered USING (SELECT 8 AS n) s ON id = n WHEN NOT MATCHED THEN INSERT (id, v) OVERRIDING SYSTEM VALUE VALUES (n, 'm');
MERGE INTO numbered USING (SELECT 1 AS n) s ON id = n WHEN NOT MATCHED THEN INSERT (v) VALUES ('first');
-- fails
MERGE INTO numbered USING (SELECT 8 AS n) s ON id = n WHEN MATCHED THEN UPDATE SET id = 3;
SELECT * FROM numbered ORDER BY id;
-- Rows that reference one another outlast a rollback to a savepoint.
CREATE TABLE tree (id int PRIMARY KEY, parent int REFERENCES tree);
BEGIN;
INSERT INTO tree VALUES (1, NULL);
INSERT INTO tree VALUES (2, 1);
SAVEPOINT s;
-- fails
INSERT INTO tree VALUES (3, 9);
ROLLBACK TO s;
COMMIT;
SELECT * FROM tree ORDER BY id;
