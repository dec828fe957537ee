SELECT date '1999-01-08', 'January 8, 1999'::date, '1/8/1999'::date, '01/02/03'::date, '1999-Jan-08'::date, 'Jan-08-1999'::date, '08-Jan-1999'::date;
SELECT '08-Jan-99'::date, 'Jan-08-99'::date, '19990108'::date, '990108'::date, '1999.008'::date, 'J2451187'::date, 'January 8, 99 BC'::date;
SELECT '8 Sept 2025'::date, 'Monday, 8 September 2025'::date, '2025/9/8'::date, '2025.09.08'::date, '  2025-9-8  '::date, '9.8.2025'::date;
SELECT '2025-01-08 23:59:59.9999999'::date, '2025-01-08T10:00:00Z'::date, '2025-01-08 +02'::date, '2025-01-08 -08'::date;
SELECT 'epoch'::date, 'infinity'::date, '-infinity'::date, ' Infinity '::date, '4714-11-24 BC'::date, '5874897-12-31'::date, '0001-01-01'::date;
SELECT '2025-02-29'::date -- fails
;
SELECT '13/01/2025'::date -- fails
;
SELECT '0000-01-01'::date -- fails
;
SELECT '5874898-01-01'::date -- fails
;
SELECT '4714-11-23 BC'::date -- fails
;
SELECT 'soon'::date -- fails
;
SELECT ''::date -- fails
;
SELECT '2025-01'::date -- fails
;
SELECT '2025'::date -- fails
;
SELECT 'today'::date = current_date, 'tomorrow'::date - current_date, 'yesterday'::date - current_date, 'now'::date = current_date;
SELECT 'today'::timestamp = current_date, 'tomorrow 10:00'::timestamp - current_date::timestamp;
SELECT time '04:05:06.789', '04:05'::time, '040506'::time, '0405'::time, '04:05 AM'::time, '04:05 PM'::time, '12:00 am'::time, '12:30pm'::time;
SELECT '24:00:00'::time, '23:59:60'::time, 'allballs'::time, 'T10:00'::time, '04:05:06.789-8'::time, '2003-04-12 04:05:06'::time, '10:20.5'::time;
SELECT '00:00:00.0000005'::time, '00:00:00.0000015'::time, '23:59:59.9999999'::time;
SELECT '24:00:01'::time -- fails
;
SELECT '10:60'::time -- fails
;
SELECT '13:00 pm'::time -- fails
;
SELECT '10'::time -- fails
;
SELECT '2025-01-01'::time -- fails
;
SELECT timetz '04:05:06-08:00', '04:05-0800'::timetz, '040506-08'::timetz, '04:05:06 PST'::timetz, '04:05:06'::timetz, '04:05:06+07:30:15'::timetz;
SELECT '2003-04-12 04:05:06 America/New_York'::timetz, '2003-01-12 04:05:06 America/New_York'::timetz;
SELECT '04:05:06 America/New_York'::timetz -- fails
;
SELECT '04:05:06+16'::timetz -- fails
;
SELECT timestamp '2025-01-08 04:05:06', '2025-01-08T04:05:06.123456'::timestamp, '2025-01-08'::timestamp, '20250108T040506'::timestamp, '20250108 0405'::timestamp;
SELECT '2025-01-08 04:05:06+05'::timestamp, '2025-01-08T04:05:06Z'::timestamp, '2025-01-08 04:05:06 America/New_York'::timestamp;
SELECT 'Wed Jan 08 04:05:06 2025'::timestamp, 'January 8 04:05:06 2025 PST'::timestamp, '1/8/2025 4:05 PM'::timestamp, '2025-01-08 24:00'::timestamp;
SELECT '0044-03-15 12:00 BC'::timestamp, '12025-01-01 00:00:00'::timestamp, 'epoch'::timestamp, 'infinity'::timestamp, '-infinity'::timestamp;
SELECT '2025-12-31 23:59:59.9999999'::timestamp, '2016-12-31 23:59:60'::timestamp, '2025-01-08 04:05:06.123456789'::timestamp;
SELECT '2025-01-08 25:00'::timestamp -- fails
;
SELECT '2025-01-08 10:00 sharp'::timestamp -- fails
;
SELECT '1700000000'::timestamp -- fails
;
SELECT '300000-01-01'::timestamp -- fails
;
SELECT timestamptz '2025-01-08T04:05:06Z', '2025-01-08T04:05:06.5+05:30'::timestamptz, '2025-01-08 04:05:06 -0800'::timestamptz, '2025-01-08 04:05+3'::timestamptz;
SELECT '2025-07-08 04:05 America/New_York'::timestamptz, '2025-07-08 04:05 europe/paris'::timestamptz, '2025-07-08 04:05 EST'::timestamptz, '2025-07-08 04:05 CEST'::timestamptz;
SELECT 'Wed, 08 Jan 2025 04:05:06 GMT'::timestamptz, '2025-01-08 04:05 UTC+3'::timestamptz, '2025-01-08 04:05 Japan'::timestamptz, '2025-07-08 04:05 EST5EDT'::timestamptz;
SELECT '2025-01-08 04:05 America/Port-au-Prince'::timestamptz, '2025-01-08 04:05 US/Pacific'::timestamptz, '2025-01-08 04:05 Etc/GMT+5'::timestamptz, '2025-01-08 04:05 MSK'::timestamptz;
SELECT '2025-03-09 02:30 America/New_York'::timestamptz, '2025-11-02 01:30 America/New_York'::timestamptz, '0044-03-15 12:00+02 BC'::timestamptz, '1800-01-01 America/New_York'::timestamptz;
SELECT '2025-01-08 04:05 Mars/Olympus'::timestamptz -- fails
;
SELECT '2025-01-08 04:05 +25'::timestamptz -- fails
;
SELECT interval '1 year 2 months 3 days 4 hours 5 minutes 6 seconds', '1 y 2 mon 3 d 4 h 5 m 6 s'::interval, '1d2h3m4s'::interval, '@ 1 day 2 hours ago'::interval;
SELECT '1-2'::interval, '-1-2'::interval, '3 4:05:06'::interval, '-3 4:05:06'::interval, '+1-2 -3 +4:05:06.7'::interval, '100:00'::interval, '-00:00:01.5'::interval, '90'::interval;
SELECT '1.5 years'::interval, '1.75 months'::interval, '1.5 weeks'::interval, '-1.5 days'::interval, '.5 hours'::interval, '1.5 ms'::interval, '1.5 us'::interval;
SELECT '1 millennium 2 centuries 3 decades'::interval, '2 weeks 1 day'::interval, '1 day -1 hour'::interval, '-1 mon +2 days -03:00'::interval, '0'::interval, '- 5 min'::interval;
SELECT 'P1Y2M3DT4H5M6S'::interval, 'P0001-02-03T04:05:06'::interval, 'PT1.5S'::interval, 'P2W'::interval, 'P-1Y-2M3DT-4H'::interval, 'P00010203T040506'::interval, 'P0.5M'::interval;
SELECT '178956970 years 7 months'::interval, '2147483647 days'::interval, '2562047788:00:54.775807'::interval, '-2147483648 days'::interval;
SELECT '1 fortnight'::interval -- fails
;
SELECT '1 day 2 days'::interval -- fails
;
SELECT '1 quarter'::interval -- fails
;
SELECT '2147483648 days'::interval -- fails
;
SELECT '178956971 years'::interval -- fails
;
SELECT ''::interval -- fails
;
SELECT INTERVAL '1' YEAR, INTERVAL '14' MONTH, INTERVAL '3' DAY, INTERVAL '36' HOUR, INTERVAL '-90' MINUTE, INTERVAL '1.5' SECOND;
SELECT INTERVAL '1-2' YEAR TO MONTH, INTERVAL '1 2' DAY TO HOUR, INTERVAL '1 2:03:04' DAY TO MINUTE, INTERVAL '1:30' MINUTE TO SECOND, INTERVAL '1:30' HOUR TO MINUTE;
SELECT INTERVAL '1.5' DAY, INTERVAL '1 year 11 months' YEAR, INTERVAL '1.23456' SECOND(2), INTERVAL(0) '1 day 1.5 s', INTERVAL '1 2:03:04.56' DAY TO SECOND(1);
SELECT '2025-01-08 04:05:06.5'::timestamp(0), '1999-01-08 04:05:06.5'::timestamp(0), '2025-01-08 04:05:06.12345'::timestamptz(3), '04:05:06.55'::time(1), '04:05:06.55+02'::timetz(1);
CREATE TABLE written (id int, d text, t text, i text);
INSERT INTO written VALUES (1, 'Jan 8 2025', '4:05 pm', '1.5 days'), (2, '2025-07-01T10:00:00.75+02', '10:00:00.75+02', 'PT36H'), (3, NULL, NULL, NULL), (4, '0044-03-15 BC', '24:00', '-1-2 3');
SELECT id, d::date, d::timestamp, d::timestamptz, t::time, t::timetz, i::interval FROM written;
SELECT id, d::timestamp(0), d::timestamptz(1), t::time(0), t::timetz(1), i::interval::interval day, i::interval::interval hour FROM written;
SELECT id, d::date::text, d::timestamp::text, d::timestamptz::text, t::time::text, t::timetz::text, i::interval::text FROM written;
SELECT id, 'on ' || d::date, concat(d::timestamptz, '/', i::interval), d::timestamp::varchar(10) FROM written;
SELECT i::date FROM written -- fails
;
SELECT id, d::timestamptz::date, d::timestamptz::time, d::timestamptz::timetz, d::timestamptz::timestamp, d::timestamp::time, d::date::timestamptz FROM written;
SELECT id, t::time::interval, i::interval::time, t::time::timetz, t::timetz::time, date(d::timestamp), date(d) FROM written;
SELECT 'infinity'::timestamp::date, '-infinity'::date::timestamptz, 'infinity'::timestamp::time, 'infinity'::timestamptz::timetz, '-1 hour'::interval::time;
CREATE TABLE rounded (a timestamp(0), b time(1), c interval day, d timestamptz(2), e interval second(1));
INSERT INTO rounded VALUES ('2025-01-08 04:05:06.7', '04:05:06.77', '3 days 4 hours', '2025-01-08 04:05:06.777+01', '1.26 s');
SELECT * FROM rounded;
SELECT $1::date, $2::timestamp, $3::timestamptz, $4::interval, $5::time -- bind 1/8/2025 | 2025-01-08T04:05:06Z | 2025-01-08 04:05:06 PST | 1 day ago | 4:05 pm
;
SELECT $1::date, $2::interval -- bind NULL | NULL
;
SELECT $1::date -- fails -- bind 2025-02-30
;
