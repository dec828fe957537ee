CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, code char(4), region text, credit numeric, prefs jsonb, joined date, vip boolean, uid uuid);
INSERT INTO customers VALUES (1, 'Ada', 'ab', 'north', 10.0, '{"a": 1.0, "t": ["x", "y"]}', '2024-01-31', true, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), (2, 'Ben', 'ab  ', 'south', 10.00, '{"t": ["x", "y"], "a": 1}', '2024-02-29', false, NULL), (3, 'cat', 'b', 'north', 9.5, '[10]', NULL, NULL, NULL), (4, 'Dov', NULL, NULL, NULL, NULL, '2023-12-25', true, NULL), (5, 'Eve', 'a', 'east', 100, '9', '2024-02-29', false, NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, customer int, total numeric(10,2), qty smallint, rate real, placed timestamptz, status text, parts int[], costs numeric[], took interval);
INSERT INTO orders VALUES (1, 1, 10.00, 1, 0.1, '2025-01-01 10:00+00', 'paid', '{1,2}', '{1.0,2}', '1 day'), (2, 1, 25.50, 3, 0.25, '2025-01-15 23:30+00', 'open', '{2,NULL}', '{1.00,2.0}', '24 hours'), (3, 2, 9.50, 2, NULL, '2025-02-01 00:00+00', 'paid', '{}', '{10}', '1 mon'), (4, 3, NULL, NULL, 1.5, NULL, NULL, NULL, NULL, NULL), (5, NULL, 100.00, 7, 0.1, '2025-03-09 12:00+00', 'void', '{3}', '{9}', '30 days'), (6, 2, 9.50, 2, 2, '2025-02-01 00:00+00', 'paid', '{1,2}', '{}', '2 hours');

