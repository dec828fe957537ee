CREATE TABLE m (id int, d date, ts timestamp, tz timestamptz, t time, z timetz, i interval, n int, f float8);
INSERT INTO m VALUES
 (1, '2024-01-31', '2024-01-31 23:30:00.5', '2024-01-31 23:30:00.5+00', '23:30:00.5', '23:30+02', '1 mon 1 day 01:00', 3, 1.5),
 (2, '2024-02-29', '2024-02-29 00:00', '2024-02-29 00:00-08', '00:00', '00:00-08', '-1 year 25:00:00.25', -400, -0.3),
 (3, '1969-12-31', '1969-12-31 12:00:00.000001', '1969-12-31 12:00+00', '12:00', '12:00+05:30', '45 days -00:00:01', 1, 7),
 (4, '0044-03-15 BC', '0044-03-15 10:00 BC', '0044-03-15 10:00+00 BC', '24:00', '10:00+00', '0', 30, 0.001),
 (5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT id, d + n, n + d, d - n, d - date '2000-01-01', d + 1::int2 FROM m;
SELECT id, d + i, i + d, d - i, d + t, t + d, d + z, z + d FROM m;
SELECT id, ts + i, i + ts, ts - i, ts - timestamp '2000-01-01 06:00', timestamp '2000-01-01 06:00' - ts FROM m;
SELECT id, tz + i, i + tz, tz - i, tz - timestamptz '2000-01-01 06:00+00', tz - ts, ts - d, d - tz FROM m;
SELECT id, t + i, i + t, t - i, t - time '06:00', z + i, i + z, z - i FROM m;
SELECT id, i + i, i - interval '1 day 1 s', -i, i * f, f * i, i / f, i * n, i / n, i * 1.5 FROM m;
SELECT id, n * interval '1 day', interval '1 hour' * n, (n || ' days')::interval, d + n * interval '1 month' FROM m;
SELECT interval '1 month' / 3, interval '1 month' / 7, interval '1 day' * 0.1, interval '1 year' * 0.55, 900 * interval '1 second', -interval '1 day -1 hour';
SELECT date '2025-01-31' + interval '1 month', date '2024-02-29' + interval '1 year', timestamp '2025-03-31' - interval '1 month 1 day';
SELECT date '2025-01-08' - '2025-01-01', timestamp '2025-01-08' + '1 day', timestamp '2025-01-08' - '2025-01-01', interval '1 day' + '1 hour', time '10:00' - '09:00';
SELECT date '2025-01-08' + '1' -- fails
;
SELECT i / 0 FROM m -- fails
;
SELECT interval '1 year' * 1e10 -- fails
;
SELECT interval '1 day' * 'NaN'::float8 -- fails
;
SELECT interval '2147483647 days' + interval '1 day' -- fails
;
SELECT timestamp '2025-01-01' + interval '1000000 years' -- fails
;
SELECT timestamptz '2025-01-01' + interval '1000000 years' -- fails
;
SELECT date '2025-01-01' + 2147483647 -- fails
;
SELECT date 'infinity' + 1, date '-infinity' - 1, timestamp 'infinity' + interval '1 day', timestamptz '-infinity' - interval '1 month', date 'infinity' + interval '1 h', date 'infinity' + time '10:00';
SELECT date 'infinity' - d FROM m -- fails
;
SELECT timestamp 'infinity' - ts FROM m -- fails
;
SELECT timestamptz 'infinity' - tz FROM m -- fails
;
SELECT id, isfinite(d), isfinite(ts), isfinite(tz), isfinite(i), isfinite(date 'infinity'), isfinite(timestamp '-infinity') FROM m;
SELECT id, d < ts, d = tz, ts = tz, i > interval '30 days', i = interval '0 s', t < '12:00', z < '12:00+00' FROM m;
SELECT interval '1 month' = interval '30 days', interval '1 day' = interval '24 hours', interval '1 year' > interval '364 days', interval '1 mon -1 day' < interval '29 days 1 hour';
SELECT i FROM m ORDER BY i;
SELECT z FROM m ORDER BY z;
SELECT count(DISTINCT x) FROM (VALUES (interval '1 day'), ('24 hours'), ('1 month'), ('30 days'), ('1 mon -29 days')) AS v (x);
SELECT sum(i), avg(i), min(i), max(i), min(d), max(ts), min(tz), max(t), max(z) FROM m;
SELECT sum(i), avg(i) FROM m WHERE id > 4;
SELECT sum(DISTINCT i), avg(DISTINCT i), sum(i) FILTER (WHERE id < 3), avg(i) FILTER (WHERE id > 9) FROM m, generate_series(1, 2);
SELECT id, sum(i) OVER (ORDER BY id), avg(i) OVER (ORDER BY id ROWS 1 PRECEDING) FROM m;
SELECT avg(ts - d), sum(ts - d), sum(t), avg(t) FROM m;
SELECT id, ts - lag(ts) OVER (ORDER BY id), count(*) OVER (ORDER BY ts RANGE interval '30 days' PRECEDING) FROM m;
SELECT id, age(ts, timestamp '2001-03-31 12:00'), age(timestamp '2001-03-31 12:00', ts), age(tz, timestamptz '2024-03-01'), age(d, date '1990-05-17') FROM m;
SELECT age(timestamp '2001-04-10', timestamp '1957-06-13'), age(current_date::timestamp), age(current_date), age(timestamp '2025-03-01', timestamp '2025-01-31');
SELECT id, justify_hours(i), justify_days(i), justify_interval(i) FROM m;
SELECT justify_days('35 days'), justify_hours('27 hours'), justify_interval('1 mon -1 hour'), justify_hours('1 day -1 hour'), justify_days('-1 mon 35 days');
SELECT (date '2001-02-16', date '2001-12-21') OVERLAPS (date '2001-10-30', date '2002-10-30'), (date '2001-02-16', interval '100 days') OVERLAPS (date '2001-10-30', date '2002-10-30');
SELECT (date '2001-10-29', date '2001-10-30') OVERLAPS (date '2001-10-30', date '2001-10-31'), (date '2001-10-30', date '2001-10-30') OVERLAPS (date '2001-10-30', date '2001-10-31');
SELECT a, b, c, d, (a, b) OVERLAPS (c, d) FROM (VALUES (time '01:00'), ('02:00'), ('03:00'), (NULL)) AS w (a), (VALUES (time '01:00'), ('03:00'), (NULL)) AS x (b),
 (VALUES (time '01:00'), ('02:00'), (NULL)) AS y (c), (VALUES (time '02:00'), ('04:00'), (NULL)) AS z (d);
SELECT id, (ts, i) OVERLAPS (timestamp '2024-02-01', interval '1 day'), (tz, tz) OVERLAPS (timestamptz '2024-01-01', interval '1 year'), (z, timetz '20:00+00') OVERLAPS (timetz '09:00+00', timetz '10:00+00') FROM m;
SELECT make_date(2013, 7, 15), make_date(-44, 3, 15), make_time(8, 15, 23.5), make_time(24, 0, 0), make_timestamp(2013, 7, 15, 8, 15, 23.5), make_timestamp(-44, 3, 15, 0, 0, 0);
SELECT make_timestamptz(2013, 7, 15, 8, 15, 23.5), make_timestamptz(2013, 7, 15, 8, 15, 23.5, 'America/New_York'), make_timestamptz(2013, 7, 15, 8, 15, 0, '+05:30'), make_timestamptz(2013, 7, 15, 8, 15, 0, 'PST');
SELECT make_interval(), make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(days => 10), make_interval(secs => -1.5, years => 1);
SELECT id, make_date(2000 + id, id, 28), make_time(id, id, abs(f)), make_interval(days => n, secs => f) FROM m;
SELECT make_date(2025, 2, 29) -- fails
;
SELECT make_date(0, 1, 1) -- fails
;
SELECT make_time(10, 60, 0) -- fails
;
SELECT make_timestamptz(2013, 7, 15, 8, 15, 0, 'Nowhere') -- fails
;
SELECT to_timestamp(1284352323), to_timestamp(1284352323.123456), to_timestamp(-1.5), to_timestamp('infinity'), to_timestamp(-1e11), to_timestamp(1700000000123 / 1000.0);
SELECT id, to_timestamp(n), to_timestamp(f) FROM m;
SELECT to_timestamp('NaN') -- fails
;
SELECT to_timestamp(1e20) -- fails
;
SELECT * FROM generate_series(timestamp '2025-01-31', '2025-05-31', '1 month') ORDER BY 1;
SELECT * FROM generate_series(date '2025-01-01', date '2025-01-04', interval '1 day') AS days ORDER BY 1;
SELECT day::date FROM generate_series('2025-01-04'::timestamptz, '2025-01-01', '-36 hours') AS s (day);
SELECT generate_series(timestamp '2025-01-01', timestamp '2025-04-01', interval '1 month -1 day');
SELECT count(*) FROM generate_series(timestamp '2025-01-01', timestamp '2024-01-01', interval '1 day');
SELECT count(*) FROM generate_series(timestamp '2025-01-01', NULL, interval '1 day');
SELECT count(*), max(s) FROM generate_series(timestamp '2025-01-01', timestamp '2025-01-20', interval '1 second') AS s;
SELECT id, s FROM m, generate_series(ts, ts + interval '100 days', i) AS s WHERE id IN (1, 3, 5);
SELECT * FROM generate_series(timestamp '2025-01-01', timestamp '2025-02-01', interval '0') -- fails
;
SELECT now() = current_timestamp, now() = transaction_timestamp(), current_date = now()::date, localtimestamp = now()::timestamp, localtime = now()::time, current_time = now()::timetz;
SELECT statement_timestamp() >= now(), statement_timestamp() = statement_timestamp(), clock_timestamp() >= statement_timestamp(), timeofday() LIKE '___ ___ __ __:__:__.______ ____ UTC';
SELECT current_timestamp(0) = now()::timestamptz(0), localtimestamp(2) = now()::timestamp(2), localtime(1) = now()::time(1), current_time(0) = now()::timetz(0);
SELECT now(), current_date, current_time, current_timestamp(3), localtime, localtimestamp, clock_timestamp(), statement_timestamp(), timeofday() WHERE false;
BEGIN;
CREATE TABLE began AS SELECT now() AS at;
SELECT at = now(), 'now'::timestamptz = now(), statement_timestamp() > now() FROM began;
COMMIT;
CREATE TABLE stamped (id int, at timestamptz DEFAULT now(), day date DEFAULT current_date, due timestamp DEFAULT localtimestamp + interval '1 day');
INSERT INTO stamped (id) VALUES (1);
INSERT INTO stamped (id) VALUES (2);
SELECT count(DISTINCT at), count(day), count(DISTINCT due) FROM stamped;
SELECT id FROM m WHERE ts > $1::timestamp - $2::interval AND d < $3 -- bind 2024-02-01 | 1 day | 2024-02-15
;
SELECT id, ts + $1, i * $2, d + $3::int FROM m -- bind 1 week | 2.5 | 7
;
