CREATE TABLE a (id int, n int[], s text[], d numeric[], i int, w text);
INSERT INTO a VALUES (1, '{1,2,3}', '{a,"b c",NULL}', '{1.0,2.50}', 2, 'a'), (2, '{}', '{}', '{}', 0, ''), (3, NULL, NULL, NULL, NULL, NULL), (4, '{5,NULL,5}', '{"","NULL","x\"y"}', '{NULL,1.00}', -1, 'x"y');

-- Reading and writing
SELECT * FROM a;
SELECT '{1,2,3}'::int[], '{}'::int[], ' { 1 , NULL , null } '::int8[], NULL::text[];
SELECT '{a b,"c,d","e\"f","g\\h", i\ ,"NULL",\NULL,""}'::text[];
SELECT '{{1,2},{3,4}}'::int[], '{{{a}},{{b}}}'::text[];
SELECT '[1:2]={7,8}'::int[], '[1:1][2]={{7,8}}'::int[];
SELECT '{t,false,NULL}'::bool[], '{1.50,2,1e3,NaN}'::numeric[], '{1.5,-Infinity,1e20}'::float8[];
SELECT '{2024-01-31,infinity}'::date[], '{"2024-01-31 10:00:00.5"}'::timestamp[], '{"2024-01-31 10:00+02"}'::timestamptz[], '{"1 day","2 hours"}'::interval[];
SELECT '{"\\x00ff"}'::bytea[], '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'::uuid[], '{"{\"b\":1,\"a\":2}",null,"null"}'::jsonb[];
SELECT '{abcdef,x}'::varchar(3)[], '{1.256,3}'::numeric(5,2)[];
-- refused
SELECT '[0:1]={7,8}'::int[];
-- fails
SELECT '{1,2'::int[];
-- fails
SELECT '1,2'::int[];
-- fails
SELECT '{1,,2}'::int[];
-- fails
SELECT '{1,2,}'::int[];
-- fails
SELECT '{1} x'::int[];
-- fails
SELECT '{"a"b}'::text[];
-- fails
SELECT '{{1},{2,3}}'::int[];
-- fails
SELECT '{{},{}}'::int[];
-- fails
SELECT '{1,{2}}'::int[];
-- fails
SELECT '{{1},2}'::int[];
-- fails
SELECT '[1:3]={1,2}'::int[];
-- fails
SELECT '{x}'::int[];
-- fails
SELECT '{99999}'::int2[];
-- fails
SELECT '{{{{{{{1}}}}}}}'::int[];
SELECT n::text, s::text, d::text, s::varchar FROM a;
SELECT n::text::int8[], s::text::text[], d::text::numeric[] FROM a;
-- fails
SELECT (w || '{1}')::int[] FROM a;
-- refused
SELECT ('{{1},{2}}' || w)::int[] FROM a WHERE id = 2;
SELECT ARRAY[true, NULL]::text, ARRAY[1e20::float8, 0.1]::text, ARRAY[timestamp '2024-01-01']::text, ARRAY['\x01'::bytea]::text, ARRAY[['a b', 'c'], ['', NULL]]::text;
-- bind {1,NULL} | {"a b",c}
SELECT $1::int[], $2::text[];
-- bind {1,4,9}
SELECT id FROM a WHERE id = ANY($1);
-- bind {a,b}
SELECT id FROM a WHERE w <> ALL($1);
-- bind {}
SELECT id FROM a WHERE id = ANY($1);
-- bind NULL
SELECT id FROM a WHERE id = ANY($1);

-- Vectors count from 0
SELECT '1 2 3'::int2vector, '23 25'::oidvector, ''::int2vector, '1 2'::int2vector::text;
SELECT v[0], v[2], v[3], v[-1], v[0:1], v[1:] FROM (SELECT '4 5 6'::int2vector v) t;
SELECT array_lower(v, 1), array_upper(v, 1), array_length(v, 1), array_dims(v), cardinality(v) FROM (VALUES ('4 5 6'::int2vector), (''::int2vector)) t(v);
SELECT array_position(v, 5::int2), 5 = ANY(v), array_to_string(v, ',') FROM (SELECT '4 5 6'::int2vector v) t;
SELECT generate_subscripts('4 5 6'::int2vector, 1);

