CREATE TABLE orders (id serial PRIMARY KEY, customer int, placed timestamptz, day date, total numeric(10,2), rate numeric, qty int, weight real, state char(4), note varchar(20), doc jsonb);
INSERT INTO orders (customer, placed, day, total, rate, qty, weight, state, note, doc)
SELECT i % 7, timestamptz '2025-01-01 00:00+00' + i * interval '31 hours', date '2025-01-01' + i, CASE WHEN i % 9 > 0 THEN i * 3.17 END, i / 8.0, i % 5, i / 4.0,
  (ARRAY['new', 'paid', 'void'])[i % 3 + 1], nullif('n' || i % 4, 'n0'), jsonb_build_object('k', i % 2, 'tags', ARRAY[i, i + 1])
FROM generate_series(1, 60) i;
CREATE TABLE customers AS SELECT i AS id, 'c' || i AS name, i % 2 = 0 AS active FROM generate_series(0, 8) i;

-- A volatile value is computed once.
SELECT count(*) FILTER (WHERE x IS NULL) FROM (SELECT CASE floor(random() * 2) WHEN 0 THEN 'a' WHEN 1 THEN 'b' END AS x FROM generate_series(1, 500)) t;
SELECT min(nullif(floor(random() * 2), 0)) FROM generate_series(1, 500);
SELECT count((ARRAY['a', 'b'])[floor(random() * 2 + 1)]) FROM generate_series(1, 500);
SELECT count(DISTINCT r) > 1 FROM (SELECT random() AS r FROM generate_series(1, 50) GROUP BY 1) t;

