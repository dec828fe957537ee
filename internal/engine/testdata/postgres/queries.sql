CREATE TABLE people (id int PRIMARY KEY, name text, age smallint, pay numeric(8,2), score float8, born date, seen timestamp, boss int, tags text[]);
INSERT INTO people VALUES
  (1, 'Ann', 40, 5200.50, 0.5, '1985-02-03', '2025-01-01 10:00', NULL, '{a,b}'),
  (2, 'bob', 31, 3100, 1.5, '1994-07-21', '2025-01-02 11:30:15.5', 1, '{b}'),
  (3, 'Cy', NULL, NULL, NULL, NULL, NULL, 1, NULL),
  (4, 'dee', 31, 4000.25, 2.5, '1994-01-01', '2025-02-01', 2, '{}');
CREATE TABLE pets (id bigint, name varchar(10), kind text);
INSERT INTO pets VALUES (1, 'Rex', 'dog'), (1, 'Tom', 'cat'), (4, 'Nemo', 'fish'), (9, 'Stray', NULL);
CREATE TABLE "Mixed" ("Id" int, "a b" text, low int);
INSERT INTO "Mixed" VALUES (1, 'x', 2);

-- Names.
SELECT 1, 'a', NULL, true, 1.50, 2147483648, -2147483648, 9223372036854775808, 1e3;
SELECT count(*), max(age), 1 + 1, max(age)::text, 2::int, CASE WHEN true THEN 1 END, coalesce(1, 2), (SELECT min(1)), EXISTS (SELECT), ARRAY[1] FROM people;
SELECT ID, NaMe FROM PEOPLE ORDER BY Id;
SELECT "Id", "a b", LOW FROM "Mixed";
SELECT id FROM "Mixed" -- fails
;
SELECT "NAME" FROM people -- fails
;
SELECT * FROM mixed -- fails
;
SELECT 1 AS a, 2 AS "A";
SELECT a, "A" FROM (SELECT 1 AS a, 2 AS "A") t;
SELECT * FROM (SELECT 1 AS a, 2 AS "A", 3 AS a) t;
SELECT a FROM (SELECT 1 AS a, 2 AS a) t -- fails
;
SELECT t.x, "T".x FROM (SELECT 1 x) t, (SELECT 2 x) "T";
WITH c AS (SELECT 1 AS a, 2 AS "A") SELECT "A", a FROM c;
SELECT 1 AS a, a + 1 -- fails
;
SELECT age AS years FROM people WHERE years > 1 -- fails
;
SELECT name FROM people, pets -- fails
;
SELECT people.id FROM people p -- fails
;
SELECT * FROM people, people -- fails
;
SELECT public.people.id FROM public.people ORDER BY 1;
SELECT p.*, 0 FROM people p ORDER BY 1;
SELECT * FROM people p(a, b) ORDER BY a;
SELECT * FROM (SELECT 1) t(a, b) -- fails
;
SELECT * -- fails
;
TABLE pets;

-- Order.
SELECT age FROM people ORDER BY age;
SELECT age FROM people ORDER BY age DESC;
SELECT age FROM people ORDER BY 1 DESC NULLS LAST;
SELECT age FROM people ORDER BY age USING >;
SELECT name FROM people ORDER BY name;
SELECT -id AS id FROM people ORDER BY id;
SELECT -id AS id FROM people ORDER BY id + 0;
SELECT id::text AS x FROM people ORDER BY pay / 3 DESC, id LIMIT 2 OFFSET 1;
SELECT id FROM people ORDER BY 2 -- fails
;
SELECT id FROM people ORDER BY 'a' -- fails
;
SELECT id FROM people ORDER BY id LIMIT -1 -- fails
;
SELECT id FROM people ORDER BY id LIMIT ALL OFFSET NULL;
SELECT id FROM people ORDER BY id FETCH FIRST 2 ROWS ONLY;
SELECT id FROM people ORDER BY id LIMIT 1.5;
SELECT id FROM people ORDER BY id LIMIT (SELECT count(*) / 2 FROM pets);
SELECT array_agg(age ORDER BY age DESC), string_agg(name, ',' ORDER BY pay DESC) FROM people;
SELECT id, rank() OVER (ORDER BY age DESC), row_number() OVER w, ntile(2) OVER w, lag(name) OVER w, lead(age, 1, 0) OVER w FROM people WINDOW w AS (ORDER BY pay DESC) ORDER BY id;
SELECT id, sum(age) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), count(*) OVER (PARTITION BY age), first_value(name) OVER (ORDER BY id) FROM people ORDER BY id;
SELECT id, count(*) OVER (ORDER BY seen RANGE BETWEEN '2 days' PRECEDING AND CURRENT ROW) FROM people ORDER BY id;
SELECT age, sum(pay), sum(pay) / sum(sum(pay)) OVER () FROM people GROUP BY age ORDER BY 1;
SELECT DISTINCT age FROM people ORDER BY age DESC;
SELECT DISTINCT age FROM people ORDER BY id -- fails
;
SELECT DISTINCT ON (age) age, name FROM people ORDER BY age DESC, id DESC;
SELECT DISTINCT age / 2.0 FROM people ORDER BY 1;