-- Subscripts and slices
SELECT n[1], n[3], n[4], n[0], n[-1], s[2], d[2] FROM a;
SELECT n[i], n[i + 1], n[id::int8], n[NULL], n[1.6], n['2'] FROM a;
SELECT n[(SELECT 2)], n[array_length(n, 1)] FROM a;
-- bind 2
SELECT n[$1] FROM a;
-- fails
SELECT n[true] FROM a;
SELECT n[1][1] FROM a;
SELECT n[1:2], n[2:], n[:2], n[:], n[0:9], n[3:1], n[-2:1], n[1:-1], n[5:6] FROM a;
SELECT n[i:3], n[1:i], s[i:i] FROM a;
SELECT n[NULL:2] FROM a;
SELECT n[1:2][1:1] FROM a;
SELECT m[1][2], m[2][1], m[3][1], m[1], m[1][-1], m[1][1][1] FROM (SELECT ARRAY[[1, 2], [3, 4]] m) t;
SELECT m[1:1], m[1:2][2:2], m[2][1:1], m[1:2][3:4], m[:][:1], m[3:4][1:1] FROM (SELECT ARRAY[[1, 2], [3, 4]] m) t;
SELECT (string_to_array('a.b.c', '.'))[2], (ARRAY['x', 'y'])[2];

-- Shape
SELECT array_length(n, 1), array_length(n, 2), array_length(n, 0), array_length(n, -1), array_length(n, i) FROM a;
SELECT cardinality(n), array_ndims(n), array_dims(n), array_lower(n, 1), array_upper(n, 1), array_lower(n, 2) FROM a;
SELECT cardinality(m), array_ndims(m), array_dims(m), array_length(m, 1), array_length(m, 2), array_upper(m, 2), array_length(m, 3) FROM (SELECT '{{1,2,3},{4,5,6}}'::int[] m) t;
SELECT array_length((SELECT n FROM a WHERE id = 1), 1), array_dims((SELECT n FROM a WHERE id = 1));
SELECT id, generate_subscripts(n, 1) FROM a;
SELECT k FROM generate_subscripts(ARRAY[7, 8, 9], 1, true) k;
SELECT generate_subscripts('{{1,2,3},{4,5,6}}'::int[], 2);
SELECT id, k, s[k] FROM a, generate_subscripts(s, 1) k;
SELECT trim_array(ARRAY[1, 2, 3], 1), trim_array(ARRAY[1, 2], 2), trim_array(ARRAY[[1], [2]], 1), trim_array(NULL::int[], 1), trim_array(ARRAY[1], NULL);
-- fails
SELECT trim_array(ARRAY[1], 2);
-- fails
SELECT trim_array(ARRAY[1], -1);

