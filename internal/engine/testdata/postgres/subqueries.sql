CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, code char(4), region text, credit numeric, prefs jsonb, joined date, vip boolean, uid uuid);
INSERT INTO customers VALUES (1, 'Ada', 'ab', 'north', 10.0, '{"a": 1.0, "t": ["x", "y"]}', '2024-01-31', true, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), (2, 'Ben', 'ab  ', 'south', 10.00, '{"t": ["x", "y"], "a": 1}', '2024-02-29', false, NULL), (3, 'cat', 'b', 'north', 9.5, '[10]', NULL, NULL, NULL), (4, 'Dov', NULL, NULL, NULL, NULL, '2023-12-25', true, NULL), (5, 'Eve', 'a', 'east', 100, '9', '2024-02-29', false, NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, customer int, total numeric(10,2), qty smallint, rate real, placed timestamptz, status text, parts int[], costs numeric[], took interval);
INSERT INTO orders VALUES (1, 1, 10.00, 1, 0.1, '2025-01-01 10:00+00', 'paid', '{1,2}', '{1.0,2}', '1 day'), (2, 1, 25.50, 3, 0.25, '2025-01-15 23:30+00', 'open', '{2,NULL}', '{1.00,2.0}', '24 hours'), (3, 2, 9.50, 2, NULL, '2025-02-01 00:00+00', 'paid', '{}', '{10}', '1 mon'), (4, 3, NULL, NULL, 1.5, NULL, NULL, NULL, NULL, NULL), (5, NULL, 100.00, 7, 0.1, '2025-03-09 12:00+00', 'void', '{3}', '{9}', '30 days'), (6, 2, 9.50, 2, 2, '2025-02-01 00:00+00', 'paid', '{1,2}', '{}', '2 hours');

-- Set operations.
SELECT prefs FROM customers WHERE id > 1 UNION SELECT '5' ORDER BY 1;
SELECT count(*) FROM (SELECT prefs FROM customers UNION SELECT prefs FROM customers) x;
SELECT count(*) FROM (SELECT prefs FROM customers WHERE id = 1 INTERSECT SELECT prefs FROM customers WHERE id = 2) x;
SELECT id FROM customers WHERE id = 1 AND EXISTS (SELECT prefs EXCEPT SELECT '{"a": 1, "t": ["x", "y"]}');
SELECT code FROM customers UNION SELECT 'ab' ORDER BY 1;
SELECT code FROM customers UNION SELECT code FROM customers ORDER BY 1;
SELECT code FROM customers UNION SELECT name FROM customers ORDER BY 1;
SELECT name FROM customers UNION SELECT code FROM customers ORDER BY 1;
SELECT total FROM orders UNION SELECT 1 ORDER BY 1;
SELECT total FROM orders UNION SELECT total FROM orders ORDER BY 1;
SELECT credit FROM customers WHERE id = 1 UNION SELECT 2.50 ORDER BY 1;
SELECT total / 4 FROM orders EXCEPT SELECT 2.5 ORDER BY 1;
SELECT count(*) FROM (SELECT costs FROM orders UNION SELECT '{1,2}') x;
SELECT count(*) FROM (SELECT (credit, code) FROM customers UNION SELECT (credit, code) FROM customers) x;
SELECT NULL, 1 UNION ALL SELECT NULL, 2 UNION ALL SELECT 'a', 3;
SELECT id, NULL AS x FROM orders UNION ALL SELECT id, joined FROM customers ORDER BY 2, 1;
(SELECT id, 'a' FROM orders ORDER BY total DESC, id LIMIT 2) UNION ALL (SELECT id, 'b' FROM customers ORDER BY name LIMIT 1);
SELECT 1 AS a, 2 AS b UNION SELECT 3 AS b, 4 AS a ORDER BY b DESC;
SELECT qty FROM orders EXCEPT ALL SELECT id FROM customers INTERSECT SELECT 2;
SELECT DISTINCT '1' FROM orders UNION ALL SELECT '2';
SELECT credit FROM customers WHERE id > 1 INTERSECT ALL SELECT total FROM orders WHERE id < 4 ORDER BY 1 DESC;
SELECT code, credit FROM customers WHERE id > 1 EXCEPT ALL SELECT 'ab', 10 ORDER BY credit LIMIT 3;
WITH c AS (SELECT * FROM customers) SELECT prefs AS side FROM c WHERE id > 1 UNION ALL SELECT '10' ORDER BY side;
SELECT '1.5' UNION SELECT 2 / 4.0 UNION SELECT 1 UNION ALL SELECT 1 ORDER BY 1;
SELECT id, credit IN (SELECT total FROM orders WHERE customer = c.id UNION SELECT 100), ARRAY(SELECT 3 UNION SELECT credit ORDER BY 1 DESC) FROM customers c;

