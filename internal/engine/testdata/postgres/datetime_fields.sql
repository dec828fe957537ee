CREATE TABLE m (id int, d date, ts timestamp, tz timestamptz, t time, z timetz, i interval);
INSERT INTO m VALUES
 (1, '2024-12-30', '2024-12-30 23:30:15.123456', '2024-12-30 23:30:15.5+00', '23:30:15.123456', '23:30:01.5+02', '27 years 5 mon 3 days 30:04:05.678'),
 (2, '2000-01-01', '2000-01-01 00:00', '2000-01-01 00:00-08', '00:00', '00:00-03:30', '-13 mon -2 days -01:02:03.5'),
 (3, '1969-12-28', '1969-12-28 12:00:00.000001', '1969-12-28 12:00:59.9+00', '12:00', '12:00+05:30', '1234 years'),
 (4, '0044-03-15 BC', '0044-03-15 10:00:01.25 BC', '0001-12-31 10:00+00 BC', '24:00', '10:00+00', '0'),
 (5, '12021-01-01', '1001-01-01', '2901-01-01', NULL, NULL, NULL),
 (6, NULL, NULL, NULL, NULL, NULL, NULL);
CREATE TABLE units (unit text);
INSERT INTO units VALUES ('microseconds'), ('milliseconds'), ('second'), ('minute'), ('hour'), ('day'), ('month'), ('quarter'), ('year'), ('decade'), ('century'), ('millennium');
SELECT id, extract(year FROM ts), extract(quarter FROM ts), extract(month FROM ts), extract(week FROM ts), extract(day FROM ts) FROM m;
SELECT id, extract(hour FROM ts), extract(minute FROM ts), extract(second FROM ts), extract(milliseconds FROM ts), extract(microseconds FROM ts) FROM m;
SELECT id, extract(dow FROM ts), extract(isodow FROM ts), extract(doy FROM ts), extract(isoyear FROM ts), extract(epoch FROM ts), extract(julian FROM ts) FROM m;
SELECT id, extract(decade FROM ts), extract(century FROM ts), extract(millennium FROM ts), extract('YEARS' FROM ts), extract(mon FROM ts) FROM m;
SELECT id, extract(year FROM tz), extract(week FROM tz), extract(hour FROM tz), extract(second FROM tz), extract(epoch FROM tz), extract(timezone FROM tz), extract(century FROM tz) FROM m;
SELECT id, extract(year FROM d), extract(month FROM d), extract(dow FROM d), extract(epoch FROM d), extract(julian FROM d), extract(isoyear FROM d), extract(decade FROM d) FROM m;
SELECT id, extract(hour FROM t), extract(minute FROM t), extract(second FROM t), extract(milliseconds FROM t), extract(epoch FROM t) FROM m;
SELECT id, extract(hour FROM z), extract(second FROM z), extract(epoch FROM z), extract(timezone FROM z), extract(timezone_hour FROM z), extract(timezone_minute FROM z) FROM m;
SELECT id, extract(year FROM i), extract(month FROM i), extract(day FROM i), extract(hour FROM i), extract(minute FROM i), extract(second FROM i) FROM m;
SELECT id, extract(epoch FROM i), extract(quarter FROM i), extract(decade FROM i), extract(century FROM i), extract(millennium FROM i), extract(microseconds FROM i) FROM m;
SELECT id, date_part('year', ts), date_part('month', ts), date_part('dow', ts), date_part('second', ts), date_part('epoch', ts), date_part('julian', ts), date_part('milliseconds', ts) FROM m;
SELECT id, date_part('year', d), date_part('hour', d), date_part('epoch', d), date_part('epoch', tz), date_part('week', tz), date_part('epoch', t), date_part('timezone', z) FROM m;
SELECT id, date_part('epoch', i), date_part('day', i), date_part('second', i), date_part('year', i) FROM m;
SELECT id, unit, date_part(unit, ts), date_part(unit, tz), date_part(unit, i), pg_catalog.extract(unit, ts), pg_catalog.extract(unit, i) FROM m, units;
SELECT id, extract(month FROM ts) / 3, extract(epoch FROM ts) / 3600, extract(epoch FROM ts)::bigint, extract(year FROM d)::int, extract(year FROM d) * 100 + extract(month FROM d) FROM m;
SELECT id, floor(extract(epoch FROM ts) / 86400) * 86400, to_timestamp(floor(extract(epoch FROM tz) / 300) * 300), extract(epoch FROM ts - d) / 60, extract(year FROM age(ts, '1960-01-01')) FROM m;
SELECT sum(extract(year FROM d)), avg(extract(month FROM d)), sum(extract(epoch FROM i)), max(extract(second FROM ts)), extract(dow FROM min(d)) || '' FROM m;
SELECT extract(epoch FROM timestamp 'infinity'), extract(year FROM date '-infinity'), extract(month FROM timestamp 'infinity'), date_part('year', timestamptz '-infinity'), date_part('day', date 'infinity');
SELECT date_part('epoch', x), date_part('year', x), extract(month FROM x), extract(hour FROM x) FROM (VALUES (timestamp 'infinity'), ('-infinity')) AS v (x);
SELECT extract(epoch FROM x) FROM (VALUES (timestamp 'infinity')) AS v (x) -- refused
;
SELECT extract(hour FROM d) FROM m -- fails
;
SELECT extract(fortnight FROM ts) FROM m -- fails
;
SELECT extract(timezone FROM ts) FROM m -- fails
;
SELECT extract(day FROM t) FROM m -- fails
;
SELECT extract(dow FROM i) FROM m -- fails
;
SELECT date_part('week', i) FROM m -- fails
;
SELECT extract(year FROM '2025-01-01') -- fails
;
SELECT id, date_trunc('year', ts), date_trunc('quarter', ts), date_trunc('month', ts), date_trunc('week', ts), date_trunc('day', ts) FROM m;
SELECT id, date_trunc('hour', ts), date_trunc('minute', ts), date_trunc('second', ts), date_trunc('milliseconds', ts), date_trunc('microseconds', ts) FROM m;
SELECT id, date_trunc('decade', ts), date_trunc('century', ts), date_trunc('millennium', ts), date_trunc('DAYS', ts), date_trunc('mon', ts) FROM m;
SELECT id, date_trunc('year', tz), date_trunc('week', tz), date_trunc('hour', tz), date_trunc('century', tz), date_trunc('month', d), date_trunc('week', d)::date FROM m;
SELECT id, unit, date_trunc(unit, ts), date_trunc(unit, tz), date_trunc(unit, i), date_trunc(unit, tz, 'Asia/Kolkata') FROM m, units;
SELECT date_trunc('day', timestamptz '2001-02-16 20:38:40+00', 'Australia/Sydney'), date_trunc('hour', interval '2 days 3 hours 40 minutes'), date_trunc('hour', time '10:20'), date_trunc('day', timestamp 'infinity');
SELECT date_trunc('fortnight', ts) FROM m -- fails
;
SELECT date_trunc('dow', ts) FROM m -- fails
;
SELECT date_trunc('week', i) FROM m -- fails
;
SELECT date_trunc('day', tz, 'Nowhere') FROM m -- fails
;
SELECT date_trunc('day', '2025-01-01') -- fails
;
SELECT date_trunc($1, ts), date_part($1, ts), count(*) FROM m GROUP BY 1, 2 -- bind month
;
SELECT id, date_bin('15 minutes', ts, '2001-01-01'), date_bin('15 minutes', ts, timestamp '2001-01-01 00:02:30'), date_bin('7 days', ts, date '2030-01-07') FROM m;
SELECT id, date_bin('1 day 1 hour', tz, '2001-01-01 00:00+02'), date_bin('0.25 s', ts, 'epoch'), date_bin(id * interval '1 hour', ts, d::timestamp), date_bin('2 days', d, date '2000-01-02') FROM m;
SELECT date_bin('1 hour', timestamp 'infinity', '2001-01-01'), date_bin('1 hour', timestamptz '-infinity', '2001-01-01'), date_bin('1 hour', timestamp '2000-01-01 05:00', '2001-01-01');
SELECT date_bin('1 month', ts, '2001-01-01') FROM m -- fails
;
SELECT date_bin('0', ts, '2001-01-01') FROM m -- fails
;
SELECT date_bin('-1 hour', ts, '2001-01-01') FROM m -- fails
;
SELECT date_bin('1 hour', ts, 'infinity') FROM m -- fails
;
SELECT date_bin($1, ts, $2) FROM m -- bind 5 min | 2020-01-01
;
SELECT date_part('epoch', timestamptz '2023-03-31 05:19:24.651013+00'), date_part('epoch', timetz '05:02:01.201517+5');