-- Joining
SELECT n || 9, 9 || n, n || n, n || i, n || NULL::int[], n || NULL::int FROM a;
SELECT array_append(n, i), array_prepend(i, n), array_cat(n, '{7}'), array_cat(NULL, n) FROM a;
SELECT s || w, s || 'z'::text, s || '{y,z}', array_append(s, 'z') FROM a;
SELECT ARRAY[1] || 2::int8, ARRAY[1] || 2.5, ARRAY[1.5] || ARRAY[2.25], d || 3.125 FROM a;
-- fails
SELECT ARRAY['a'] || 'b';
-- fails
SELECT ARRAY[1] || ARRAY['a'];
SELECT ARRAY[[1, 2]] || ARRAY[[3, 4]], ARRAY[[1, 2]] || ARRAY[3, 4], ARRAY[3, 4] || ARRAY[[1, 2]], '{}'::int[] || ARRAY[[1, 2]];
-- fails
SELECT ARRAY[[1, 2]] || ARRAY[[3]];
-- fails
SELECT ARRAY[[1, 2]] || ARRAY[3];
-- fails
SELECT ARRAY[[[1]]] || ARRAY[3];
-- fails
SELECT array_append(ARRAY[[1]], 2);
-- bind {1} | 2
SELECT array_append($1::int[], $2);
SELECT array_fill(7, ARRAY[3]), array_fill('x'::text, ARRAY[2, 2]), array_fill(NULL::int, '{2}'), array_fill(1, ARRAY[2, 0]), array_fill(1, '{}'), array_fill(1, ARRAY[2], ARRAY[1]);
SELECT array_fill(w, ARRAY[id]) FROM a;
-- fails
SELECT array_fill(1, NULL);
-- fails
SELECT array_fill(1, ARRAY[NULL::int]);
-- fails
SELECT array_fill(1, ARRAY[-1]);
-- fails
SELECT array_fill(1, ARRAY[100000, 100000]);
-- fails
SELECT array_fill(1, ARRAY[2], ARRAY[1, 1]);
-- refused
SELECT array_fill(1, ARRAY[2], ARRAY[0]);

-- Searching
SELECT n @> '{1}', n @> '{}', n @> '{5,5}', n @> '{NULL}', n @> n, n <@ '{1,2,3,4}', n @> NULL FROM a;
SELECT n && '{3,5}', n && '{}', n && '{NULL}', s && ARRAY[w], n && NULL FROM a;
SELECT d @> '{1}', d <@ '{1,2.5}', d && '{2.500}', d @> '{NULL}', d @> '{}', d && '{}', NULL @> d FROM a;
SELECT ARRAY[[1, 2], [3, 4]] @> ARRAY[4, 1], ARRAY[2] <@ ARRAY[[1, 2]], ARRAY[[1]] && ARRAY[[2], [1]];
SELECT ARRAY[interval '1 day'] @> ARRAY[interval '24 hours'], ARRAY['NaN'::float8] && ARRAY['NaN'::float8], ARRAY['1.0'::jsonb] @> ARRAY['1'::jsonb];
-- bind {a}
SELECT id FROM a WHERE s @> $1;
SELECT id FROM a WHERE n && (SELECT array_agg(id) FROM a);
SELECT id FROM a WHERE d @> (SELECT array_agg(id::numeric) FROM a WHERE id = 1);
SELECT array_position(n, 5), array_position(n, NULL), array_position(n, 5, 2), array_position(n, i), array_position(s, w), array_position(d, 1) FROM a;
SELECT array_positions(n, 5), array_positions(n, NULL), array_positions(d, 1.000) FROM a;
-- fails
SELECT array_position(ARRAY[1], 1, NULL);
-- fails
SELECT array_position(ARRAY[[1]], 1);
SELECT array_remove(n, 5), array_remove(n, NULL), array_remove(s, w), array_remove(d, 1) FROM a;
SELECT array_remove(n, (SELECT max(id) + 1 FROM a)) FROM a;
-- fails
SELECT array_remove(ARRAY[[1]], 1);
SELECT array_replace(n, 5, 0), array_replace(n, NULL, 0), array_replace(n, 2, NULL), array_replace(s, w, 'new'), array_replace(d, 1, 0.125) FROM a;
SELECT array_replace(ARRAY[[1, 2], [2, 3]], 2, 9);
SELECT id FROM a ORDER BY array_position(ARRAY[4, 2, 1], id);