-- Groups.
SELECT age, count(*), count(pay), min(name), bool_and(id > 1), every(id > 0) FROM people GROUP BY age ORDER BY 1;
SELECT age / 10 AS decade, count(*) FROM people GROUP BY decade ORDER BY 1;
SELECT age / 10 AS age, count(*) FROM people GROUP BY age ORDER BY 1;
SELECT age / 10 + 1, count(*) FROM people GROUP BY age / 10 ORDER BY 1;
SELECT age / 2.0, round(age / 2.0), count(*) FROM people GROUP BY age / 2.0 HAVING age / 2.0 > 1 ORDER BY 1;
SELECT age / 2.0, count(*), grouping(age / 2.0) FROM people GROUP BY ROLLUP (age / 2.0) ORDER BY 3, 1;
SELECT age, boss, count(*), grouping(age, boss) FROM people GROUP BY CUBE (age, boss);
SELECT age, boss, count(*) FROM people GROUP BY GROUPING SETS ((age, boss), (1), ());
SELECT x, count(*) FROM (VALUES (1.0), (1.00), (2)) t(x) WHERE x > 1 GROUP BY x;
SELECT count(DISTINCT x), count(*) FILTER (WHERE x = 1) FROM (VALUES (1.0), (1.00), (2)) t(x);
SELECT count(*) FROM (SELECT DISTINCT x FROM (VALUES (1.0), (1.00), (2)) t(x)) u;
SELECT count(*) FROM (SELECT x FROM (VALUES (1.0), (1.00), (2)) t(x) GROUP BY 1) u;
SELECT 'all' AS k, count(*) FROM people GROUP BY 1;
SELECT name, count(*) FROM people -- fails
;
SELECT id FROM people WHERE count(*) > 1 -- fails
;
SELECT sum(age) AS age FROM people GROUP BY age HAVING age > 35;
SELECT coalesce(sum(pay), 0), coalesce(max(pay), 0) FROM people WHERE false;
SELECT coalesce(pay, 0), CASE WHEN id = 1 THEN 1.5 ELSE 2 END FROM people ORDER BY id;
SELECT min(name), max(name) FROM pets;

-- Joins and subqueries.
SELECT * FROM people JOIN pets USING (id);
SELECT * FROM pets LEFT JOIN people USING (id);
SELECT id, people.id, pets.id FROM people FULL JOIN pets USING (id);
SELECT id, kind FROM people RIGHT JOIN pets USING (id);
SELECT * FROM (SELECT name AS n, id FROM people) a NATURAL JOIN (SELECT kind, id FROM pets) b;
SELECT * FROM (SELECT 1 a) a NATURAL JOIN (SELECT 2 b) b;
SELECT j.kind, j.id FROM (people JOIN pets USING (id)) j;
SELECT u.id FROM people JOIN pets USING (id) AS u;
SELECT * FROM people JOIN pets USING (kind) -- fails
;
SELECT p.name, b.name FROM people p LEFT JOIN people b ON b.id = p.boss;
SELECT p.id, x.n FROM people p, LATERAL (SELECT count(*) AS n FROM pets WHERE id = p.id) x;
SELECT p.id, x.name FROM people p LEFT JOIN LATERAL (SELECT name FROM pets WHERE id = p.id ORDER BY name LIMIT 1) x ON true;
SELECT * FROM people p, (SELECT p.id) x -- fails
;
SELECT id, (SELECT count(*) FROM pets t WHERE t.id = boss) FROM people t;
SELECT id FROM people WHERE id IN (SELECT id FROM pets);
SELECT id, boss NOT IN (SELECT id FROM pets), id > ALL (SELECT boss FROM people), id = ANY (SELECT id / 1.0 FROM pets) FROM people;
SELECT id FROM people WHERE (id, 'dog') IN (SELECT id, kind FROM pets);
SELECT id FROM people WHERE name LIKE ANY (SELECT 'b%');
SELECT id FROM people WHERE NOT EXISTS (SELECT FROM pets WHERE pets.id = people.id);
SELECT (SELECT id FROM people) -- fails
;
SELECT (SELECT 1, 2) -- fails
;
SELECT ARRAY(SELECT age FROM people ORDER BY age DESC), ARRAY(SELECT id FROM people WHERE false);
SELECT id, ARRAY(SELECT name FROM pets WHERE pets.id = people.id ORDER BY kind) FROM people;