-- Comparisons, joins and correlation.
SELECT id FROM customers WHERE prefs IN (SELECT prefs FROM customers WHERE id = 1);
SELECT id FROM customers WHERE code IN ('ab', 'b ') OR code IN (SELECT 'a'::text);
SELECT a.id, b.id FROM customers a JOIN customers b USING (code, credit, prefs);
SELECT a.id, b.id FROM customers a FULL JOIN orders b ON a.credit = b.total;
SELECT a.id, b.id FROM orders a JOIN orders b ON a.costs = b.costs;
SELECT id, parts = '{2,NULL}', parts < '{2,5}', parts <> ARRAY[1,2], parts IN ('{2,NULL}', '{3}'), parts IS DISTINCT FROM '{}' FROM orders;
SELECT id, (customer, status) IN (SELECT id, 'paid' FROM customers), (customer, status) NOT IN (SELECT id, region FROM customers) FROM orders;
SELECT id FROM orders WHERE (customer, qty) NOT IN (SELECT 1, NULL::int);
SELECT id FROM orders WHERE (customer, qty) = (SELECT 1, 3);
SELECT id FROM orders WHERE (customer, qty) > (SELECT id, 1 FROM customers WHERE id = 1);
SELECT id, (customer, qty) > ALL (SELECT 1, 2), (customer, qty) <> ANY (SELECT 3, 2) FROM orders;
SELECT id FROM orders o WHERE (customer, status) IN (SELECT id, 'paid' FROM customers WHERE id <= o.qty);
SELECT id FROM orders o WHERE (customer, total) IN (SELECT customer, max(total) FROM orders GROUP BY 1);
SELECT a.id, a = b, a IS DISTINCT FROM b FROM customers a JOIN customers b USING (id);
SELECT r = r, r < r FROM (SELECT ROW(1, NULL::int) r) t;
SELECT id, (customer, qty) BETWEEN (1, 2) AND (2, 2) FROM orders;
SELECT id, name LIKE ANY (SELECT upper(left(status, 0)) || 'A%' FROM orders), name NOT ILIKE ALL (SELECT 'a%' UNION SELECT 'b%') FROM customers;
SELECT id, id = ANY (SELECT unnest(parts) FROM orders), id = ANY ((SELECT parts FROM orders WHERE id = 1)::int[]) FROM customers;
SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON c.id = ANY (o.parts);
SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON o.customer = c.id AND o.total = (SELECT max(total) FROM orders WHERE customer = c.id);
SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON o.customer = c.id AND EXISTS (SELECT 1 FROM customers d WHERE d.id = o.qty AND d.id > c.id);
SELECT c.id, x.* FROM customers c LEFT JOIN LATERAL (SELECT id, total FROM orders WHERE customer = c.id ORDER BY total DESC, id LIMIT 1) x ON x.total > 9.5;
SELECT c.id, t FROM customers c LEFT JOIN LATERAL jsonb_array_elements_text(prefs -> 't') t ON t <> 'x';
SELECT o.id, p FROM orders o LEFT JOIN unnest(parts) p ON p > o.id;
SELECT c.id, x.n FROM customers c CROSS JOIN LATERAL (SELECT c.id * 2 AS n) x WHERE n > 4;
SELECT c.id, v.* FROM customers c, LATERAL (VALUES ('name', name), ('region', region)) v(k, val);
SELECT c.id, (SELECT max(v) FROM (VALUES (c.id), (credit)) t(v)) = 10 FROM customers c;
SELECT id, (SELECT total FROM orders WHERE customer = c.id ORDER BY id LIMIT 1 OFFSET 1) FROM customers c;
SELECT id, (SELECT count(*) FROM (SELECT 1 FROM orders LIMIT c.id) x) FROM customers c -- refused
;
SELECT id, (WITH m AS (SELECT total FROM orders WHERE customer = c.id) SELECT sum(total) FROM m) FROM customers c;
SELECT id, (SELECT array_agg(x ORDER BY x DESC) FROM unnest(parts) x), ARRAY(SELECT x * 2 FROM unnest(parts) x), ARRAY(SELECT DISTINCT unnest(parts) ORDER BY 1 DESC) FROM orders;
SELECT id, ARRAY(SELECT g FROM generate_series(1, qty) g), (SELECT string_agg(g::text, '') FROM generate_series(1, qty) g) FROM orders;
SELECT ARRAY(SELECT credit FROM customers WHERE id > 1 ORDER BY credit DESC), ARRAY(SELECT name FROM customers ORDER BY prefs, id), ARRAY(SELECT id FROM customers UNION SELECT 0 ORDER BY 1 DESC);
SELECT ARRAY(SELECT code FROM customers ORDER BY 1 DESC LIMIT 3), ARRAY(SELECT parts FROM orders WHERE id < 3);
SELECT id FROM orders WHERE qty <> 2 AND 10 / (qty - 2) > 1;
SELECT sum(CASE WHEN qty = 2 THEN 0 ELSE 10 / (qty - 2) END), sum(10 / (qty - 2)) FILTER (WHERE qty <> 2) FROM orders;
SELECT CASE WHEN qty <> 2 THEN 10 / (qty - 2) END, CASE WHEN qty <> 2 THEN 10 / (qty - 2) + 1 END FROM orders;
SELECT array_to_string((SELECT array_agg(id ORDER BY id) FROM orders), ','), (SELECT parts FROM orders WHERE id = 1)::text[], (SELECT costs FROM orders WHERE id = 1)::int[], (SELECT 2) = ANY (parts) FROM orders;
SELECT array_remove(parts, (SELECT 2)), array_position(parts, (SELECT 2)), nullif((SELECT 1), id), (SELECT 3) BETWEEN SYMMETRIC id AND qty, greatest((SELECT 1.5), total) FROM orders;
SELECT id FROM orders WHERE random() BETWEEN SYMMETRIC (SELECT 2) AND -1;
SELECT CASE floor(random()) WHEN 0 THEN count(*) END FROM orders;
SELECT CASE floor(random()) WHEN 0 THEN (SELECT 1) END, nullif(floor(random()), (SELECT 1)) -- refused
;
SELECT sum(qty) = ANY (array_agg(id)), max(total) > ALL (array_agg(qty)) FROM orders;
SELECT id, row_number() OVER (ORDER BY id) = ANY (parts), lag(parts) OVER (ORDER BY id)::text FROM orders;

