CREATE TEMPORARY TABLE all_rides AS
SELECT i AS id, at AS pickup_at, 'city ' || i % 3 AS city, at::date AS day, to_char(at, 'HH24') AS hour
FROM generate_series(0, 179) i, LATERAL (SELECT timestamp '2025-06-01 08:00' + i * interval '1 minute' AS at) t;
COPY (SELECT * FROM all_rides WHERE id < 120) TO '/data/rides' (FORMAT parquet, PARTITION_BY (day, hour));
\! mkdir -p '/data/next-hour/day=2025-06-01/hour=08' '/data/next-hour/day=2025-06-01/hour=10'
COPY (SELECT id + 1000 AS id, pickup_at, city FROM all_rides WHERE id < 10) TO '/data/next-hour/day=2025-06-01/hour=08/late.parquet';
COPY (SELECT id, pickup_at, city, id % 5 AS stars FROM all_rides WHERE id >= 120) TO '/data/next-hour/day=2025-06-01/hour=10/rides.parquet';