-- Set operations and WITH.
VALUES (1, 'a'), (2.5, NULL);
VALUES (2), (NULL), (1) ORDER BY 1 DESC LIMIT 2;
VALUES (1), ('x') -- fails
;
SELECT NULL UNION SELECT 1 ORDER BY 1 DESC;
SELECT '1' UNION ALL SELECT 2 UNION ALL SELECT 3.5;
SELECT age FROM people UNION SELECT id FROM pets ORDER BY age;
SELECT born FROM people UNION SELECT seen FROM people;
SELECT id FROM people EXCEPT SELECT id FROM pets;
SELECT id FROM pets INTERSECT ALL SELECT boss FROM people;
(SELECT age FROM people ORDER BY age LIMIT 1) UNION ALL (SELECT avg(age) FROM people);
SELECT id FROM people UNION SELECT name FROM people -- fails
;
SELECT 1 UNION SELECT 1, 2 -- fails
;
WITH a(x) AS (VALUES (1), (2)), b AS (SELECT x / 2 AS y FROM a) SELECT * FROM a, b;
WITH people AS (SELECT 1 AS id) SELECT * FROM people;
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i), avg(i) FROM n;
WITH RECURSIVE f(n, v) AS (SELECT 1, 1::numeric UNION ALL SELECT n + 1, v * (n + 1) FROM f WHERE n < 40) SELECT max(v) FROM f;
WITH RECURSIVE up AS (SELECT id, boss, name AS path FROM people WHERE boss IS NULL UNION SELECT p.id, p.boss, path || '/' || p.name FROM people p JOIN up ON p.boss = up.id) SELECT * FROM up;

-- Comparisons and choices.
SELECT 1 = 1.0, 1 < '2', 'a' < 'B', 1.1::real = 1.1, 1.1::real = '1.1', 1.1::real IN (1.1, 2.2), 0.1::float8 = 0.1, date '2025-01-01' = timestamp '2025-01-01';
SELECT 1 = 'a' -- fails
;
SELECT id FROM people WHERE id = name -- fails
;
SELECT id FROM people WHERE id = true -- fails
;
SELECT id FROM people WHERE id -- fails
;
SELECT id FROM people WHERE 'yes' AND seen >= '2025-01-02' AND born < 'July 1, 1994';
SELECT id FROM people WHERE born = '1994-01-01 10:00';
SELECT id FROM people WHERE pay > '4000.249' AND pay / 7 < 600;
SELECT id, age BETWEEN 30 AND '35', age NOT BETWEEN SYMMETRIC 35 AND 30, pay / 2 BETWEEN 1550 AND 2000.125 FROM people;
SELECT id, age IN (31, NULL), age NOT IN (1, 2.5), name IN ('Ann', 'x') FROM people;
SELECT id, age = ANY ('{31,NULL}'), age <> ALL (ARRAY[40]), age > ANY (ARRAY[35, 50]), 'b' = ANY (tags), 'b' <> ALL (tags), name ILIKE ANY (ARRAY['a%', 'B%']) FROM people;
SELECT 1 = ANY ('{}'), 1 <> ALL ('{}'::int[]), 1 = ANY (NULL::int[]), NULL = ANY (ARRAY[1]), 2 = ANY (ARRAY[[1], [2]]);
SELECT id FROM people WHERE id = ANY (ARRAY(SELECT id FROM pets));
SELECT id, age IS DISTINCT FROM 31, pay / 1 IS NOT DISTINCT FROM 3100, nullif(age, 31), nullif(name, 'Cy'), nullif(pay, 3100) FROM people;
SELECT greatest(1, 2.5, NULL), least('b', 'a'), greatest(age, id), least(born, seen) FROM people;
SELECT CASE age WHEN 31 THEN 'young' WHEN 40.0 THEN 'old' END, CASE WHEN id = 1 THEN age ELSE score END FROM people;
SELECT CASE WHEN true THEN 1 ELSE 'x'::text END -- fails
;
SELECT CASE WHEN age > 31 THEN 100 / (age - 31) END FROM people;
SELECT coalesce(NULL, NULL), coalesce(name, 'none'), coalesce(kind, name) FROM pets;
SELECT true IS TRUE, NULL IS UNKNOWN, 't' IS NOT FALSE, num_nulls(1, NULL), num_nonnulls(1, NULL, 'a');
SELECT 'a' COLLATE "C" < 'B';