-- WITH, and what tools write.
WITH a AS (SELECT 1 x), "A" AS (SELECT 2 x) SELECT * FROM a, "A";
WITH "Orders" AS (SELECT 1 id) SELECT count(*) FROM orders;
WITH "A" AS (SELECT 1 x) SELECT * FROM (WITH a AS (SELECT 2 x) SELECT * FROM "A") t;
WITH orders AS (SELECT * FROM orders WHERE id < 3) SELECT count(*), (SELECT count(*) FROM public.orders) FROM orders;
WITH a AS MATERIALIZED (SELECT random() r), b AS NOT MATERIALIZED (SELECT 1) SELECT x.r = y.r FROM a x, a y, b;
WITH a AS (SELECT random() r) SELECT x.r = y.r FROM a x, a y;
WITH RECURSIVE a AS (SELECT * FROM b), b AS (SELECT 1 x) SELECT * FROM a -- refused
;
WITH RECURSIVE a AS (SELECT 1 x UNION ALL SELECT 2.5), b AS (SELECT 3 x UNION SELECT 1 ORDER BY 1 LIMIT 1) SELECT * FROM a, b;
WITH RECURSIVE a AS (SELECT total FROM orders EXCEPT SELECT 10) SELECT * FROM a;
WITH RECURSIVE t(n, path, cyc) AS (SELECT 1, ARRAY[1], false UNION ALL SELECT n % 3 + 1, path || (n % 3 + 1), n % 3 + 1 = ANY (path) FROM t WHERE NOT cyc) SELECT * FROM t ORDER BY path;
WITH RECURSIVE d AS (SELECT date '2025-01-30' AS day UNION ALL SELECT day + 1 FROM d WHERE day < '2025-02-02') SELECT * FROM d;
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t LIMIT 3;
WITH RECURSIVE t AS (SELECT name::varchar AS p, 1 n FROM customers WHERE id = 1 UNION ALL SELECT p || 'x', n + 1 FROM t WHERE n < 3) SELECT * FROM t;
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a -- fails
;
SELECT "t0"."status" AS "status", SUM(CAST("t0"."qty" AS BIGINT)) AS "sum:qty:ok", CAST(TRUNC(EXTRACT(QUARTER FROM "t0"."placed")) AS INTEGER) AS "qr" FROM "public"."orders" "t0" GROUP BY 1, 3 HAVING (COUNT(1) > 0);
SELECT COUNT(*) FROM (SELECT DISTINCT "orders"."id" AS "col1", "orders"."total" AS "col2", orders.costs FROM "orders" INNER JOIN "customers" ON ("orders"."customer" = "customers"."id") WHERE UPPER("customers"."name"::text) LIKE UPPER('%a%')) subquery;
SELECT coalesce((SELECT json_agg(r) FROM (SELECT c.id, (SELECT row_to_json(x) FROM (SELECT count(*) n FROM orders WHERE customer = c.id) x) AS stats FROM customers c ORDER BY 1) r), '[]'::json);
WITH RECURSIVE r AS (SELECT 1 n UNION ALL (WITH p AS (SELECT * FROM r) SELECT n + 1 FROM p WHERE n < 3)), s AS (SELECT n FROM r UNION SELECT 9) SELECT * FROM s;
WITH RECURSIVE r AS (SELECT 1 n UNION ALL SELECT 5 UNION ALL SELECT n + 1 FROM r WHERE n < 2), s AS (SELECT 1 UNION ALL SELECT 1) SELECT * FROM r, s;
WITH RECURSIVE r AS (SELECT 1 n UNION ALL SELECT n + 1 FROM r WHERE n < 2), s AS (SELECT 1 x UNION SELECT 2 ORDER BY 1 LIMIT 1) SELECT * FROM r, s;
SELECT * FROM (WITH c AS (SELECT 1 x) SELECT * FROM (WITH c AS (SELECT x + 1 AS x FROM c) SELECT * FROM c) y) z;
SELECT arms.id, converted.n FROM customers arms, LATERAL (SELECT arms.credit UNION SELECT 10) converted(n) WHERE id > 2;
SELECT * FROM (SELECT customer, count(*) FROM orders GROUP BY 1) t WHERE count > 1 ORDER BY count, customer;
SELECT id, (SELECT count(*) FROM orders WHERE id <= c.id ORDER BY count) FROM customers c;
