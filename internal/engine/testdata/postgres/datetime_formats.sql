CREATE TABLE m (id int, ts timestamp, i interval);
INSERT INTO m VALUES (1, '2024-12-30 23:30:15.123456', '2 years 5 mon 3 days 30:04:05.678'), (2, '2001-05-02 00:05:09', '-13 mon -2 days -01:02:03.5'),
 (3, '1969-09-03 12:00:00.000001', '15:02:12'), (4, '0044-03-11 10:00 BC', '0'), (5, '12021-01-22 01:00', '400 days'), (6, 'infinity', NULL), (7, NULL, NULL);
SELECT id, to_char(ts, 'YYYY-MM-DD'), to_char(ts, 'YYYY-MM'), to_char(ts, 'YYYY-MM-DD HH24:MI:SS.MS'), to_char(ts, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') FROM m;
SELECT id, to_char(ts, 'Mon DD, YYYY'), to_char(ts, 'Dy, HH12:MI AM'), to_char(ts, 'FMMonth FMDD, FMYYYY'), to_char(ts, 'FMDay FMHH:FMMI:FMSS'), to_char(ts, 'mm/dd/yy') FROM m;
SELECT id, to_char(ts, 'Month|MONTH|month|Mon|MON|mon|TMMonth'), to_char(ts, 'Day|DAY|day|Dy|DY|dy|TMDay') FROM m;
SELECT id, to_char(ts, 'Y,YYY YYY YY Y CC BC bc A.D. b.c.'), to_char(ts, 'IYYY IYY IY I IW ID IDDD'), to_char(ts, 'IYYY-"W"IW') FROM m;
SELECT id, to_char(ts, 'Q WW W D DDD J RM rm FMRM|'), to_char(ts, 'YYYY "Q"Q'), to_char(ts, 'SSSS SSSSS FF1 FF2 FF3 FF4 FF5 FF6'), to_char(ts, 'am pm A.M. p.m.') FROM m;
SELECT id, to_char(ts, 'DDth DDTH FMDDth MMth YYYYth Jth HH24TH'), to_char(ts, 'TZ|tz|TZH|TZM|OF'), to_char(ts::timestamptz, 'TZ|tz|TZH|TZM|OF|FMOF') FROM m;
SELECT id, to_char(ts, '100% "YYYY" \"YYYY\" "a\"b" é\'), to_char(ts, 'Hello World'), to_char(ts, ''), to_char(ts, NULL), to_char(ts, 'FM'), to_char(ts, '--'), to_char(ts, 'FXYYYY') FROM m;
SELECT id, to_char(ts::date, 'YYYY-MM-DD HH24 TZ'), to_char(ts::date, 'YYYYMMDD')::int, to_char(ts::time, 'HH12:MI:SS PM') FROM m;
SELECT id, f, to_char(ts, f) FROM m, (VALUES ('YYYY'), ('Month DDth'), ('HH24:MI')) AS v (f);
SELECT to_char(ts, 'YYYY') AS y, count(*) FROM m GROUP BY to_char(ts, 'YYYY') ORDER BY 1;
SELECT id, to_char(i, 'HH24:MI:SS'), to_char(i, 'YYYY-MM-DD HH12 AM MS US'), to_char(i, 'FMDD "days" FMHH24 "hours"'), to_char(i, 'SSSS DDD WW W Q CC RM Y,YYY YY') FROM m;
SELECT to_char(interval '1 day', 'Day') -- fails
;
SELECT to_char(interval '1 day', 'TZ') -- fails
;
SELECT to_char(ts, $1) FROM m -- bind DD Mon YYYY
;
SELECT to_date('05 Dec 2000', 'DD Mon YYYY'), to_date('20250108', 'YYYYMMDD'), to_date('2025-1-8', 'YYYY-MM-DD'), to_date('1/8/25', 'MM/DD/YY'), to_date('2025-03', 'YYYY-MM'), to_date('2025', 'YYYY');
SELECT to_date('2025/01/08', 'YYYY-MM-DD'), to_date('  2025   JUN', 'YYYY MON'), to_date('2025-01-08 10:00', 'YYYY-MM-DD'), to_date('2025', 'YYYY-MM-DD'), to_date('', 'YYYY'), to_date('2025-00-00', 'YYYY-MM-DD');
SELECT to_date('September 3rd, 2025', 'Month DDth, YYYY'), to_date('monday 8 sep 2025', 'Day DD Mon YYYY'), to_date('2025 XII', 'YYYY RM'), to_date('44 BC', 'YYYY BC'), to_date('-44', 'YYYY');
SELECT to_date('2006-42-4', 'IYYY-IW-ID'), to_date('2025-01', 'IYYY-IW'), to_date('2024-366', 'YYYY-DDD'), to_date('2025-001', 'IYYY-IDDD'), to_date('2451187', 'J'), to_date('2025 10', 'YYYY WW'), to_date('2025 2 3', 'YYYY MM W');
SELECT to_date('69', 'YY'), to_date('70', 'YY'), to_date('5', 'Y'), to_date('519', 'YYY'), to_date('520', 'YYY'), to_date('21', 'CC'), to_date('20 05', 'CC YY'), to_date('2,025', 'Y,YYY'), to_date('2025 Q3', 'YYYY "Q"Q');
SELECT to_date('2025-02-30', 'YYYY-MM-DD') -- fails
;
SELECT to_date('2025-13-01', 'YYYY-MM-DD') -- fails
;
SELECT to_date('abcd', 'YYYY') -- fails
;
SELECT to_date('2025 Foo', 'YYYY Mon') -- fails
;
SELECT to_date('202', 'YYYYMM') -- fails
;
SELECT to_date('2025 2024', 'YYYY YYYY') -- fails
;
SELECT to_date('2025-01-01', 'IYYY-MM-DD') -- fails
;
SELECT to_date('100', 'DDD') -- fails
;
SELECT to_date('99999999999', 'YYYY') -- fails
;
SELECT to_date('2025-366', 'YYYY-DDD') -- fails
;
SELECT to_timestamp('2025-01-08 16:05:06', 'YYYY-MM-DD HH24:MI:SS'), to_timestamp('01/08/2025 12:05 am', 'MM/DD/YYYY HH:MI AM'), to_timestamp('20250108160506', 'YYYYMMDDHH24MISS');
SELECT to_timestamp('2025-01-08T16:05:06Z', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'), to_timestamp('2025 12.3', 'YYYY SS.MS'), to_timestamp('15:12:02.020.001230', 'HH24:MI:SS.MS.US'), to_timestamp('2025 3661', 'YYYY SSSS');
SELECT to_timestamp('2025-01-08 16:05 -03:30', 'YYYY-MM-DD HH24:MI TZH:TZM'), to_timestamp('2025-01-08 16:05+02', 'YYYY-MM-DD HH24:MITZH'), to_timestamp('2000 -10', 'YYYY  TZH'), to_timestamp('2025 01.23456', 'YYYY SS.FF3');
SELECT to_timestamp('2000 JUN', 'FXYYYY MON'), to_timestamp('2000/JUN', 'FXYYYY MON'), to_timestamp('2000y6m1d', 'yyyy"y"MM"m"DD"d"'), to_timestamp('2000 - JUN', 'YYYY-MON'), to_timestamp('2000JUN', 'YYYY///MON');
SELECT to_timestamp('2000    JUN', 'FXYYYY MON') -- fails
;
SELECT to_timestamp('2025-01-08 16:05', 'YYYY-MM-DD HH:MI') -- fails
;
SELECT to_timestamp('2025-01-08 24:00', 'YYYY-MM-DD HH24:MI') -- fails
;
SELECT to_timestamp('2025-01-08 PST', 'YYYY-MM-DD TZ') -- fails
;
SELECT to_timestamp('2025 +16', 'YYYY TZH') -- fails
;
SELECT id, to_timestamp(to_char(ts, 'YYYY-MM-DD HH24:MI:SS.US BC'), 'YYYY-MM-DD HH24:MI:SS.US BC'), to_date(to_char(ts, 'J'), 'J'), to_date(NULL, 'YYYY') FROM m;
SELECT to_date($1, $2), to_timestamp($1, 'DD.MM.YYYY') -- bind 08.01.2025 | DD.MM.YYYY
;
