CREATE TABLE n (id int, s smallint, i int, b bigint, d numeric(10,2), w numeric(18,4), x numeric, r real, f float8);
INSERT INTO n VALUES (1, 7, 7, 7, 12.50, 99999999999999.9999, 1.50, 1.5, 2.5), (2, -7, -7, -7, -0.05, -0.0001, -2.125, -0.1, -3.5),
  (3, 32767, 2147483647, 9223372036854775807, 99999999.99, 1, 1e30, 16777216, 1e15), (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (5, 0, 0, 0, 0, 0, 0.000, 0, 0);
SELECT * FROM n;
SELECT 7 / 2, -7 / 2, 7 / -2, 7 % 3, -7 % 3, 7 % -3, mod(-7, 3);
-- fails
SELECT 1 / 0;
SELECT 7.0 / 2, 1 / 3.0, 2 / 3.0, 10 / 4.0, 100000 / 3.0, 0.00001 / 3, 0 / 5.0, 1e20 / 7, 1.000000000000000000000000 / 3;
SELECT 1.5 + 2.25, 1.50 - 1.5, 1.5 * 2.25, 7.5 % 2, -7.5 % 2, - 1.50, + 1.50, @ -1.50;
SELECT 0.1 + 0.2, 0.1::float8 + 0.2, 0.1::real + 0.2::real, 0.1::real + 0.2, 0.1::real * 3;
SELECT 1e3, 1.5e3, 1.5e-3, 1e-20, .5, 5., 00012.500, 1e40, 123456789012345678901234567890123456789012345.678;
SELECT 2147483647, 2147483648, -2147483648, 9223372036854775807, 9223372036854775808, -9223372036854775808;
SELECT 2 ^ 10, 2 ^ 0.5, 2.0 ^ 10, 2.0 ^ -2, 10::numeric ^ 20, (-2.0) ^ 3, 0.0 ^ 0, |/ 25, ||/ 27;
SELECT id, s / 2, i / 2, b / 2, s / 2::smallint, s % 4, i % 4, b % 4 FROM n;
SELECT id, s + 1, s * s::int, s + i::int8, i - 1, b - i FROM n;
SELECT id, d / 3, w / 7, x / 3, r / 3, f / 3, r / 3::real FROM n;
SELECT id, d + w, d - w, d * w, d * d, w * w, w * w * w, d % 0.3, w * 1.1, d * 2 FROM n;
SELECT id, x + d, x - 1, x * x, x % 0.4, -x, abs(x), x * i FROM n;
SELECT id, i + d, b + d, b * d, b * 1.0, b::numeric * b * b, i / 2.0 FROM n;
SELECT id, r + r, r * 2, r * d, f * x, f + i, r - f, f * 1.1 FROM n;
SELECT id, -s, -i, -b, -d, -r, -f, @ s, @ d, @ f, abs(i), abs(r) FROM n;
SELECT id, d / nullif(w, 0), 100.0 * i / nullif(b, 0), f / nullif(f, 0) FROM n;
SELECT id, CASE WHEN i = 0 THEN NULL ELSE 10 / i END, CASE WHEN d = 0 THEN 0 ELSE 1 / d END FROM n;
SELECT CASE WHEN false THEN 1 / 0 ELSE 1 END, CASE WHEN true THEN 1 ELSE 1.0 / 0 END;
-- fails
SELECT 1 / 0.0;
-- fails
SELECT 1 % 0;
-- fails
SELECT 1.5 % 0;
-- fails
SELECT 1::float8 / 0;
-- fails
SELECT 1 / i FROM n;
-- fails
SELECT 1 / d FROM n;
-- fails
SELECT 1 / f FROM n;
-- fails
SELECT r / r FROM n;
-- fails
SELECT 2147483647 + 1;
-- fails
SELECT s + s FROM n;
-- fails
SELECT i + 1 FROM n;
-- fails
SELECT b * 2 FROM n;
-- fails
SELECT (-2147483648)::int / -1;
-- fails
SELECT -((-2147483648)::int);
-- fails
SELECT abs((-32768)::smallint);
-- fails
SELECT 1e308::float8 * 10;
-- fails
SELECT 1e-308::float8 * 1e-308::float8;
-- fails
SELECT 1e38::real * 10::real;
-- fails
SELECT 1e131071 * 10;
SELECT (-2147483648)::int % -1, (-2147483647 - id) % -id FROM n WHERE id = 1;
SELECT 'NaN'::numeric + 1, 'Infinity'::numeric - 'Infinity', 'inf'::numeric * 0, '-inf'::numeric * -2, 1 / 'inf'::numeric, 5 % 'inf'::numeric;
SELECT 'NaN'::float8 + 1, 'Infinity'::float8 - 'Infinity', 1 / 'inf'::float8, 'nan'::float8 / 0, -0.0::float8, -(0::float8);
SELECT NULL::int + 1, NULL::numeric * 2, 1.5 / NULL, NULL + 1.5, NULL::float8 / 0, -NULL::numeric, NULL::int8 % 2;
SELECT id, d + NULL, i * NULL, f - NULL, x / NULL FROM n;
SELECT 5 & 3, 5 | 3, 5 # 3, ~5, 1 << 4, -16 >> 2, 1 << 31, 1 << 33, 1::int8 << 63, 1::int2 << 15, 256 >> 33;
SELECT id, s & 5::int2, i | 8, b # 1, ~s, ~b, s << 1, i << 1, b << 1, s >> 1, i >> id, b >> 62 FROM n;
SELECT '5' + 1, 1.5 * '2', '7' / 2, 2::int8 * '3', 1.5::float8 + '1';
-- fails
SELECT '1.5' + 1;
-- fails
SELECT 1.5::float8 % 2;
-- fails
SELECT true + 1;
SELECT 10 - 2 - 3, 100 / 10 / 5, 2 * (7 / 2), 2 * 7 / 2, -2 ^ 2, 7 - -3, 2 + 7 % 4 * 2;
SELECT id, 2 * (i / 2), 100 / (id * 2), id * 10 / 4, (id + 1) / 2 * 3, -id / 2, id - -1, id / 2 / 2, 100 / (10 / id) FROM n;
-- bind 4 | 2.50 | 9 | 0.1
SELECT $1 + 1, $2 * 1.5, $3 / 2::int8, $4 * f FROM n WHERE id = 1;
-- bind 10.0 | 4 | 3
SELECT $1::numeric / $2, $1 + d, round($1, $3) FROM n;
-- bind NULL | NULL | NULL
SELECT $1::numeric + d, $2::int * i, $3::float8 / f FROM n WHERE id = 1;
SELECT id FROM n WHERE x = 1.5;
SELECT id FROM n WHERE d / 5 = 2.5;
SELECT id FROM n WHERE x::int = 2 AND id < 3;
SELECT id FROM n WHERE i > 13 / 2.0 + x * 0;
SELECT id FROM n WHERE x IN (0, 1.5000) OR x BETWEEN -3 AND -2.125;
SELECT id, x > d, x = i, x < f, x >= 0 FROM n;
SELECT x FROM n ORDER BY x DESC;
SELECT d / 3 AS third FROM n ORDER BY third;
SELECT count(DISTINCT v), count(*) FROM (VALUES (1.0::numeric), (1.00), (1), (2.5)) t(v);
SELECT count(*) FROM (VALUES (1.0::numeric), (1.00), (1), (2.5)) t(v) GROUP BY v;
SELECT a.id, b.id FROM n a JOIN n b ON a.x = b.d * 0.12;
SELECT id, coalesce(x, 0), coalesce(d / 2, 1.5), greatest(x, 1), CASE WHEN id > 2 THEN d ELSE x END FROM n;
SELECT x FROM n UNION ALL SELECT d FROM n UNION ALL SELECT 1;
SELECT ARRAY[x, d, 1] FROM n;
UPDATE n SET d = d / 3, x = x / 3, i = f / 1e7, s = d / 10000 WHERE id <> 3;
SELECT * FROM n;
CREATE TABLE shares AS SELECT id, d / 7 AS part, round(d / 7, 2) AS rounded, d * 2 AS twice FROM n;
SELECT * FROM shares;
