CREATE TABLE a (id int, g text, s smallint, i int, b bigint, d numeric(10,2), x numeric, r real, f float8, span interval);
INSERT INTO a VALUES (1, 'p', 1, 10, 9223372036854775807, 10.25, 1.5, 1.5, 0.1, '1 hour'), (2, 'p', 2, 20, 9223372036854775807, 0.10, 2.250, 2.5, 0.7, '2 days'),
  (3, 'p', 2, 20, -5, -3.33, -1.5, 2.5, 4, '1 month'), (4, 'q', 7, 2147483647, 1, 99999999.99, 1e25, 0.25, 8, '10 minutes'),
  (5, 'q', 4, 2147483647, 2, 5.00, 0.0001, 8, 8, '30 seconds'), (6, 'q', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (7, 'r', 3, 3, 3, 3, 3, 3, 3, '0'), (8, 's', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT sum(s), sum(i), sum(b), sum(d), sum(x), sum(r), sum(f) FROM a;
SELECT avg(s), avg(i), avg(b), avg(d), avg(x), avg(r), avg(f) FROM a;
SELECT g, sum(s), sum(b), sum(d), sum(x), avg(i), avg(d), avg(x) FROM a GROUP BY g;
SELECT g, sum(x), avg(x), stddev(x) FROM a GROUP BY ROLLUP (g);
SELECT sum(i), sum(d), sum(x), avg(i), avg(x), avg(f), stddev(i), var_pop(x) FROM a WHERE false;
SELECT sum(DISTINCT i), avg(DISTINCT s), sum(DISTINCT x), avg(DISTINCT x), var_pop(DISTINCT x), stddev(DISTINCT i) FROM a;
SELECT sum(d) FILTER (WHERE g = 'p'), avg(i) FILTER (WHERE id > 3), sum(x) FILTER (WHERE x < 2), avg(x) FILTER (WHERE false), sum(x ORDER BY id) FROM a;
SELECT sum(d / s), avg(d / s), sum(d * s), sum(d + x), sum(d * 1.1), sum(1), sum(1.5), avg(2), sum(NULL::numeric) FROM a;
SELECT sum(i) / count(*), sum(b) / count(*), sum(d) / count(d), sum(s)::float8 / count(*), 100.0 * count(i) / count(*), sum(d) * 2, sum(d) - sum(x) FROM a;
SELECT g, round(avg(d), 2), round(avg(i)), avg(d)::numeric(12,1), avg(s)::int, avg(d)::float8, round(avg(f)::numeric, 3), round(sum(d) / sum(s), 1) FROM a GROUP BY g;
SELECT g FROM a GROUP BY g HAVING avg(s) > 2.5 ORDER BY avg(d) DESC;
SELECT id FROM a WHERE d > (SELECT avg(d) FROM a WHERE g = 'p');
SELECT avg(total), max(mean), min(mean) FROM (SELECT sum(d) AS total, avg(d) AS mean FROM a GROUP BY g) t;
SELECT id, sum(i) OVER (ORDER BY id), avg(d) OVER (ORDER BY id ROWS 1 PRECEDING), sum(x) OVER (PARTITION BY g), avg(x) OVER (ORDER BY id), sum(r) OVER () FROM a;
SELECT id, sum(d / 3) OVER w, stddev(s) OVER w, var_pop(d) OVER w FROM a WINDOW w AS (ORDER BY id);
SELECT g, round(100 * sum(d) / sum(sum(d)) OVER (), 4), sum(avg(s)) OVER (ORDER BY g) FROM a GROUP BY g;
SELECT sum(v), avg(v), stddev(v) FROM (VALUES (1::numeric), ('NaN')) t(v);
SELECT sum(v), avg(v), var_pop(v) FROM (VALUES (1::numeric), ('Infinity')) t(v);
SELECT v, sum(v) OVER (ORDER BY v) FROM (VALUES (1::numeric), ('Infinity'), ('-Infinity')) t(v);
SELECT variance(s), var_samp(i), var_pop(b), stddev(d), stddev_samp(x), stddev_pop(s) FROM a;
SELECT g, variance(s), var_pop(s), stddev(d), stddev_pop(d), stddev(i) FROM a GROUP BY g;
-- about
SELECT g, variance(f), var_pop(r), stddev(f), stddev_pop(f) FROM a GROUP BY g;
-- about
SELECT corr(f, s), covar_pop(f, s), covar_samp(f, s), regr_slope(f, s), regr_intercept(f, s), regr_r2(f, s) FROM a;
-- about
SELECT g, regr_count(f, s), regr_avgx(f, s), regr_avgy(f, s), regr_sxx(f, s), regr_syy(f, s), regr_sxy(f, s) FROM a GROUP BY g;
-- about
SELECT g, corr(f, s), corr(s, f), regr_slope(s, f), regr_intercept(s, f), regr_r2(f, s), regr_r2(s, f), covar_samp(f, s), covar_pop(f, s) FROM a GROUP BY g;
SELECT g, bit_and(s), bit_or(i), bit_xor(b) FROM a GROUP BY g;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY i), percentile_cont(0.3) WITHIN GROUP (ORDER BY f), percentile_cont(0.9) WITHIN GROUP (ORDER BY d) FROM a;
SELECT g, percentile_cont(0.3) WITHIN GROUP (ORDER BY f), percentile_cont(0.25) WITHIN GROUP (ORDER BY s DESC) FROM a GROUP BY g;
SELECT percentile_cont(0) WITHIN GROUP (ORDER BY f), percentile_cont(1) WITHIN GROUP (ORDER BY f), percentile_cont(NULL::float8) WITHIN GROUP (ORDER BY f) FROM a;
SELECT g, percentile_cont(ARRAY[0.25, 0.5, NULL, 1]) WITHIN GROUP (ORDER BY f) FROM a GROUP BY g;
SELECT g, percentile_cont(0.4) WITHIN GROUP (ORDER BY span), percentile_cont(ARRAY[0, 0.75]) WITHIN GROUP (ORDER BY span DESC) FROM a GROUP BY g;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY f) FILTER (WHERE g = 'p'), percentile_disc(0.5) WITHIN GROUP (ORDER BY f) FILTER (WHERE g = 'q') FROM a;
SELECT g, percentile_disc(0.5) WITHIN GROUP (ORDER BY d), percentile_disc(0.5) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.9) WITHIN GROUP (ORDER BY x) FROM a GROUP BY g;
SELECT percentile_disc(0) WITHIN GROUP (ORDER BY g), percentile_disc(1) WITHIN GROUP (ORDER BY span), percentile_disc(NULL::float8) WITHIN GROUP (ORDER BY i) FROM a;
SELECT g, percentile_disc(ARRAY[0, 0.5, NULL, 1]) WITHIN GROUP (ORDER BY s) FROM a GROUP BY g;
SELECT percentile_disc(0.07) WITHIN GROUP (ORDER BY v), percentile_disc(0.9) WITHIN GROUP (ORDER BY v), percentile_disc(0.29) WITHIN GROUP (ORDER BY v),
  percentile_disc(0.55) WITHIN GROUP (ORDER BY v), percentile_cont(0.95) WITHIN GROUP (ORDER BY v) FROM generate_series(1, 100) v;
SELECT p, percentile_cont(p) WITHIN GROUP (ORDER BY f), percentile_disc(p) WITHIN GROUP (ORDER BY f) FROM a, (VALUES (0.1::float8), (0.6)) t(p) GROUP BY p;
-- bind 0.75
SELECT percentile_cont($1::float8) WITHIN GROUP (ORDER BY f), percentile_disc($1) WITHIN GROUP (ORDER BY i) FROM a;
-- fails
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY f) FROM a;
-- fails
SELECT percentile_disc(ARRAY[-0.1]) WITHIN GROUP (ORDER BY f) FROM a;
-- fails
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY g) FROM a;
SELECT mode() WITHIN GROUP (ORDER BY i), mode() WITHIN GROUP (ORDER BY i DESC), mode() WITHIN GROUP (ORDER BY g), mode() WITHIN GROUP (ORDER BY x) FROM a;
SELECT g, mode() WITHIN GROUP (ORDER BY s), mode() WITHIN GROUP (ORDER BY d DESC) FROM a GROUP BY g;
-- fails
SELECT sum(g) FROM a;
