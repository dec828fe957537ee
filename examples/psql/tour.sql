-- A tour of Weft. Run `weft demo` for the sample, then `weft serve` in the same folder.
\set ON_ERROR_STOP on

-- A dataset is a table as soon as it is registered.
CREATE OR REPLACE DATASET tour FROM 'weft-demo/rides';
SELECT count(*) AS rides, sum(fare) AS fares FROM tour;

-- Two partitionings, time and place, make two layouts.
STRUCTURE DATASET tour PARTITION BY started_at, (lat, lon) SUMMARIZE BY bike;
SELECT layout, sum(row_count) AS rides FROM dataset_cells('tour') GROUP BY layout ORDER BY layout;

-- Plain SQL is answered from summaries, with no scan.
SELECT date_trunc('quarter', started_at) AS quarter, count(*), sum(fare) FROM tour WHERE bike = 'cargo' GROUP BY 1 ORDER BY 1;
SELECT cells_scanned FROM weft_last_query;

-- EXPLAIN says why a query scans, and gives a statement that would spare it that.
EXPLAIN SELECT city, sum(fare) FROM tour GROUP BY city \g |grep -e Note -e Try

-- Statistics of a selection. Only the cells on its boundary are scanned.
SELECT column_name, row_count, null_count, min, max
FROM dataset_summary('tour', predicate => 'started_at >= ''2025-06-01'' AND lat > 50');
SELECT cells_scanned < cells_total AS pruned FROM weft_last_query;

-- Table functions are tables: filter, sort and join them.
SELECT bike, row_count, fare_sum, fare_max
FROM dataset_rollup('tour', group_by => 'bike', measures => 'fare', predicate => 'city = ''Oslo''')
ORDER BY fare_sum DESC;

SELECT value AS city, row_count, bar FROM dataset_frequencies('tour', 'city', top => 5);

-- An estimate never scans, and its bounds always hold.
SELECT (SELECT count(*) FROM tour WHERE lon < 0) BETWEEN min_rows AND max_rows AS bounds_hold
FROM dataset_estimate('tour', predicate => 'lon < 0');

-- The source files stay as they are.
DROP DATASET tour;