-- Inferred.
SELECT id FROM customers WHERE uid = $1 AND vip = $2 AND code = $3 AND credit = $4 AND prefs @> $5 AND joined < $6 -- bind a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | t | ab | 10 | {} | 2025-01-01
;
SELECT id FROM orders WHERE rate = $1 AND qty = $2 AND took = $3 AND parts = $4 AND costs && $5 AND placed > $6 -- bind 0.1 | 1 | 1 day | {1,2} | {1} | 2020-01-01
;
SELECT total * $1, total + $2, $3::numeric, $4::numeric(5,1), coalesce($5, total), $6 / 2.0 FROM orders -- bind NULL | NaN | 1e40 | 1.25 | 3 | NULL
;
SELECT id FROM orders WHERE status = $1 OR $1 IS NULL -- bind NULL
;
SELECT id FROM orders WHERE $1 = $2 AND $3 -- bind a | a | true
;
SELECT id FROM orders WHERE (customer, placed) > ($1, $2) -- bind 1 | 2025-01-10
;
SELECT id FROM orders WHERE (customer, status) IN (($1, $2), ($3, $4)) -- bind 1 | paid | 2 | paid
;
SELECT id FROM orders WHERE id = ANY ($1) OR status <> ALL ($2) -- bind NULL | {}
;
SELECT id FROM orders WHERE total = ANY ($1) OR placed = ANY ($2) -- bind {9.5,NULL} | {2025-01-01 10:00}
;
SELECT id FROM orders ORDER BY id LIMIT $1 OFFSET $2 -- bind NULL | NULL
;
SELECT CASE WHEN id = $1 THEN $2 ELSE total END, CASE status WHEN $3 THEN $4 END FROM orders -- bind 1 | 1.234 | paid | y
;
SELECT $1 UNION ALL SELECT 2 -- bind 1
;
SELECT id FROM orders UNION SELECT $1 ORDER BY 1 -- bind 9
;
SELECT * FROM (VALUES ($1, $2), (1, 'a')) v -- bind 5 | b
;
SELECT * FROM unnest($1::int[], $2::text[]) u(a, b) -- bind {1,2} | NULL
;
SELECT ARRAY[$1, 1], ARRAY[$2], ROW($3::int, 1), nullif($4, 0), greatest($5, 1.5) -- bind 1 | a | 2 | 0 | 2
;
SELECT sum(qty) OVER (ORDER BY id ROWS $1 PRECEDING), lag(total, $2, $3) OVER (ORDER BY id), ntile($4) OVER (ORDER BY id) FROM orders -- bind 1 | 2 | 0 | 2
;
SELECT placed AT TIME ZONE $1, to_char(placed, $2), date_part($3, placed), placed - $4::interval, $5 * interval '1 day' FROM orders -- bind Asia/Tokyo | YYYY | hour | 1 day | 1.5
;
SELECT date_trunc($1, placed), count(*) FROM orders GROUP BY date_trunc($1, placed) ORDER BY date_trunc($1, placed) -- bind month
;
SELECT DISTINCT qty / $1 FROM orders ORDER BY qty / $1 -- bind 2
;
SELECT qty + $1, count(*) FROM orders GROUP BY qty + $1 HAVING count(*) > $2 -- bind 2 | 0
;
SELECT prefs -> $1, prefs ->> $2::int, prefs #> $3, prefs ? $4 FROM customers -- bind a | 0 | {t,0} | t
;
SELECT name LIKE '%' || $1 || '%', name ~* $2, concat(name, $3::text), substring(name, $4::int, $5::int) FROM customers -- bind a | ^a | x | 1 | 2
;
SELECT parts[$1], parts[$2:$3], parts || $4::int FROM orders -- bind 1 | 1 | 1 | 5
;
SELECT $1::bytea, $2::time, $3::timetz, $4::json, $5::bool[], $6::oid, $7::name, $8::"char", $9::float4, $10::bpchar, $11::varchar(2) -- bind \x00ff | 10:00 | 10:00+02 | {"a":  1} | {t,NULL} | 12 | n | c | 1.1 | a | abc
;
SELECT $1::bytea, $2::time, $3::timetz, $4::json, $5::numeric[], $6::oid, $7::regclass, $8::jsonb, $9::interval -- bind NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
;
SELECT $1::int[], cardinality($1), $1 -- bind {{1,2},{3,4}}
;
SELECT $1::int, $1::text, $1 -- bind 01
;
SELECT count($1::int), max($2::text), string_agg(status, $3 ORDER BY id) FROM orders -- bind NULL | a | -
;
WITH p AS (SELECT $1::date AS d) SELECT id FROM orders, p WHERE placed >= d AND EXISTS (SELECT 1 WHERE id > $2) AND $3 IN (SELECT id FROM customers) -- bind 2025-02-01 | 3 | 1
;
SELECT id FROM orders ORDER BY $1, id -- bind 2
;
SELECT coalesce($1, name), nullif($2, name), $3 || $4, greatest($5, name), CASE WHEN vip THEN $6 ELSE code END, lag(name, 1, $7) OVER (ORDER BY id) FROM customers -- bind a | b | c | d | e | f | g
;
SELECT $1 + 1.5, $2 + qty, $3 * rate, $4 - placed, placed - $5, $6 = prefs, prefs || $7, parts || $8 FROM orders JOIN customers USING (id) -- bind 1 | 2 | 3 | 2025-01-01 | 2025-01-01 | 9 | [1] | {4}
;
SELECT round($1), abs($2), length($3), sum(qty * $4), to_timestamp($5), $6::date - $7, power($8, 2) FROM orders -- bind 2.5 | -1 | abc | 2 | 0 | 2025-01-02 | 2025-01-01 | 3
;
SELECT id FROM orders WHERE (customer, qty) IN (SELECT $1::int, $2::int) OR (customer, qty) = (SELECT 2, $3::int) OR $4 < ALL (SELECT total FROM customers) -- bind 1 | 1 | 2 | 50
;
SELECT id FROM orders WHERE total > $1 AND total < $2 AND total <> $3 AND total IN ($4, $5, 10) -- bind -Infinity | NaN | 1e-40 | 9.5 | 1e50
;
SELECT id FROM orders WHERE total < $1 AND total > $2 AND id < $1 -- bind 1e37 | 0.0000000000000000000000000000000000001
;
SELECT id FROM orders WHERE total > $1 -- bind 0.1234567890123456789012345678901234567
;
SELECT sum(total) > 0.001, sum(total) * 1e25 > 1e-15 FROM orders;
SELECT id FROM orders WHERE placed < $1 AND placed::date > $2 -- bind infinity | -infinity
;

-- Declared.
PREPARE p1 (int2, int8, float8, numeric, varchar) AS SELECT qty / $1, id + $2, total * $3, total * $4, coalesce($5, status), $5, round(total, $1) FROM orders WHERE id <> $1 ORDER BY id LIMIT $2;
EXECUTE p1 (2, 5, 1.5, 1.125, 'x');
EXECUTE p1 (NULL, NULL, NULL, NULL, NULL);
PREPARE p2 (timestamp, date, interval, int2[], text[], bool) AS SELECT id, placed - $1, $2 + qty, placed + $3, id = ANY ($4), status = ANY ($5), parts && $4::int[] FROM orders WHERE $6 OR placed BETWEEN $2 AND $1;
EXECUTE p2 ('2025-02-01', '2025-01-02', '1 mon', '{2,3}', '{paid}', false);
EXECUTE p2 (NULL, NULL, NULL, NULL, NULL, true);
