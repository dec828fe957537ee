\l
\dn
\du
\dt
\dv
\di
\d
\d readings
\d+ readings
\d kinds
\d+ remarks
\d+ totals
\df
\df pg_catalog.initcap

SET TimeZone = 'UTC';
SELECT * FROM kinds ORDER BY id \gx

\set sensor s3
SELECT count(*), sum(level) FROM readings WHERE sensor = :'sensor' AND ts < '2025-01-02' AND level > 20.5;
PREPARE filtered AS SELECT count(*), sum(level) FROM readings WHERE sensor = $1 AND ts < $2 AND level > $3;
EXECUTE filtered (:'sensor', '2025-01-02', 20.5);
SELECT * FROM totals \gdesc

\copy readings TO 'readings.csv' CSV HEADER
CREATE TEMP TABLE copied (LIKE readings);
\copy copied FROM 'readings.csv' CSV HEADER
SELECT count(*), sum(id), sum(level), max(ts) FROM copied;

\set FETCH_COUNT 20000
SELECT id, level FROM readings \g (format=unaligned tuples_only) |awk -F'|' '{ ids += $1; levels += $2 } END { printf "%d %.0f %.2f\n", NR, ids, levels }'