-- Rows.
SELECT (1, 2) = (1, 2), (1, NULL) = (1, 2), (1, NULL) = (2, 2), (1, 2) < (1, 3), (2, NULL) > (1, 0), (1, 2) >= (1, 2), (1, 2) <> (1, NULL);
SELECT id FROM people WHERE (age, born) > (31, '1994-01-01');
SELECT id FROM people WHERE (id, name) IN ((1, 'Ann'), (2, 'x'));
SELECT (1, NULL) IS NULL, (1, NULL) IS NOT NULL, (NULL, NULL) IS NULL, (1, NULL) IS DISTINCT FROM (1, NULL);
SELECT ROW(1, 'a b', NULL, true, ''), ROW(1, 'a"b', 1.50, false)::text;
SELECT ROW('a'::char(3), 'b'::varchar(3), chr(11), NULL::bool, NULL)::text, concat(ROW('a'::char(2)), true);
SELECT p::text, (p).name, (p).* FROM pets p;
SELECT p.id, row_to_json(t), t IS NULL FROM people p LEFT JOIN pets t USING (id);
SELECT p.id, count(t.*) FROM people p LEFT JOIN pets t USING (id) GROUP BY 1;
SELECT count(DISTINCT (age, boss)) FROM people;

-- Functions in FROM, and sets in the select list.
SELECT generate_series(1, 3), generate_series(1, 2) * 10;
SELECT * FROM generate_series(1, 3);
SELECT g, g / 2 FROM generate_series(1, 3) g;
SELECT * FROM generate_series(10, 30, 10) WITH ORDINALITY AS t(v, n);
SELECT id, n FROM people, generate_series(1, id) n WHERE id < 3;
SELECT count(*) FROM generate_series(1, 3000000);
SELECT id, unnest(tags) FROM people;
SELECT id, t, n FROM people LEFT JOIN unnest(tags) WITH ORDINALITY u(t, n) ON true;
SELECT * FROM unnest(ARRAY[1, 2, 3], ARRAY['a']) WITH ORDINALITY;
SELECT * FROM ROWS FROM (generate_series(1, 2), upper('a'));
SELECT * FROM unnest(ARRAY[[1, 2], [3, 4]]);
SELECT * FROM abs(-1), coalesce(2, 3) c;
SELECT unnest(tags) AS tag, count(*) FROM people GROUP BY 1 ORDER BY 1;
SELECT id FROM people WHERE unnest(tags) = 'a' -- fails
;
SELECT no_such_function(1) -- fails
;
SELECT abs(1) OVER () -- fails
;
SELECT date(seen), text(id), float8(age) FROM people;
SELECT born::int FROM people -- fails
;
SELECT 1::no_such_type -- fails
;

