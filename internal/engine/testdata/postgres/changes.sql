CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, code char(4), region text, credit numeric, prefs jsonb, joined date, vip boolean, uid uuid);
INSERT INTO customers VALUES (1, 'Ada', 'ab', 'north', 10.0, '{"a": 1.0, "t": ["x", "y"]}', '2024-01-31', true, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), (2, 'Ben', 'ab  ', 'south', 10.00, '{"t": ["x", "y"], "a": 1}', '2024-02-29', false, NULL), (3, 'cat', 'b', 'north', 9.5, '[10]', NULL, NULL, NULL), (4, 'Dov', NULL, NULL, NULL, NULL, '2023-12-25', true, NULL), (5, 'Eve', 'a', 'east', 100, '9', '2024-02-29', false, NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, customer int, total numeric(10,2), qty smallint, rate real, placed timestamptz, status text, parts int[], costs numeric[], took interval);
INSERT INTO orders VALUES (1, 1, 10.00, 1, 0.1, '2025-01-01 10:00+00', 'paid', '{1,2}', '{1.0,2}', '1 day'), (2, 1, 25.50, 3, 0.25, '2025-01-15 23:30+00', 'open', '{2,NULL}', '{1.00,2.0}', '24 hours'), (3, 2, 9.50, 2, NULL, '2025-02-01 00:00+00', 'paid', '{}', '{10}', '1 mon'), (4, 3, NULL, NULL, 1.5, NULL, NULL, NULL, NULL, NULL), (5, NULL, 100.00, 7, 0.1, '2025-03-09 12:00+00', 'void', '{3}', '{9}', '30 days'), (6, 2, 9.50, 2, 2, '2025-02-01 00:00+00', 'paid', '{1,2}', '{}', '2 hours');

