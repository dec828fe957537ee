CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, code char(4), region text, credit numeric, prefs jsonb, joined date, vip boolean, uid uuid);
INSERT INTO customers VALUES (1, 'Ada', 'ab', 'north', 10.0, '{"a": 1.0, "t": ["x", "y"]}', '2024-01-31', true, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), (2, 'Ben', 'ab  ', 'south', 10.00, '{"t": ["x", "y"], "a": 1}', '2024-02-29', false, NULL), (3, 'cat', 'b', 'north', 9.5, '[10]', NULL, NULL, NULL), (4, 'Dov', NULL, NULL, NULL, NULL, '2023-12-25', true, NULL), (5, 'Eve', 'a', 'east', 100, '9', '2024-02-29', false, NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, customer int, total numeric(10,2), qty smallint, rate real, placed timestamptz, status text, parts int[], costs numeric[], took interval);
INSERT INTO orders VALUES (1, 1, 10.00, 1, 0.1, '2025-01-01 10:00+00', 'paid', '{1,2}', '{1.0,2}', '1 day'), (2, 1, 25.50, 3, 0.25, '2025-01-15 23:30+00', 'open', '{2,NULL}', '{1.00,2.0}', '24 hours'), (3, 2, 9.50, 2, NULL, '2025-02-01 00:00+00', 'paid', '{}', '{10}', '1 mon'), (4, 3, NULL, NULL, 1.5, NULL, NULL, NULL, NULL, NULL), (5, NULL, 100.00, 7, 0.1, '2025-03-09 12:00+00', 'void', '{3}', '{9}', '30 days'), (6, 2, 9.50, 2, 2, '2025-02-01 00:00+00', 'paid', '{1,2}', '{}', '2 hours');

-- Windows.
SELECT id, count(*) OVER (ORDER BY qty RANGE BETWEEN 40000 PRECEDING AND 32767 FOLLOWING) FROM orders;
SELECT id, sum(total) OVER (ORDER BY total RANGE BETWEEN 1 PRECEDING AND 0.5 FOLLOWING), count(*) OVER (ORDER BY qty DESC RANGE 1 PRECEDING), count(*) OVER (ORDER BY rate RANGE 0.15 PRECEDING) FROM orders;
SELECT id, sum(qty) OVER (ORDER BY total GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES), avg(qty) OVER (ORDER BY id ROWS 1 PRECEDING EXCLUDE CURRENT ROW) FROM orders;
SELECT id, count(*) OVER (ORDER BY joined RANGE BETWEEN interval '1 month' PRECEDING AND CURRENT ROW) FROM customers;
SELECT id, sum(qty) OVER (w ORDER BY id DESC), count(*) FILTER (WHERE qty > 1) OVER w, array_agg(id) OVER (w ORDER BY id), string_agg(status, ',') OVER (w ORDER BY id) FROM orders WINDOW w AS (PARTITION BY customer);
SELECT id, lag(total, 1, 0) OVER w, lead(status, 2, 'none') OVER w, lag(qty, -1) OVER w, lag(id, qty) OVER w, nth_value(total, 2) OVER w, last_value(id) OVER w, lag(id, NULL) OVER w FROM orders WINDOW w AS (ORDER BY id);
SELECT id, percent_rank() OVER w, cume_dist() OVER w, dense_rank() OVER w FROM customers WINDOW w AS (ORDER BY credit DESC);
SELECT id, total / sum(total) OVER (), total - avg(total) OVER (PARTITION BY status), round(100.0 * qty / sum(qty) OVER (), 1) FROM orders;
SELECT id FROM orders ORDER BY row_number() OVER (ORDER BY total DESC, id);
SELECT id FROM orders WHERE row_number() OVER () = 1 -- fails
;
SELECT sum(count(*)) FROM orders -- fails
;
SELECT rank(10) WITHIN GROUP (ORDER BY total), dense_rank(10) WITHIN GROUP (ORDER BY total), percent_rank(10) WITHIN GROUP (ORDER BY total) FROM orders -- refused
;
SELECT mode() WITHIN GROUP (ORDER BY status), percentile_disc(0.5) WITHIN GROUP (ORDER BY total DESC), percentile_cont(ARRAY[0.25, 0.5]) WITHIN GROUP (ORDER BY qty) FILTER (WHERE id > 1) FROM orders;