-- Parameters.
SELECT id FROM people WHERE age = $1 AND pay > $2 AND seen < $3 AND name <> $4 -- bind 31 | 3500.5 | 2026-01-01 | x
;
SELECT $1, $2::int + 1, $3 || 'x', coalesce($4, 1) -- bind a | 2 | b | NULL
;
SELECT id FROM people WHERE id = ANY ($1) AND name = ANY ($2) ORDER BY id LIMIT $3 OFFSET $4 -- bind {1,2,3} | {Ann,bob} | 1 | 1
;
SELECT id FROM people WHERE born BETWEEN $1 AND $2 AND id IN ($3, $4) -- bind 1990-01-01 | 2000-01-01 | 2 | 3
;
SELECT age / $1, pay * $2, score + $3, seen + $4, round(pay, $5) FROM people -- bind 2 | 1.125 | 1 | 1 day | 1
;
SELECT date_trunc($1, seen), count(*) FROM people GROUP BY 1 -- bind month
;
SELECT $1::int AS k, count(*) FROM people GROUP BY k ORDER BY $1::int -- bind 7
;
SELECT id FROM people WHERE ($1::text IS NULL OR name = $1) -- bind NULL
;
SELECT id FROM people WHERE age = $1 -- bind abc
-- fails
;
SELECT * FROM generate_series($1::int, $2) -- bind 1 | 2
;
SELECT id FROM pets WHERE name = $1 AND kind LIKE $2 -- bind Rex | d%
;

SELECT id, percentile_cont($2::float8) WITHIN GROUP (ORDER BY score) FROM people WHERE id = ANY ($1::int[]) AND 'r'::"char" = 'r'::varchar GROUP BY 1 -- bind {1,2} | 0.5
;

-- Changes.
INSERT INTO people (id, age, pay, born) VALUES (5, 30.5, 1.005, 'Jan 8 1999'), (6, '7', DEFAULT, timestamp '2025-01-01 10:00') RETURNING *;
INSERT INTO people VALUES (7, 8) RETURNING id, name, id / 2;
INSERT INTO people (id, age) VALUES (8, 'x'::text) -- fails
;
INSERT INTO people (id, age) VALUES (8, 40000) -- fails
;
INSERT INTO people (id, pay) VALUES (8, 1000000) -- fails
;
INSERT INTO people (id, nope) VALUES (8, 1) -- fails
;
INSERT INTO people (id) VALUES (8, 1) -- fails
;
INSERT INTO pets VALUES (1, 'far too long a name') -- fails
;
INSERT INTO people (id, pay, born, tags) SELECT max(id) + 1, avg(age), '2000-01-01', '{x}' FROM people RETURNING id, pay, born, tags;
INSERT INTO people (id, name, pay, tags) VALUES ($1, $2, $3, $4) RETURNING pay, tags -- bind 9 | Flo | 1.239 | {"a b",NULL}
;
INSERT INTO people AS p (id, age) VALUES (1, 3) ON CONFLICT (id) DO UPDATE SET age = p.age / excluded.age WHERE p.age > 1 RETURNING p.age;
INSERT INTO people (id) VALUES (1) ON CONFLICT DO NOTHING;
UPDATE people SET pay = pay / 3, (age, name) = (age / 2, id) WHERE id < 3 RETURNING pay, age, name;
UPDATE people p SET (name, score) = (SELECT kind, 1 FROM pets WHERE pets.id = p.id) WHERE id = 4 RETURNING name, score;
UPDATE people SET boss = pets.id FROM pets WHERE pets.name = 'Stray' AND people.id = $1 -- bind 3
;
DELETE FROM people USING pets WHERE people.id = pets.id AND kind = 'fish' RETURNING people.id;
MERGE INTO people p USING (VALUES (1, 7), (20, 9)) v(id, n) ON p.id = v.id WHEN MATCHED THEN UPDATE SET age = n / 2 WHEN NOT MATCHED THEN INSERT (id, age) VALUES (id, n / 2);
WITH gone AS (DELETE FROM people WHERE id = 7 RETURNING id) SELECT id / 2 FROM gone;
SELECT * FROM people ORDER BY id;
CREATE TABLE totals AS SELECT age, avg(pay), sum(id), count(*) / 2 AS half, 'x' AS label FROM people GROUP BY 1;
SELECT * FROM totals;
CREATE VIEW ratios AS SELECT id, id / 2 AS half, pay / 7 AS daily FROM people;
SELECT half / 2, daily * 7 FROM ratios ORDER BY daily DESC, id;