CREATE TABLE items (id serial PRIMARY KEY, sku varchar(8) UNIQUE, n int DEFAULT 7, price numeric(6,2), amount numeric, meta jsonb, tags text[], code char(3), at timestamp(0), CONSTRAINT positive CHECK (n >= 0));
INSERT INTO items DEFAULT VALUES RETURNING *;
INSERT INTO items (sku, price, amount) VALUES ('a', 1.005, 1.50), ('b', 2, 2), ('c', NULL, DEFAULT) RETURNING id, price, amount, items.sku, price * 2 AS twice;
INSERT INTO items (sku, n, amount) SELECT $1, $2, $3 WHERE NOT EXISTS (SELECT 1 FROM items WHERE id = $2) RETURNING n, amount -- bind f | 99 | 1.10
;
INSERT INTO items (sku, n) SELECT p0::varchar, p1::int FROM (VALUES ($1, $2::int, 0), ($3, $4::int, 1)) AS imp_sen(p0, p1, sen_counter) ORDER BY sen_counter RETURNING items.id, items.id AS id__1 -- bind h | 1 | g | 2
;
INSERT INTO items (id, sku, n) VALUES (100, 'a', 5) ON CONFLICT (sku) DO UPDATE SET n = items.n + excluded.n, price = coalesce(excluded.price, items.price) RETURNING id, n, price;
INSERT INTO items (id, sku, n) VALUES (101, 'a', 5) ON CONFLICT ON CONSTRAINT items_sku_key DO UPDATE SET n = 1 RETURNING id, n;
INSERT INTO items (id, sku, n) VALUES (101, 'a', 5) ON CONFLICT ON CONSTRAINT items_sku_key DO NOTHING;
INSERT INTO items (id, sku) VALUES (102, 'z'), (103, 'z') ON CONFLICT (sku) DO UPDATE SET n = 1 -- fails
;
INSERT INTO items (id, sku) VALUES (104, 'y'), (105, 'y'), (106, NULL), (107, NULL), (108, 'a') ON CONFLICT (sku) DO NOTHING RETURNING id;
INSERT INTO items (id, sku) VALUES (109, 'a'), (2, 'new'), (110, 'x') ON CONFLICT DO NOTHING RETURNING id;
INSERT INTO items (id, sku, n) VALUES (111, 'a', 5) ON CONFLICT (sku) DO UPDATE SET n = 0 WHERE items.n IS DISTINCT FROM items.n RETURNING id;
INSERT INTO items (id, sku) VALUES (113, 'b') ON CONFLICT (sku) DO UPDATE SET n = excluded.n + 1, sku = excluded.sku RETURNING n;
INSERT INTO items (id, sku) VALUES (114, 'b') ON CONFLICT (n) DO NOTHING -- fails
;
INSERT INTO items (id, sku) VALUES (2, 'fresh') ON CONFLICT (sku) DO NOTHING -- fails
;
INSERT INTO items (id, n) VALUES (116, (SELECT max(qty) FROM orders)), (117, 1.5) RETURNING n;
INSERT INTO items (id, sku) (SELECT 122, 'u' UNION SELECT 123, 'v');
INSERT INTO items (id, at) SELECT DISTINCT 124, NULL::date FROM orders;
INSERT INTO items (id, at, meta) SELECT 125, '2025-01-01', '{}' FROM orders GROUP BY 1 ORDER BY 1;
WITH s AS (SELECT 126 AS id) INSERT INTO items (id) SELECT * FROM s;
WITH items AS (SELECT 127 AS k) INSERT INTO items (id) SELECT k FROM items RETURNING id;
UPDATE items SET n = DEFAULT, tags = array_append(tags, 'k'), meta = jsonb_set(coalesce(meta, '{}'), '{z}', '1') WHERE id < 4 RETURNING id, n, tags, meta;
UPDATE items SET n = 1, n = 2 -- fails
;
UPDATE items i SET n = 3 FROM orders o WHERE o.customer = i.id;
UPDATE items i SET n = n + 1 FROM orders o WHERE o.customer = i.id RETURNING i.id, n;
UPDATE items SET n = v.n FROM (VALUES (1, 5), (2, 6)) v(id, n) WHERE v.id = items.id RETURNING items.n;
UPDATE items SET n = CASE id WHEN $1 THEN $2::int WHEN $3 THEN $4::int END WHERE id IN ($1, $3) -- bind 1 | 2 | 2 | 3
;
UPDATE items SET id = id + 1000 WHERE id = 3 RETURNING id;
UPDATE items SET n = -1 -- fails
;
UPDATE items SET n = max(n) -- fails
;
UPDATE items SET (n, price) = (SELECT count(*), sum(total) FROM orders WHERE customer = items.id) WHERE id < 3 RETURNING n, price;
WITH moved AS (DELETE FROM items WHERE id = 126 RETURNING id) INSERT INTO items (id) SELECT id + 100 FROM moved RETURNING id;
MERGE INTO items i USING orders o ON o.customer = i.id WHEN MATCHED THEN UPDATE SET n = o.qty -- fails
;
MERGE INTO items i USING (SELECT 1 AS id, 2.555 AS p UNION ALL SELECT 400, 1 UNION ALL SELECT 4, 0) s ON s.id = i.id WHEN MATCHED AND p = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET price = p WHEN NOT MATCHED AND p > 5 THEN DO NOTHING WHEN NOT MATCHED THEN INSERT (id, price, n) VALUES (s.id, p, DEFAULT);
MERGE INTO items USING (SELECT $1::int AS k) s ON k = id WHEN NOT MATCHED THEN INSERT VALUES (k, $2) -- bind 401 | m
;
SELECT id, price, n FROM items WHERE id IN (1, 4, 400, 401);
WITH u AS (UPDATE items SET n = 50 WHERE id = 1 RETURNING n) SELECT u.n, items.n FROM u, items -- refused
;
UPDATE items i SET n = 1 FROM orders o WHERE o.id = i.id RETURNING o.status -- refused
;