-- DISTINCT, order and sets.
SELECT DISTINCT status, count(*) OVER (PARTITION BY status) FROM orders ORDER BY 2 DESC, 1;
SELECT DISTINCT ON (customer) customer, id FROM orders ORDER BY customer, placed DESC, id;
SELECT DISTINCT ON (date_trunc('month', placed)) id FROM orders ORDER BY date_trunc('month', placed), total DESC, id;
SELECT DISTINCT ON (credit) id FROM customers ORDER BY credit, id DESC;
SELECT DISTINCT ON (1) status, rate FROM orders ORDER BY 1, id LIMIT 3;
SELECT DISTINCT ON (customer) id, rate FROM orders ORDER BY customer, rate DESC;
SELECT DISTINCT ON (customer) id FROM orders ORDER BY total -- fails
;
SELECT DISTINCT ON (status) status, count(*) FROM orders GROUP BY status, customer ORDER BY status, count(*) DESC;
SELECT DISTINCT code FROM customers ORDER BY code DESC;
SELECT DISTINCT unnest(parts) FROM orders ORDER BY 1;
SELECT DISTINCT unnest(costs) > 1 FROM orders ORDER BY 1;
SELECT count(*) FROM (SELECT DISTINCT unnest(costs) FROM orders) x;
SELECT unnest(costs) c FROM orders WHERE id > 2 ORDER BY c DESC;
SELECT jsonb_array_elements(prefs -> 't') e FROM customers WHERE id = 1 ORDER BY e DESC;
SELECT count(*), unnest(costs) > 100 FROM orders GROUP BY unnest(costs);
SELECT jsonb_array_elements(prefs -> 't') e, count(*) FROM customers GROUP BY 1;
SELECT id, unnest(parts) FROM orders ORDER BY id DESC LIMIT 4;
SELECT id, generate_series(1, 3) FROM orders ORDER BY status, id;
SELECT id, unnest(parts), row_number() OVER (ORDER BY id), count(*) OVER () FROM orders;
SELECT unnest(array_agg(id ORDER BY id)), count(*) FROM orders;
SELECT generate_series(1, generate_series(1, 3)) -- refused
;
SELECT unnest(string_to_array(unnest(ARRAY['a,b', 'c']), ',')) -- refused
;
SELECT generate_series(min(placed), max(placed), '1 month')::date FROM orders;
SELECT (jsonb_each(prefs)).* FROM customers WHERE id = 1;
SELECT (jsonb_each_text(prefs)).key, jsonb_object_keys(prefs) FROM customers WHERE id = 1;
SELECT nullif(unnest(parts), 2), unnest(parts) / 2, unnest(parts)::text || 'x', unnest(costs) / 2, unnest(parts) = ANY (parts) FROM orders;
SELECT id FROM orders ORDER BY id OFFSET 1 ROW FETCH NEXT ROW ONLY;
SELECT id FROM ONLY orders ORDER BY 1 LIMIT NULL;
SELECT count(*) FROM (SELECT FROM orders) x;
SELECT * FROM (SELECT FROM orders) x, (SELECT 1) y;
SELECT id FROM orders ORDER BY NULL::int, (SELECT 1), id + 0 DESC;
SELECT id AS total, total AS id FROM orders ORDER BY total, orders.total;
SELECT id AS "Total" FROM orders ORDER BY total, 1;
SELECT status AS s FROM orders ORDER BY s COLLATE "C" -- fails
;
SELECT status FROM orders ORDER BY status COLLATE "C" DESC;
SELECT vip, id FROM customers ORDER BY vip DESC, region = 'north', id;
SELECT random() < 2 AS r, id FROM orders ORDER BY r, id;
SELECT count(*) FROM (SELECT r, lag(r) OVER () p FROM (SELECT random()::numeric r FROM generate_series(1, 50) ORDER BY 1) x) y WHERE p > r;
SELECT d::date, count(o.id), coalesce(sum(total), 0) FROM generate_series(date '2025-01-01', date '2025-03-01', interval '1 month') d LEFT JOIN orders o ON date_trunc('month', placed) = d GROUP BY d ORDER BY d;
SELECT * FROM generate_series(1, 2) a, generate_series(a, 3) b;
SELECT g.g, g.* FROM generate_series(1, 2) g;
SELECT generate_series FROM generate_series(1, 2) WITH ORDINALITY;
SELECT g, ordinality FROM generate_series(1, 2) WITH ORDINALITY g;
SELECT * FROM generate_series(1, (SELECT max(qty) FROM orders), 3);
SELECT * FROM generate_series(0.5, 2, 0.5) x;
SELECT x FROM unnest(ARRAY['b', 'a']) AS t(x);
SELECT t FROM unnest(ARRAY['b', 'a']) AS t(x);
SELECT * FROM unnest(ARRAY[ROW(1, 'a'::text), ROW(2, 'b'::text)]) AS t(n int, s text);
SELECT e.key, e.value, n FROM customers, jsonb_each(prefs) WITH ORDINALITY e(key, value, n) WHERE id = 1;
SELECT value FROM jsonb_array_elements('[1, 2]') e;
SELECT e ->> 'a', e.value FROM jsonb_array_elements('[{"a": 1}]') e;
SELECT x.* FROM jsonb_to_recordset('[{"a": 1, "b": "2025-01-01"}]') AS x(a numeric(4,1), b date);
SELECT * FROM regexp_split_to_table('c,b,a', ',') WITH ORDINALITY s(v, n) ORDER BY n DESC;
SELECT string_agg(x, '') FROM unnest(ARRAY['c', 'a', 'b']) x;
SELECT string_agg(name, '') FROM (SELECT name FROM customers ORDER BY id DESC) x;
SELECT json_agg(x) FROM (SELECT id, total FROM orders ORDER BY id DESC) x;
SELECT id, (SELECT json_agg(x) FROM (SELECT id FROM orders WHERE customer = c.id ORDER BY id DESC) x) FROM customers c;
SELECT id, (SELECT array_agg(p) FROM unnest(parts) p) FROM orders;
SELECT c.id, coalesce(json_agg(json_build_object('id', o.id) ORDER BY o.id) FILTER (WHERE o.id IS NOT NULL), '[]') FROM customers c LEFT JOIN orders o ON customer = c.id GROUP BY c.id;
SELECT to_jsonb(o) - 'placed' FROM orders o;
SELECT c.id, to_json(x) FROM customers c LEFT JOIN (SELECT 1 AS k, NULL::int n) x ON x.k = c.id;
SELECT * FROM current_date d WHERE false;

