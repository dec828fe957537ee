CREATE TABLE d (b jsonb);
INSERT INTO d VALUES ('{"a":[1,2.5,-3,"4",null],"o":{"s":"Abc","n":[{"x":1},{"x":2,"y":[true]}]}}'), ('[{"a":1},[{"a":2}]]'), ('7'), (NULL);
SELECT '$.a[*] ? (@.b > 1 && !(@.c == "x") || exists(@.d)).e'::jsonpath, 'STRICT $.**{1 to last}.a[1 to 2, last-1].*'::jsonpath, '(1+2)*-$x.size() % 1.50e1'::jsonpath;
SELECT '$ ? ((@ like_regex "a\\.b" flag "qi") is unknown && @ starts with $a)'::jsonpath, 'lax $.a.abs() + 1 <> -(-1)'::jsonpath, '1.5.type()'::jsonpath, '$."\x41\u{42}\v".**{2}'::jsonpath;
-- fails
SELECT ''::jsonpath;
-- fails
SELECT '$.'::jsonpath;
-- fails
SELECT '@'::jsonpath;
-- fails
SELECT 'last'::jsonpath;
-- fails
SELECT '$ ? (@.a)'::jsonpath;
-- fails
SELECT '$ ? (@ = 1)'::jsonpath;
-- fails
SELECT '1 < 2 < 3'::jsonpath;
-- fails
SELECT '$ like_regex "("'::jsonpath;
SELECT jsonb_path_query(b, '$.a') FROM d;
SELECT q FROM d, jsonb_path_query(b, '$.a[*] ? (@ > 0)') q;
SELECT jsonb_path_query_array(b, '$.a[0, 2 to last]'), jsonb_path_query_array(b, '$[0]'), jsonb_path_query_array(b, '$.a[last - 1.5, 9]') FROM d;
SELECT jsonb_path_query_array(b, '$.*'), jsonb_path_query_array(b, '$.**.x'), jsonb_path_query_array(b, 'strict $.**.x'), jsonb_path_query_array(b, '$.**{last}'), jsonb_path_query_array(b, '$.**{2}') FROM d;
SELECT jsonb_path_query_first(b, '$.o.n ? (exists(@.y)).x'), jsonb_path_query_first(b, '$.none') FROM d;
SELECT jsonb_path_query_array(b, '$.a[*].type()'), jsonb_path_query_array(b, '$.a.size()'), jsonb_path_query_array(b, '$.a[0 to 2].abs().floor()'), jsonb_path_query_array(b, '$.a[0 to 3].double().ceiling()') FROM d;
SELECT jsonb_path_query_array(b, '-$.a[0 to 2]'), jsonb_path_query_array(b, '$.a[0] / 3 + 7 % 4 * 1.0', silent => true) FROM d;
SELECT jsonb_path_query_array(b, '$.a ? (@ >= $low && @ <= $high)', '{"low":1,"high":3}') FROM d;
SELECT jsonb_path_query_array(b, '$.a ? ((@ > 0) is unknown)'), jsonb_path_query_array(b, '$.a ? (@ != null)'), jsonb_path_query_array(b, '$.a ? (!(@ == 1) || @ == "4")') FROM d;
SELECT b @? '$.o.s ? (@ starts with "A")', b @? '$.o.s ? (@ like_regex "^a.C$" flag "i")', b @? 'strict $.a', b @? '$.none' FROM d;
SELECT b @@ '$.a[*] > 2', b @@ 'strict $.a[*] > 2', b @@ '$ == 7', b @@ '$.a', b @@ 'exists($.o)' FROM d;
SELECT jsonb_path_exists(b, '$.a'), jsonb_path_match(b, '$.o.n.x == 2'), jsonb_path_exists_tz(b, '$.o') FROM d;
-- bind $.a ? (@ == 1)
SELECT count(*) FROM d WHERE b @? $1;
SELECT jsonb_path_query_array('[{"a":1},2,{"a":3}]', 'strict $[*].a', '{}', true);
-- fails
SELECT jsonb_path_query('{}', 'strict $.a');
-- fails
SELECT jsonb_path_query('1', 'strict $[0]');
-- fails
SELECT jsonb_path_query('[]', 'strict $[0]');
-- fails
SELECT jsonb_path_query('1', 'strict $.*');
-- fails
SELECT jsonb_path_query('[1,2]', '$ + 1');
-- fails
SELECT jsonb_path_query('1', '$ / 0');
-- fails
SELECT jsonb_path_query('"x"', '$.double()');
-- fails
SELECT jsonb_path_query('"x"', '-$');
-- fails
SELECT jsonb_path_query('1', '$x', '{}', true);
-- fails
SELECT jsonb_path_query('1', '$', '[]');
-- fails
SELECT jsonb_path_match('1', '$');
-- refused
SELECT jsonb_path_query('"2024-01-02"', '$.datetime()');
-- refused
SELECT jsonb_path_query('{"a":1}', '$.keyvalue()');
