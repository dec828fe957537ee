DROP DATASET trips;
\! mkdir -p '/data/logs/2025-06'
COPY (SELECT '2025-06-01 08:00' AS ts, 501 AS zip) TO '/data/logs/2025-06/a.arrow' (FORMAT arrow);