-- Mixed types, precedence and names.
SELECT o.id FROM orders o WHERE o.placed::date = ANY (ARRAY['2025-01-01', '2025-02-01']::date[]);
SELECT id FROM orders WHERE rate IN (0.1) OR rate = ANY (ARRAY[0.25, 0.1]) OR rate BETWEEN 1.5 AND 1.6;
SELECT id, rate = ANY ('{0.1}'), CASE rate WHEN 0.1 THEN 1 END, nullif(rate, 0.1), rate IS DISTINCT FROM 0.1, rate IN (SELECT 0.1), rate = qty, coalesce(rate, 0), greatest(rate, 0.2) FROM orders;
SELECT id, rate BETWEEN '0.1' AND 1, rate BETWEEN 0 AND '0.1' FROM orders;
SELECT id FROM customers WHERE joined BETWEEN '2024-01-31 10:00' AND now();
SELECT 9007199254740993 = 9007199254740992::float8, 9007199254740993 > 9007199254740992.5, 16777217 = 16777216::real, 1e30 > 0.000000000001, 99999999999999999999999999999999999999 > 0.5;
SELECT id FROM orders WHERE qty < 100000 AND qty IN (1, 100000) AND id < 1e30 AND total < 1e37 AND total > 0.000000000000000000000000000000000001;
SELECT id FROM orders WHERE qty = '100000' -- fails
;
SELECT 'NaN'::float8 > 1e300, 'NaN'::numeric > 1, greatest('NaN'::float8, 1), 0.0::float8 = '-0'::float8;
SELECT time '10:00' = interval '10 hours', time '10:00' < timetz '11:00+00', date '2025-01-01' < timestamptz '2025-01-01 01:00+00';
SELECT nullif(1, 1.5), nullif(1::int2, 2), nullif(2, 1::int8), nullif(name, 'x'), nullif(code, 'ab'), nullif(credit, 0), nullif(joined, now()), nullif(1.5, 1::float8) FROM customers;
SELECT coalesce(code, 'x'), coalesce(code, name), coalesce(name, code), CASE WHEN vip THEN code ELSE region END, greatest(code, 'ab'), least(credit, 9.75) FROM customers;
SELECT greatest(prefs, '10'), least(prefs, '10') FROM customers -- refused
;
SELECT greatest(ARRAY[1], ARRAY[2]), coalesce(parts, '{}'), coalesce(costs, ARRAY[0]), CASE WHEN id = 1 THEN parts ELSE costs END FROM orders;
SELECT id FROM customers WHERE uid = 'A0EEBC999C0B4EF8BB6D6BB9BD380A11' AND uid IN ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11') AND uid::text LIKE 'a0%';
SELECT id FROM customers WHERE vip = 't' OR vip IN ('no') OR vip IS NULL AND NOT (vip IS TRUE);
SELECT vip::int, vip::text, (id > 1)::int::bool, sum(vip::int) OVER () FROM customers;
SELECT 1 IN (1, 'a'::text) -- fails
;
SELECT '1' IN (1, 2.5), '01' IN (1, 2), NULL IN (1), 1 NOT IN (NULL), 'a' IN ('a', NULL), NULL IS NULL, NULL = NULL, 'a' BETWEEN 'A' AND 'b';
SELECT - 2 ^ 2, 2 ^ 3 ^ 2, NOT true = false, 1 < 2 = true, 'a' || 1 + 2, -id::int8, 2 * -id, 5 - -2, 1 + 2 << 1, 7 & 3 | 8, NOT NULL IS NULL, 1 = 1 IS TRUE FROM customers -- fails
;
SELECT - 2 ^ 2, 2 ^ 3 ^ 2, NOT true = false, 'a' || 1 + 2, -id::int8, 2 * -id, 5 - -2, 1 + 2 << 1, 7 & 3 | 8, NOT NULL IS NULL, 1 = 1 IS TRUE, (id IN (1)) = (id BETWEEN 1 AND 2), (id > 1) IS NULL, (NOT vip) IS NULL, (vip AND true) IN (true), (vip IS NULL) BETWEEN false AND (id = 1) FROM customers;
SELECT id OPERATOR(pg_catalog.+) 1, pg_catalog.count(*), name OPERATOR(pg_catalog.~) '^A' FROM customers GROUP BY id;
SELECT (SELECT name FROM customers LIMIT 0), (SELECT * FROM (SELECT 1 AS z) q), (ARRAY[1])[1], parts[1], CAST(id AS text), 1::bigint, CASE WHEN true THEN 1 ELSE id END, nullif(1, 2), greatest(1, 2), ROW(1), interval '1 day', placed AT TIME ZONE 'UTC', trim(status), (VALUES (1)), id IS NULL, grouping(id) FROM orders GROUP BY id;
SELECT rowid FROM orders -- fails
;
SELECT sum(*) FROM orders -- fails
;
SELECT name FROM customers WHERE id = ANY (VALUES (1), (2)) AND id IN ((SELECT 1), 2) AND id IN ((SELECT 1) UNION (SELECT 2));
SELECT * FROM customers a JOIN (orders b JOIN orders c USING (id)) ON a.id = b.customer AND c.qty > 1 WHERE false;
SELECT id, count(*) FROM customers FULL JOIN orders USING (id) FULL JOIN (SELECT 9 AS id) z USING (id) GROUP BY id ORDER BY id;
SELECT c.id, o.id FROM customers c, orders o RIGHT JOIN (SELECT 1 k) z ON k = o.id WHERE c.id < 3;
SELECT c.id, z.k FROM customers c, orders o JOIN LATERAL (SELECT c.id + o.id AS k) z ON k = 4;
SELECT orders FROM (SELECT 1 AS orders) orders;
SELECT status.status FROM (SELECT status FROM orders) status;
SELECT (SELECT o.id FROM (SELECT 1 AS x) o) FROM orders o -- fails
;
SELECT (SELECT id FROM (SELECT 1 AS "ID") o) FROM orders o;
SELECT 1 AS "", 2 -- fails
;
SELECT 1 AS "a""b", 2 AS "select", 3 AS "ä", 4 AS "Ä", 5 AS aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, 6 AS pivot, 7 AS qualify, 8 AS lambda;