SELECT date_trunc('month', placed) AS m, count(*), sum(total), avg(total), sum(qty) / count(*), 100.0 * count(total) / count(*), round(avg(qty), 2) FROM orders GROUP BY 1 ORDER BY 1 DESC;
SELECT to_char(day, 'YYYY-"Q"Q') AS q, state, sum(total) / nullif(sum(qty), 0) AS unit FROM orders GROUP BY q, state ORDER BY unit DESC, 2;
SELECT extract(month FROM day) / 3, extract(dow FROM placed)::int, max(total) FROM orders GROUP BY 1, 2 ORDER BY 1, 2;
SELECT floor(extract(epoch FROM placed) / 604800) * 604800 AS time, avg(weight) FROM orders WHERE placed BETWEEN '2025-01-05T00:00:00Z' AND '2025-02-01T00:00:00.5Z' GROUP BY 1 ORDER BY 1;
SELECT c.name, count(o.id), coalesce(sum(o.total), 0), string_agg(DISTINCT o.state, '|' ORDER BY o.state), array_agg(DISTINCT o.qty) FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY c.name ORDER BY 3 DESC, 1 -- about
;
SELECT c.id, c.name, count(*) FROM customers c JOIN orders o ON o.customer = c.id AND o.qty = ANY (ARRAY[1, 2]) GROUP BY c.id, c.name HAVING avg(o.total) > 90.5 ORDER BY 1;
SELECT id, total, count(*) FROM orders WHERE id < 4 GROUP BY id ORDER BY id;
SELECT id, total - lag(total) OVER w, round(100 * total / sum(total) OVER (), 3), avg(total) OVER (w ROWS 2 PRECEDING), sum(rate) OVER w FROM orders WHERE id < 12 WINDOW w AS (ORDER BY id) ORDER BY id;
SELECT * FROM (SELECT customer, rate, dense_rank() OVER (PARTITION BY customer ORDER BY rate / 3 DESC) AS r FROM orders) t WHERE r <= 2 ORDER BY 1, 3;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total), percentile_disc(0.9) WITHIN GROUP (ORDER BY total DESC), mode() WITHIN GROUP (ORDER BY qty) FROM orders;
SELECT d::date, count(o.id) FROM generate_series(date '2025-01-01', date '2025-01-05', interval '1 day') d LEFT JOIN orders o ON o.placed::date = d GROUP BY 1 ORDER BY 1;
SELECT width_bucket(total, 0, 200, 4) AS b, count(*) FROM orders GROUP BY b ORDER BY b;
SELECT CASE WHEN total < 50 THEN 'low' WHEN total < 100 THEN 'mid' ELSE 'high' END AS band, count(*) FROM orders GROUP BY band ORDER BY band;
SELECT coalesce(total, 0) AS t, count(*) FROM orders WHERE id IN (8, 9) GROUP BY coalesce(total, 0) ORDER BY 1 -- about
;
SELECT CASE WHEN qty > 2 THEN 1.5 ELSE 1 END * sum(qty) FROM orders GROUP BY qty ORDER BY qty -- about
;
SELECT doc->>'k' AS k, count(*), sum((doc->'tags'->>0)::int) FROM orders GROUP BY 1 ORDER BY 1;
SELECT doc->'k', count(*) FROM orders GROUP BY 1 ORDER BY 1 DESC;
SELECT DISTINCT doc->'k', state FROM orders ORDER BY 1, 2;
SELECT t::int, count(*) FROM orders, jsonb_array_elements_text(doc->'tags') t WHERE id < 3 GROUP BY 1 ORDER BY 1;
SELECT json_agg(t ORDER BY id) FROM (SELECT id, total / 2 AS half, state FROM orders WHERE id < 3) t;
SELECT state, state = 'new', length(state), state || '.', state::text = 'new', state IN ('new', 'paid  ') FROM orders WHERE id < 4 ORDER BY id;
SELECT rate, count(*) FROM orders WHERE rate IN (0.5, 1, 1.125) OR rate BETWEEN 7 AND 7.2 GROUP BY rate ORDER BY rate;
SELECT a.id, b.id FROM orders a JOIN orders b ON a.rate = b.qty WHERE b.id < 4 ORDER BY 1, 2;
SELECT id FROM orders WHERE total > (SELECT avg(total) * 1.8 FROM orders) ORDER BY total DESC;
SELECT id, (SELECT avg(total) FROM orders i WHERE i.customer = o.customer) FROM orders o WHERE id < 4 ORDER BY 1;
SELECT customer, (SELECT name FROM customers WHERE id = customer), max(rate) FROM orders GROUP BY customer ORDER BY 1;
SELECT customer, (SELECT count(*) FROM customers WHERE id < max(o.qty)) FROM orders o GROUP BY customer ORDER BY 1;
SELECT id FROM orders WHERE weight = 0.25 OR weight * 2 > 29.4 ORDER BY weight;
SELECT count(*) FROM orders WHERE placed > now() - interval '100 years' AND day < current_date + 36500;
SELECT age(max(placed), min(placed)), max(day) - min(day), avg(placed - day) FROM orders;
SELECT sum(total)::text || '%', sum(total)::int, avg(qty)::numeric(5,1), avg(qty)::float8, (sum(qty)::float / count(*)) FROM orders;
SELECT state, sum(total) FILTER (WHERE qty > 1), count(DISTINCT note), bool_or(note IS NULL) FROM orders GROUP BY ROLLUP (state) ORDER BY state;
SELECT 'total' AS k, sum(total) FROM orders UNION ALL SELECT 'mean', avg(total) UNION ALL SELECT 'n', 1 -- fails
;
SELECT 'total' AS k, sum(total) FROM orders UNION ALL SELECT 'mean', avg(total) FROM orders UNION ALL SELECT 'n', count(*) FROM orders ORDER BY 2;
SELECT "t"."state" AS "State", SUM("t"."qty") AS "SUM(qty)" FROM (SELECT * FROM "public"."orders") AS "t" GROUP BY "t"."state" ORDER BY "SUM(qty)" DESC, 1 ASC LIMIT 10000;
SELECT CAST(TRUNC(EXTRACT(YEAR FROM day)) AS INTEGER) AS "yr:day:ok", SUM(CAST(qty AS BIGINT)) AS "sum:qty:ok" FROM orders GROUP BY 1 HAVING COUNT(1) > 0;
SELECT (CAST(date_trunc('week', CAST(day + INTERVAL '1 day' AS timestamp)) AS timestamp) + INTERVAL '-1 day') AS w, count(*) FROM orders GROUP BY (CAST(date_trunc('week', CAST(day + INTERVAL '1 day' AS timestamp)) AS timestamp) + INTERVAL '-1 day') ORDER BY 1 ASC;
SELECT upper(note) || '!', count(*) FROM orders GROUP BY upper(note) ORDER BY upper(note) DESC;
SELECT note LIKE 'n_', substring(note FROM 2)::int + 1, count(*) FROM orders GROUP BY note ORDER BY note;
SELECT qty::text, qty / 2.0, -qty, count(*) FROM orders GROUP BY qty ORDER BY qty;
SELECT round(total / 50) * 50, (total / 50)::int, count(*) FROM orders GROUP BY total / 50 ORDER BY total / 50 LIMIT 3;
SELECT day + 1, extract(year FROM day + 1) FROM orders GROUP BY day + 1 ORDER BY 1 LIMIT 2;
SELECT (qty::int8)::numeric / 3 FROM orders GROUP BY qty::int8 ORDER BY 1;
WITH RECURSIVE r(n) AS (SELECT 8 UNION ALL SELECT n / 2.0 FROM r WHERE n > 1) SELECT * FROM r -- fails
;
WITH RECURSIVE a AS (SELECT 1 AS x UNION SELECT 2.5) SELECT * FROM a;
WITH s AS MATERIALIZED (SELECT customer, avg(total) AS mean FROM orders GROUP BY 1) SELECT a.customer, b.customer FROM s a JOIN s b ON a.mean > b.mean * 1.13 ORDER BY 1, 2;
SELECT id FROM orders ORDER BY qty, id FETCH FIRST 1 ROW WITH TIES -- refused
;
SELECT id FROM orders WHERE id = 1 FOR UPDATE -- refused
;
SELECT qty, array_agg(id ORDER BY id DESC) FILTER (WHERE id < 11), (array_agg(total ORDER BY id))[1] FROM orders GROUP BY 1 ORDER BY 2;
SELECT generate_series(1, count(*)::int / 30) FROM orders;
SELECT x, generate_series(1, x) AS y FROM (VALUES (2), (0), (1)) t(x) ORDER BY y DESC, x;
SELECT (each).key FROM (SELECT jsonb_each(doc) AS each FROM orders WHERE id = 1) t;
SELECT (jsonb_each_text(doc)).* FROM orders WHERE id = 1;
SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer = c.id AND o.total > (SELECT avg(total) FROM orders) WHERE o.id IS NULL;
SELECT c.id, o.id FROM customers c FULL JOIN orders o ON o.rate = c.id WHERE c.id > 6 OR o.id < 2;
SELECT EXISTS (SELECT 1 / 0), CASE WHEN false THEN 1 / qty END, coalesce(1, 1 / qty) FROM orders WHERE id = 5;
SELECT 1 / qty FROM orders -- fails
;
SELECT 2147483647 + qty FROM orders -- fails
;
SELECT count(*) FROM orders WHERE id NOT IN (SELECT nullif(qty, 0) FROM orders);
SELECT count(*) FROM orders WHERE (qty, customer) NOT IN (SELECT nullif(qty, 0), customer FROM orders WHERE id < 6);
SELECT ARRAY[1, NULL] = ARRAY[1, NULL], ARRAY[1, NULL] > ARRAY[1, 2], ARRAY[1.0] = ARRAY[1.00], 'NaN'::float8 > 'Infinity', interval '1 mon' = interval '30 days';
SELECT lag(qty, -1) OVER (ORDER BY id), nth_value(note, 2) OVER (ORDER BY id), cume_dist() OVER (ORDER BY qty), last_value(id) OVER (ORDER BY qty GROUPS BETWEEN CURRENT ROW AND CURRENT ROW) > 0 FROM orders WHERE id < 5 ORDER BY id;
SELECT id, sum(qty) OVER (ORDER BY total DESC RANGE BETWEEN 5 PRECEDING AND CURRENT ROW) FROM orders WHERE id < 11 ORDER BY id;
