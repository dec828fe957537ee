CREATE TABLE m (id int, d numeric(10,3), x numeric, f float8, t timestamp);
INSERT INTO m VALUES (1, 2.5, 2.5, 2.5, '2024-03-05 23:59:59.999999'), (2, -2.555, -0.125, -3.5, '1969-12-31 12:00'), (3, 9999999.999, 1234.5678, 0.5, '2024-01-01'),
  (4, NULL, NULL, NULL, NULL), (5, 0, 0.00, 0, '1970-01-01');
SELECT round(2.5), round(-2.5), round(2.5::float8), round(3.5::float8), round(-0.5::float8), round(5), round(2.345, 2), round(2.5, 4), round(1250, -2), round(5, 2);
SELECT trunc(2.9), trunc(-2.9), trunc(2.987, 2), trunc(1299, -2), trunc(2.9::float8), floor(-2.1), ceil(-2.9), ceiling(2.1), floor(5), ceil(-0.5::float8);
SELECT id, round(d), round(d, 2), round(d, 5), round(d, -1), round(d, id), trunc(d), trunc(d, 1), trunc(d, -2), floor(d), ceil(d) FROM m;
SELECT id, round(x), round(x, 2), round(x, 6), round(x, -2), round(x, id), trunc(x, 1), floor(x), ceil(x) FROM m;
SELECT id, round(f), trunc(f), floor(f), ceil(f), sign(f), sign(d), sign(x), sign(id) FROM m;
SELECT id, round(d / 7, 2), trunc(d / 7, 3), floor(d / 0.3), ceil(d / 2), round(d / id), round(100.0 * id / 7, 1), round(x / 7, 20) FROM m;
SELECT id, floor(extract(epoch FROM t) / 86400) * 86400, floor(extract(epoch FROM t) / 3600)::int, extract(month FROM t) / 3, ceil(extract(month FROM t) / 3) FROM m;
SELECT floor(0.99999999999999999999999 / 1), floor(99999999999999999999999 / 100000000000000000000000.0), round(1.5, NULL), round(NULL::numeric, 1);
SELECT round('NaN'::numeric, 2), floor('inf'::numeric), sign('NaN'::numeric), sign('-inf'::numeric), round(1.5, 50), round(1e40, -41);
SELECT sqrt(2), sqrt(2.0), sqrt(16::numeric), sqrt(1e-10), sqrt(1e30), sqrt(0.0), cbrt(27), cbrt(-8.0);
SELECT exp(1), exp(1.0), exp(0.0), exp(-10.5), exp(100.0), exp('-inf'::numeric), exp('-inf'::float8), exp(709.78::float8), exp(-745::float8);
SELECT ln(2), ln(2.0), ln(1.0), ln(1.0001), ln(1e100), ln(0.5), log(100), log(100.0), log10(2.0), log(2, 64), log(2.0, 10), log10(1000::float8);
SELECT power(2, 10), power(2.0, 10), power(2, 0.5), power(1.05, 30), power(9, -0.5), power(1.000001, 1000000), power(-8, 3.0), pow(0.5, 17), power(10.0, -20);
SELECT power('NaN'::numeric, 0), power(1, 'NaN'::numeric), power('-inf'::numeric, 3), power(0.5, 'inf'::numeric), power(-1, 'inf'::numeric), power('inf'::numeric, -1), power(0.0, 2.5);
SELECT power('NaN'::float8, 0), power(1, 'NaN'::float8), power('-inf'::float8, 3), power(0.5::float8, 'inf'), power(0::float8, 2), power(-2::float8, -3), power(NULL::float8, 2);
SELECT id, sqrt(abs(d)), sqrt(abs(x)), sqrt(abs(f)), exp(f), ln(abs(x) + 1), log(abs(f) + 1), x ^ 2, f ^ 2, id ^ 2, 2 ^ x FROM m WHERE id <> 3;
SELECT div(7.5, 2), div(-7, 2), mod(7.5, 2), mod(7::int8, -2), gcd(12, 18), gcd(0, 0), gcd(-4::int8, 6), lcm(4, 6), lcm(0, 5), lcm(-4, 6), gcd(1.5, 0.25), lcm(1.5, 0.4);
SELECT id, div(d, 2), mod(d, 2), gcd(id, 4), lcm(id, 4), gcd(x, 0.5) FROM m;
SELECT factorial(0), factorial(5), factorial(25), factorial(40), scale(1.230), scale(5), scale('NaN'::numeric), min_scale(1.230), trim_scale(1.230), trim_scale(100.00);
SELECT id, scale(d), scale(x), min_scale(d), trim_scale(d), trim_scale(x), factorial(id) FROM m;
SELECT pi(), degrees(pi()), degrees(0.5), radians(180), radians(33), sin(1), cos(1), tan(1), cot(1), asin(1), acos(0.5), atan(1), atan2(1, -1), cot(0);
SELECT sinh(1), cosh(1), tanh(1), asinh(1), acosh(2), atanh(0.5), atanh(1), sin('NaN'), asin('NaN'), acosh('NaN');
SELECT a, sind(a), cosd(a), tand(a), cotd(a) FROM generate_series(-360, 720, 15) a;
SELECT a, asind(a), acosd(a), atand(a), atan2d(a, 0.5) FROM (VALUES (-1), (-0.7), (-0.5), (0), (0.3), (0.5), (0.9), (1), (NULL)) t(a);
SELECT width_bucket(5.35, 0.024, 10.06, 5), width_bucket(-1, 0, 10, 5), width_bucket(10, 0, 10, 5), width_bucket(3, 10, 0, 5), width_bucket('inf'::numeric, 0, 1, 3);
SELECT id, width_bucket(d, 0, 10, 4), width_bucket(x, 10, -10, 8), width_bucket(f, -3.5, 2.5, 6), width_bucket(f, 2.5, -3.5, 6) FROM m;
SELECT id, width_bucket(id, ARRAY[2, 4]), width_bucket(x, ARRAY[0, 2.5, 100]), width_bucket(t, ARRAY['2000-01-01'::timestamp]) FROM m;
SELECT random() BETWEEN 0 AND 1, floor(random() * 1)::int, round(random()::numeric * 0, 1), sqrt(random()) < 2;
SELECT setseed(0.5);
SELECT * FROM generate_series(1, 3);
SELECT generate_series(5, 1, -2);
SELECT * FROM generate_series(3000000000, 3000000002) g;
SELECT * FROM generate_series(3, 1);
SELECT * FROM generate_series(1, NULL);
SELECT * FROM generate_series(0, 1, 0.25);
SELECT * FROM generate_series(1.5, 4);
SELECT * FROM generate_series(1.0, 0, -0.33);
SELECT * FROM generate_series(2147483646, 2147483647);
SELECT id, g FROM m, generate_series(1, id, 2) g;
SELECT sum(g), count(*) FROM generate_series(1, 100000, 3) g;
-- bind 1 | 10 | 4
SELECT * FROM generate_series($1::int, $2, $3);
-- fails
SELECT * FROM generate_series(1, 3, 0);
-- fails
SELECT * FROM generate_series(1.0, 3, 0);
-- fails
SELECT * FROM generate_series(1.0, 'inf');
-- fails
SELECT sqrt(-1);
-- fails
SELECT sqrt(x) FROM m;
-- fails
SELECT sqrt(f) FROM m;
-- fails
SELECT ln(0);
-- fails
SELECT ln(-1.0);
-- fails
SELECT log(f) FROM m;
-- fails
SELECT log(1, 5);
-- fails
SELECT power(0, -1);
-- fails
SELECT power(-8, 0.5);
-- fails
SELECT power(-8::float8, 0.5);
-- fails
SELECT power(10, 400);
-- fails
SELECT power(10, -400);
-- fails
SELECT power(10.0, 1000000);
-- fails
SELECT exp(710);
-- fails
SELECT exp(-746);
-- fails
SELECT exp(10000.0);
-- fails
SELECT asin(2);
-- fails
SELECT acosh(0);
-- fails
SELECT sin('inf');
-- fails
SELECT sind('inf');
-- fails
SELECT acosd(1.1);
-- fails
SELECT factorial(-1);
-- fails
SELECT factorial(100000);
-- fails
SELECT lcm(2147483647, 2);
-- fails
SELECT gcd((-2147483648)::int, 0);
-- fails
SELECT div(1, 0);
-- fails
SELECT width_bucket(1, 0, 10, 0);
-- fails
SELECT width_bucket(1.0, 5, 5, 2);
-- fails
SELECT setseed(2);
SELECT to_char(1234567.891, '9,999,999.99'), to_char(1234.5, 'FM999,999.00'), to_char(-12.5, '999.99'), to_char(0.5, '9.99'), to_char(0.5, 'FM0.00'), to_char(12, '0000');
SELECT to_char(-5, '9MI'), to_char(5, 'S9'), to_char(-5, '9PR'), to_char(5, 'PL9'), to_char(-5, 'SG9'), to_char(485, 'L999'), to_char(485, '"Total: "999'), to_char(12.3, '$99D99');
SELECT to_char(1994, 'RN'), to_char(1994, 'FMrn'), to_char(22, '99th'), to_char(111, 'FM999TH'), to_char(12.45, '99V9'), to_char(0.0004859, '9.99EEEE'), to_char(12345, '99');
SELECT id, to_char(d, 'FM9G999G990D00'), to_char(x, '9999.9'), to_char(f, 'S0.0'), to_char(id, 'FM00'), to_char(id::int8, '9.0'), to_char(f::real, '9.99%') FROM m;
SELECT to_char(1, ''), to_char(NULL::int, '9'), to_char(1, NULL), to_char('NaN'::numeric, '999'), to_char(1::int2, '9');
SELECT to_number('12,454.8-', '99G999D9S'), to_number('$1,234.50', 'L9,999.99'), to_number('<5>', '9PR'), to_number('42nd', '99th'), to_number('1234', '99V99'), to_number('1', '');
-- bind 1234.567 | FM9,999.99
SELECT to_char($1::numeric, $2);
-- fails
SELECT to_char(1, '9.9.9');
-- fails
SELECT to_number('abc', '999');
