-- Rides in another shape than those of trips.sql, for the same queries and peers. They arrive in no order of time. Three days have 30%
-- of them, and one town over half. Riders have long names, and there are two more columns of long text: one repeats, and one does not.
CREATE OR REPLACE TEMP MACRO unit(i, salt) AS (hash(i * 64 + salt) % 1000000007 + 0.5) / 1000000007;
CREATE OR REPLACE TEMP MACRO bell(i, salt) AS sqrt(-2 * ln(unit(i, salt))) * cos(2 * pi() * unit(i, salt + 1));

COPY (
  WITH draw AS (
    SELECT i,
           TIMESTAMP '2025-01-01' + to_microseconds(floor(365 * 86400e6 * CASE WHEN unit(i, 21) < 0.3 THEN 0.58 + unit(i, 22) / 120 ELSE sqrt(unit(i, 22)) END)::BIGINT) AS pickup_at,
           floor(200 * pow(unit(i, 1), 9))::BIGINT AS town,
           round(exp(1 + 0.8 * bell(i, 2)), 2) AS distance_km
    FROM range(getvariable('n')) t(i)
  )
  SELECT (i * 2654435761 % 1099511627689)::BIGINT AS trip_id,
         pickup_at,
         pickup_at + to_seconds((120 + distance_km * 150)::BIGINT) AS dropoff_at,
         round(26 + 22 * ((0.5 + town * 0.7548776662::DOUBLE) % 1) + 0.15 * bell(i, 4), 5) AS lat,
         round(-123 + 52 * ((0.5 + town * 0.5698402910::DOUBLE) % 1) + 0.15 * bell(i, 6), 5) AS lon,
         'town-' || lpad(town::VARCHAR, 3, '0') AS town,
         'fleet-' || lpad(floor(40 * pow(unit(i, 8), 6))::BIGINT::VARCHAR, 2, '0') AS fleet,
         floor(50000 * pow(unit(i, 9), 8))::INTEGER AS driver_id,
         'rider.' || md5(floor(4000000 * pow(unit(i, 10), 4))::VARCHAR) || '@mail.example' AS rider,
         ['card', 'cash', 'wallet', 'voucher', 'invoice'][1 + floor(5 * pow(unit(i, 11), 3))::INTEGER] AS payment,
         (1 + floor(6 * pow(unit(i, 12), 4)))::SMALLINT AS passengers,
         distance_km,
         (3 + 1.9 * distance_km)::DECIMAL(10, 2) AS fare,
         CASE WHEN unit(i, 13) > 0.3 THEN (0.5 * distance_km * unit(i, 14))::DECIMAL(10, 2) END AS tip,
         CASE WHEN unit(i, 15) > 0.93 THEN 6.55 ELSE 0 END::DECIMAL(10, 2) AS tolls,
         round(1 + 2 * pow(unit(i, 16), 9), 1)::FLOAT AS surge,
         CASE WHEN unit(i, 17) > 0.4 THEN (5 - floor(5 * pow(unit(i, 18), 4)))::TINYINT END AS rating,
         unit(i, 19) > 0.85 AS pooled,
         (30 + 600 * pow(unit(i, 20), 2))::INTEGER AS wait_s,
         'Rides/' || floor(3000 * pow(unit(i, 23), 8))::INTEGER || ' (compatible; a phone of some make and year; with maps, payments and notifications) Engine/537.36' AS agent,
         CASE WHEN unit(i, 24) > 0.5 THEN array_to_string(list_transform(range(floor(3 + 90 * pow(unit(i, 25), 3))::INTEGER),
           lambda w: left(md5(floor(5000 * pow(unit(i * 128 + w, 26), 4))::VARCHAR), 3 + w % 5)), ' ') END AS note,
         i * 12 // getvariable('n') AS batch
  FROM draw
) TO 'trips' (FORMAT parquet, COMPRESSION zstd, PARTITION_BY (batch));