-- Several rows that may conflict.
CREATE TABLE subs (id serial PRIMARY KEY, email text UNIQUE, plan text DEFAULT 'free', a int DEFAULT 1, b int, "N" numeric(4,1), UNIQUE (a, b));
INSERT INTO subs (email, b) VALUES (NULL, NULL), (NULL, NULL), ('a', 1), ('a', 2), ('b', 1), ('c', 3) ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO subs (id, email, plan) VALUES (20, NULL, DEFAULT), (21, NULL, 'pro'), (22, 'a', DEFAULT), (23, 'd', DEFAULT) ON CONFLICT (email) DO NOTHING RETURNING id, plan;
INSERT INTO subs (id, b) SELECT id + 30, customer FROM orders ORDER BY id DESC ON CONFLICT (b, a) DO NOTHING RETURNING id, a, b;
INSERT INTO subs (id, email) VALUES (3, 'new'), (40, 'e') ON CONFLICT (email) DO NOTHING -- fails
;
INSERT INTO subs AS s (id, email, plan, "N") VALUES (41, 'a', 'pro', 1.25), (42, 'f', DEFAULT, NULL), (43, NULL, 'x', 2) ON CONFLICT (email) DO UPDATE SET plan = s.plan || excluded.plan, "N" = excluded."N" RETURNING id, plan, "N";
INSERT INTO subs (id, email) VALUES ($1, $2), ($3, $4) ON CONFLICT ON CONSTRAINT subs_pkey DO UPDATE SET email = excluded.email RETURNING id, email -- bind 42 | g | 44 | h
;
INSERT INTO subs (id, email) VALUES (45, 'z'), (46, 'z') ON CONFLICT (email) DO UPDATE SET b = 9 -- fails
;
INSERT INTO subs (id, email) VALUES (45, NULL), (46, NULL) ON CONFLICT ON CONSTRAINT nope DO NOTHING -- fails
;
WITH s AS (SELECT 'k' || id AS e, id FROM orders), i AS (INSERT INTO subs (id, email) SELECT id + 50, e FROM s ON CONFLICT DO NOTHING RETURNING id) SELECT count(*) FROM i;
WITH c AS (SELECT id FROM subs WHERE id > 54), u AS (UPDATE subs SET plan = 'x' FROM c WHERE c.id = subs.id RETURNING subs.id, plan) SELECT * FROM u JOIN c USING (id);
WITH u AS (UPDATE subs SET plan = 'y' WHERE id = 99 RETURNING id) INSERT INTO subs (id) SELECT 99 WHERE NOT EXISTS (SELECT FROM u);
UPDATE subs SET plan = status FROM orders subs2 WHERE subs2.id = subs.id RETURNING subs.id, plan;
CREATE TEMP TABLE links (a int, b text, g int GENERATED ALWAYS AS IDENTITY, u uuid DEFAULT gen_random_uuid() UNIQUE);
CREATE UNIQUE INDEX ON links (a, b);
INSERT INTO links VALUES (1, NULL), (1, NULL), (1, 'x'), (1, 'x') ON CONFLICT DO NOTHING RETURNING a, b, g;
INSERT INTO links (a, b) SELECT 1, 'x' UNION ALL SELECT 2, 'x' ON CONFLICT (a, b) DO UPDATE SET b = excluded.b;
INSERT INTO subs (id, email) VALUES (70, NULL), (71, NULL) ON CONFLICT (email) DO UPDATE SET b = 9 -- refused
;

-- Stored queries.
CREATE VIEW v1 AS SELECT DISTINCT ON (code) code, c.id, credit / 3 AS third, prefs -> 't' AS t, x.n, 'lit' AS lit, NULL AS nothing FROM customers c, LATERAL (SELECT count(*) n FROM orders WHERE customer = c.id) x ORDER BY code, id DESC;
SELECT * FROM v1;
CREATE VIEW v2 (a, "B") AS WITH RECURSIVE r(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n, sum(n) OVER (ORDER BY n DESC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM r;
SELECT * FROM v2 JOIN v1 ON a = id;
CREATE VIEW v3 AS SELECT id, (NOT vip) IS NULL AS a, (id + 1) * 2 AS b, -(-id) AS c, (id > 1) = (id < 3) AS d, (joined + 1)::text AS e, (ARRAY[1, 2])[id] AS f, (joined + time '10:00') AT TIME ZONE 'Asia/Tokyo' AS g, (id IN (1, 2)) IS TRUE AS h, (vip OR false) = ANY (ARRAY[true]) AS i, E'a\\b''' AS j, (name || 'x') COLLATE "C" AS k, (-1)::text AS l, (vip AND true) IS DISTINCT FROM (vip OR true) AS m, (id = 1) IN (SELECT true) AS n, interval '1' day AS o, (CASE WHEN vip THEN ARRAY[1] END)[1] AS p, (vip IS NULL) BETWEEN (id = 1) AND (id = 2 OR true) AS q, trim(both 'A' from name) r, name SIMILAR TO 'A%' s, name LIKE 'A!%' ESCAPE '!' t, 'a'::char u, 'ab'::bpchar v FROM customers;
SELECT * FROM v3;
CREATE VIEW v4 AS (SELECT id FROM orders ORDER BY id LIMIT 2) UNION ALL (SELECT 7 EXCEPT SELECT 8) INTERSECT SELECT 7;
SELECT * FROM v4;
CREATE VIEW v5 AS SELECT status, grouping(status), sum(total) AS total, array_agg(id ORDER BY id DESC) FILTER (WHERE qty > 1) ids, percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) FROM orders GROUP BY ROLLUP (status);
SELECT * FROM v5;
CREATE VIEW v6 AS SELECT * FROM customers JOIN orders USING (id), unnest(parts) WITH ORDINALITY u(part, nth);
SELECT id, part, nth FROM v6;
WITH orders AS (SELECT 99 AS id) SELECT * FROM v4;
SELECT (SELECT count(*) FROM v4 WHERE v4.id = orders.id) FROM orders;
CREATE VIEW v7 AS SELECT name FROM customers ORDER BY credit DESC, id;
SELECT string_agg(name, ',') FROM v7;
CREATE TABLE t1 AS SELECT code, credit, prefs, ARRAY[credit] a, name, id / 2.0 h FROM customers;
SELECT * FROM t1;
SELECT id, name INTO t2 FROM customers;
SELECT * FROM t2;
