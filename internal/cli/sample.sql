-- Made-up bike rides over one year, in twelve cities, Hive-partitioned by city.
-- Every value follows from the row's number, so each run makes the same data.
WITH cities (city_number, city, city_lat, city_lon) AS (
  VALUES (0, 'Paris', 48.857, 2.352), (1, 'London', 51.507, -0.128), (2, 'Berlin', 52.520, 13.405),
         (3, 'Madrid', 40.417, -3.704), (4, 'Rome', 41.903, 12.496), (5, 'Vienna', 48.208, 16.374),
         (6, 'Warsaw', 52.230, 21.012), (7, 'Lisbon', 38.722, -9.139), (8, 'Oslo', 59.914, 10.752),
         (9, 'Athens', 37.984, 23.728), (10, 'Dublin', 53.350, -6.260), (11, 'Prague', 50.076, 14.438)
), draws AS (
  SELECT i,
         hash(8 * i + 1) / 2 ** 64 AS season, hash(8 * i + 2) / 2 ** 64 AS day,
         hash(8 * i + 3) / 2 ** 64 AS popularity, hash(8 * i + 4) / 2 ** 64 AS kind,
         hash(8 * i + 5) / 2 ** 64 AS radius, hash(8 * i + 6) / 2 ** 64 AS angle,
         round(1 + 4 * sqrt(-ln((1 + hash(8 * i + 7) % 1000000) / 1e6)) ** 1.5, 1) AS km
  FROM range(getvariable('rides')) AS numbers (i)
)
SELECT i AS ride_id,
       TIMESTAMP '2025-01-01' + to_seconds(floor((0.6 * season + 0.4 * day) * 365 * 86400)::BIGINT) AS started_at,
       round(city_lat + 0.08 * radius * sin(2 * pi() * angle), 5) AS lat,
       round(city_lon + 0.12 * radius * cos(2 * pi() * angle), 5) AS lon,
       CASE WHEN kind < 0.6 THEN 'classic' WHEN kind < 0.93 THEN 'electric' ELSE 'cargo' END AS bike,
       km,
       (1 + km * CASE WHEN kind < 0.6 THEN 0.25 ELSE 0.45 END)::DECIMAL(8, 2) AS fare,
       CASE WHEN i % 3 > 0 THEN (5 - floor(4 * radius ** 3))::SMALLINT END AS rating,
       city
FROM draws JOIN cities ON city_number = floor(12 * popularity ** 2)
