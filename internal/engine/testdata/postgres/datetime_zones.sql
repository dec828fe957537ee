CREATE TABLE m (id int, tz timestamptz, ts timestamp);
INSERT INTO m VALUES (1, '2025-03-09 06:30+00', '2025-03-09 01:30'), (2, '2025-03-09 07:30+00', '2025-03-09 02:30'), (3, '2025-11-02 05:30+00', '2025-11-02 01:30'),
 (4, '2025-11-02 06:30+00', '2025-11-02 02:30'), (5, '2025-11-01 05:30+00', '2025-10-05 02:15'), (6, '2025-03-08 07:30+00', '2025-04-06 01:45'),
 (7, '1850-06-01 12:00:30+00', '1850-06-01 12:00'), (8, '2018-11-04 12:00+00', '2018-11-04 00:30'), (9, '2025-04-05 14:45+00', '2100-07-01'), (10, NULL, NULL);
SELECT id, tz AT TIME ZONE 'America/New_York', ts AT TIME ZONE 'America/New_York', tz AT TIME ZONE 'australia/lord_howe', ts AT TIME ZONE 'Australia/Lord_Howe' FROM m;
SELECT id, tz AT TIME ZONE 'UTC', ts AT TIME ZONE 'utc', tz AT TIME ZONE 'EST', ts AT TIME ZONE 'PDT', tz AT TIME ZONE 'CET', ts AT TIME ZONE 'Etc/GMT-3' FROM m;
SELECT id, tz AT TIME ZONE 'UTC+3', ts AT TIME ZONE '+05:30', tz AT TIME ZONE '-8', tz AT TIME ZONE INTERVAL '-08:00', ts AT TIME ZONE INTERVAL '05:30' FROM m;
SELECT id, ts AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo', timezone('Europe/Paris', tz), (tz AT TIME ZONE 'Asia/Kolkata')::date, ts::date AT TIME ZONE 'Asia/Tokyo' FROM m;
SELECT id, tz AT TIME ZONE 'CET-1CEST,M3.5.0,M10.5.0/3', ts AT TIME ZONE 'AAA5BBB' FROM m WHERE id <> 7;
SELECT id, name, tz AT TIME ZONE name, ts AT TIME ZONE name FROM m, (VALUES ('Europe/London'), ('JST'), ('GMT-2'), (NULL)) AS v (name);
SELECT timetz '10:00+02' AT TIME ZONE 'UTC', timetz '23:00-05' AT TIME ZONE 'JST', timetz '10:00+00' AT TIME ZONE INTERVAL '-03:30', time '10:00' AT TIME ZONE 'EST';
SELECT timestamptz 'infinity' AT TIME ZONE 'Asia/Tokyo', timestamp '-infinity' AT TIME ZONE 'EST', '2025-01-01 00:00' AT TIME ZONE 'Asia/Tokyo';
SELECT tz AT TIME ZONE 'Mars/Olympus' FROM m -- fails
;
SELECT tz AT TIME ZONE '../UTC' FROM m -- fails
;
SELECT tz AT TIME ZONE INTERVAL '1 day' FROM m -- fails
;
SELECT id, tz AT TIME ZONE $1 FROM m -- bind America/Los_Angeles
;
SET TimeZone = 'America/New_York';
SELECT id, tz, tz::text, tz::timestamp, tz::date, tz::time, tz::timetz, ts::timestamptz, ts::text::timestamptz, ts::date::timestamptz, ts < tz FROM m;
SELECT id, tz + interval '1 day', tz - interval '1 day', tz + interval '24 hours', tz + interval '1 month 1 day', tz - timestamptz '2025-01-01', age(tz, '2025-01-01') FROM m;
SELECT id, date_trunc('minute', tz), date_trunc('hour', tz), date_trunc('day', tz), date_trunc('week', tz), date_trunc('year', tz), date_bin('1 day', tz, '2025-01-01') FROM m;
SELECT id, extract(hour FROM tz), extract(second FROM tz), extract(dow FROM tz), extract(epoch FROM tz), date_part('epoch', tz), extract(timezone FROM tz), extract(timezone_minute FROM tz) FROM m;
SELECT id, to_char(tz, 'YYYY-MM-DD HH24:MI:SS'), to_char(tz, 'HH24:MI TZ OF TZH:TZM'), to_timestamp(ts::text, 'YYYY-MM-DD HH24:MI'), tz AT TIME ZONE 'UTC', ts AT TIME ZONE 'EST' FROM m;
SELECT '2025-11-02 01:30'::timestamptz, '2025-03-09 02:30'::timestamptz, make_timestamptz(2025, 10, 5, 2, 15, 0), to_timestamp(0), 'today'::date = current_date, current_date = now()::date;
SELECT generate_series(timestamptz '2025-11-01 01:30', '2025-11-04', '1 day'), generate_series(timestamptz '2025-03-09 00:00', '2025-03-09 04:00', '1 hour');
SET TimeZone = 'Australia/Lord_Howe';
SELECT id, tz, tz::text, tz::timestamp, tz::date, tz::time, tz::timetz, ts::timestamptz, ts::text::timestamptz, ts::date::timestamptz, ts < tz FROM m;
SELECT id, tz + interval '1 day', tz - interval '1 day', tz + interval '24 hours', tz + interval '1 month 1 day', tz - timestamptz '2025-01-01', age(tz, '2025-01-01') FROM m;
SELECT id, date_trunc('minute', tz), date_trunc('hour', tz), date_trunc('day', tz), date_trunc('week', tz), date_trunc('year', tz), date_bin('1 day', tz, '2025-01-01') FROM m;
SELECT id, extract(hour FROM tz), extract(second FROM tz), extract(dow FROM tz), extract(epoch FROM tz), date_part('epoch', tz), extract(timezone FROM tz), extract(timezone_minute FROM tz) FROM m;
SELECT id, to_char(tz, 'YYYY-MM-DD HH24:MI:SS'), to_char(tz, 'HH24:MI TZ OF TZH:TZM'), to_timestamp(ts::text, 'YYYY-MM-DD HH24:MI'), tz AT TIME ZONE 'UTC', ts AT TIME ZONE 'EST' FROM m;
SELECT '2025-11-02 01:30'::timestamptz, '2025-03-09 02:30'::timestamptz, make_timestamptz(2025, 10, 5, 2, 15, 0), to_timestamp(0), 'today'::date = current_date, current_date = now()::date;
SELECT generate_series(timestamptz '2025-11-01 01:30', '2025-11-04', '1 day'), generate_series(timestamptz '2025-03-09 00:00', '2025-03-09 04:00', '1 hour');
SET TimeZone = 'America/Sao_Paulo';
SELECT id, tz, tz::text, tz::timestamp, tz::date, tz::time, tz::timetz, ts::timestamptz, ts::text::timestamptz, ts::date::timestamptz, ts < tz FROM m;
SELECT id, tz + interval '1 day', tz - interval '1 day', tz + interval '24 hours', tz + interval '1 month 1 day', tz - timestamptz '2025-01-01', age(tz, '2025-01-01') FROM m;
SELECT id, date_trunc('minute', tz), date_trunc('hour', tz), date_trunc('day', tz), date_trunc('week', tz), date_trunc('year', tz), date_bin('1 day', tz, '2025-01-01') FROM m;
SELECT id, extract(hour FROM tz), extract(second FROM tz), extract(dow FROM tz), extract(epoch FROM tz), date_part('epoch', tz), extract(timezone FROM tz), extract(timezone_minute FROM tz) FROM m;
SELECT id, to_char(tz, 'YYYY-MM-DD HH24:MI:SS'), to_char(tz, 'HH24:MI TZ OF TZH:TZM'), to_timestamp(ts::text, 'YYYY-MM-DD HH24:MI'), tz AT TIME ZONE 'UTC', ts AT TIME ZONE 'EST' FROM m;
SELECT '2025-11-02 01:30'::timestamptz, '2025-03-09 02:30'::timestamptz, make_timestamptz(2025, 10, 5, 2, 15, 0), to_timestamp(0), 'today'::date = current_date, current_date = now()::date;
SELECT generate_series(timestamptz '2025-11-01 01:30', '2025-11-04', '1 day'), generate_series(timestamptz '2025-03-09 00:00', '2025-03-09 04:00', '1 hour');
SET TimeZone = 5.5;
SELECT id, tz, tz::text, tz::timestamp, tz::date, tz::time, tz::timetz, ts::timestamptz, ts::text::timestamptz, ts::date::timestamptz, ts < tz FROM m;
SELECT id, tz + interval '1 day', tz - interval '1 day', tz + interval '24 hours', tz + interval '1 month 1 day', tz - timestamptz '2025-01-01', age(tz, '2025-01-01') FROM m;
SELECT id, date_trunc('minute', tz), date_trunc('hour', tz), date_trunc('day', tz), date_trunc('week', tz), date_trunc('year', tz), date_bin('1 day', tz, '2025-01-01') FROM m;
SELECT id, extract(hour FROM tz), extract(second FROM tz), extract(dow FROM tz), extract(epoch FROM tz), date_part('epoch', tz), extract(timezone FROM tz), extract(timezone_minute FROM tz) FROM m;
SELECT id, to_char(tz, 'YYYY-MM-DD HH24:MI:SS'), to_char(tz, 'HH24:MI TZ OF TZH:TZM'), to_timestamp(ts::text, 'YYYY-MM-DD HH24:MI'), tz AT TIME ZONE 'UTC', ts AT TIME ZONE 'EST' FROM m;
SELECT '2025-11-02 01:30'::timestamptz, '2025-03-09 02:30'::timestamptz, make_timestamptz(2025, 10, 5, 2, 15, 0), to_timestamp(0), 'today'::date = current_date, current_date = now()::date;
SELECT generate_series(timestamptz '2025-11-01 01:30', '2025-11-04', '1 day'), generate_series(timestamptz '2025-03-09 00:00', '2025-03-09 04:00', '1 hour');