-- Strings
SELECT array_to_string(n, ','), array_to_string(s, '', '*'), array_to_string(d, w), array_to_string(n, '-', NULL), array_to_string(n, NULL) FROM a;
SELECT array_to_string(ARRAY[[1, 2], [3, 4]], ' '), array_to_string(ARRAY[true, false], ','), array_to_string(ARRAY[date '2024-01-02'], ','), array_to_string(ARRAY[NULL::int], ',');
SELECT array_to_string(ARRAY(SELECT id FROM a ORDER BY id DESC), ', ');
SELECT string_to_array('a,b,,c', ','), string_to_array('', ','), string_to_array('abc', ''), string_to_array('añb', NULL), string_to_array(NULL, ','), string_to_array(NULL, '');
SELECT string_to_array('a~~b~~*', '~~', '*'), string_to_array('a,,b', ',', ''), string_to_array(',', ','), string_to_array('a.b', '.', NULL), string_to_array('', NULL);
SELECT string_to_array(w, '"'), string_to_array('banana', w) FROM a;
SELECT string_to_array('1,2', ',')::int[];

-- Aggregates
SELECT array_agg(i ORDER BY id), array_agg(w ORDER BY id DESC), array_agg(id ORDER BY i DESC) FROM a;
SELECT array_agg(id) FROM a WHERE false;
SELECT array_agg(id ORDER BY id) FILTER (WHERE i >= 0), array_agg(id) FILTER (WHERE false) FROM a;
SELECT array_agg(DISTINCT x), array_agg(DISTINCT x ORDER BY x DESC) FROM (VALUES (3), (NULL), (1), (3), (2)) t(x);
SELECT array_agg(DISTINCT x) FROM (VALUES (10.5), (9), (-1), (9)) t(x);
SELECT array_agg(DISTINCT x::jsonb) FROM (VALUES ('10'), ('9'), ('"a"'), ('9')) t(x);
SELECT array_agg(DISTINCT x ORDER BY x DESC), array_agg(DISTINCT x ORDER BY x NULLS FIRST), cardinality(array_agg(DISTINCT x || '1.0')) FROM (VALUES ('10'::jsonb), ('9'), (NULL), ('9')) t(x);
SELECT cardinality(array_agg(DISTINCT x)), array_agg(DISTINCT x) FILTER (WHERE false) FROM (VALUES ('1'::jsonb), ('1.0')) t(x);
-- about
SELECT array_agg(DISTINCT x) FROM (SELECT id / 4.0 - 0.5 FROM a) t(x);
SELECT id, array_agg(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM a;
SELECT id % 2, array_to_string(array_agg(w ORDER BY id), '/'), (array_agg(id ORDER BY id DESC))[1], array_remove(array_agg(i ORDER BY id), NULL) FROM a GROUP BY 1;
SELECT array_agg(n ORDER BY id), array_dims(array_agg(n ORDER BY id)) FROM a WHERE id IN (1, 4);
SELECT array_agg(n) FROM a WHERE false;
-- fails
SELECT array_agg(n) FROM a WHERE id IN (1, 3);
-- fails
SELECT array_agg(n) FROM a WHERE id = 2;
-- fails
SELECT array_agg(n[1:id]) FROM a WHERE id IN (1, 4);
SELECT array_agg(w::varchar ORDER BY id), array_agg(id::int2 ORDER BY id), array_agg(id > 1 ORDER BY id) FROM a;
SELECT array_remove(n, 5), count(*) FROM a GROUP BY array_remove(n, 5);
SELECT array_agg((id, w) ORDER BY id), array_agg((id, w) ORDER BY id)::text FROM a;
UPDATE a SET n = array_append(n, id), s = array_remove(s, NULL) WHERE id < 4;
SELECT n, s FROM a;
SELECT '{a,bc}'::char(3)[], '{a,bc}'::char(3)[]::text, '{a}'::char(3)[] @> '{"a "}'::char(2)[];
SELECT string_to_table('a,b,*', ',', '*');
SELECT array_cat(n, (SELECT ARRAY[max(id)] FROM a)), array_to_string(s, (SELECT max(w) FROM a), (SELECT min(w) FROM a)) FROM a;
SELECT array_replace(array_remove(array_replace(n, 1, 2), 3), 2, 7)::text, array_positions(array_remove(n, 1), 2) FROM a;
SELECT id, (SELECT array_remove(b.n, a.id) FROM a b WHERE b.id = 1) FROM a;
