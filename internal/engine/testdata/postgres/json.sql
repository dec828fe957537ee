CREATE TABLE d (id int, j json, b jsonb, k text, i int);
INSERT INTO d SELECT id, t::json, t::jsonb, k, i FROM (VALUES (1, '{"b": [1, 2.50, {"c": null}],  "a":"x\ny", "a" : "last", "$.b": 1e2, "": true}', 'a', 0), (2, ' [10,"a", [1 ,2], null] ', 'a', -1), (3, '"te\u0078t"', 'text', 0), (4, 'null', NULL, NULL), (5, NULL, 'b', 1), (6, '-0.0', '', 1), (7, '{}', '/a', 2)) v(id, t, k, i);

-- Reading and writing
SELECT * FROM d;
SELECT j::text, b::text, j::jsonb, b::json, j::varchar FROM d;
SELECT '{"bb":1,"a":2,"c":3,"a":4,"é":5}'::jsonb, '{"bb":1,"a":2}'::json;
SELECT '[1e2, 1.5e-3, -0, 0.10, 1E+1, 12.345e1, 0e5, -0.0e-1, 123456789012345678901234567890.5]'::jsonb;
SELECT '"\u00e9\ud83d\ude00\/\b\u001f\u007f"'::jsonb, '"\u0000"'::json, '1e999999'::json;
-- bind { "a":1 } | { "a":1 }
SELECT $1::json, $2::jsonb;
-- fails
SELECT ''::json;
-- fails
SELECT '{a:1}'::jsonb;
-- fails
SELECT '[1,]'::json;
-- fails
SELECT '{"a":1,}'::jsonb;
-- fails
SELECT 'NaN'::json;
-- fails
SELECT '01'::jsonb;
-- fails
SELECT '1.'::json;
-- fails
SELECT '1 2'::jsonb;
-- fails
SELECT 'truely'::jsonb;
-- fails
SELECT '"\x"'::json;
-- fails
SELECT E'"a\nb"'::json;
-- fails
SELECT '"\u0000"'::jsonb;
-- fails
SELECT '"\ud83d"'::jsonb;
-- fails
SELECT '1e999999'::jsonb;
-- fails
SELECT repeat('[', 100000)::jsonb;
-- fails
SELECT k::json FROM d;
-- fails
INSERT INTO d (b) VALUES ('{oops');
SELECT '1.5'::jsonb::int, '2.5'::jsonb::int8, '1.50'::jsonb::numeric, '1e2'::jsonb::float8, '0.1'::jsonb::float4, '7'::jsonb::int2, 'true'::jsonb::bool, '1.256'::jsonb::numeric(4,2);
SELECT (b -> 'b' -> 1)::numeric, (b -> '')::bool FROM d;
-- fails
SELECT '"1"'::jsonb::int;
-- fails
SELECT 'null'::jsonb::int;
-- fails
SELECT '1'::jsonb::bool;
-- fails
SELECT '1e10'::jsonb::int;

-- Extraction
SELECT j -> 'a', j ->> 'a', j -> 'b', j ->> 'b', j -> 'none' FROM d;
SELECT b -> 'a', b ->> 'a', b -> 'b', b ->> 'b', b -> 'none' FROM d;
SELECT j -> '$.b', b ->> '$.b', j -> '/a', b -> '', j -> '0', b -> '$' FROM d;
SELECT j -> 0, j ->> 1, j -> 2, j -> -1, j ->> -1, j -> 9, j -> -9 FROM d;
SELECT b -> 0, b ->> 1, b -> 2, b -> -1, b ->> -1, b -> 9, b -> -9 FROM d;
SELECT j -> k, b ->> k, j -> i, b ->> i FROM d;
SELECT j -> 'b' -> 2 -> 'c', j -> 'b' -> 2 ->> 'c', (b -> 'b' ->> 1)::numeric + 1 FROM d;
SELECT j #> '{b,2}', j #>> '{b,-1,c}', j #> '{}', j #>> '{}', j #> '{2,x}', j #> '{b,NULL}' FROM d;
SELECT b #> '{b,2}', b #>> '{b,-2}', b #> '{}', b #>> '{}', b #> '{0}', b #> ARRAY[k] FROM d;
SELECT json_extract_path(j, 'b', '0'), json_extract_path_text(j, k), jsonb_extract_path(b, '2', '1'), jsonb_extract_path_text(b, 'a') FROM d;
SELECT jsonb_extract_path_text(b, VARIADIC ARRAY['b', '1']) FROM d;
SELECT b['a'], b['b'][1], b[0], b[-1], b[k], b[i], b['2'][0] FROM d;
-- fails
SELECT b[true] FROM d;
-- fails
SELECT b[1:2] FROM d;
SELECT '{"a\\b":1,"\u0061":2,"q\"":3}'::json ->> 'a\b', '{"\u0061":2}'::json -> 'a', '{"q\"":3}'::jsonb -> 'q"', '{"a\\n":1}'::json -> 'a\\n';
-- bind a | last
SELECT id FROM d WHERE b ->> $1 = $2;
-- bind {b,1}
SELECT b #>> $1 FROM d;
SELECT b ->> 'a', count(*) FROM d GROUP BY b ->> 'a';
SELECT json_typeof(j), jsonb_typeof(b), jsonb_typeof(b -> ''), json_typeof(j -> 'none') FROM d;
SELECT json_array_length(j), jsonb_array_length(b), json_array_length('[ ]') FROM d WHERE id IN (2, 5);
-- fails
SELECT json_array_length('{}');
-- fails
SELECT jsonb_array_length('1');
SELECT CASE WHEN jsonb_typeof(b) = 'array' THEN jsonb_array_length(b) END FROM d;

-- Comparison and containment
SELECT '{"a":1.0,"b":2}'::jsonb = '{"b":2,"a":1}', '[1,2]'::jsonb = '[2,1]', '1'::jsonb <> '"1"', '10'::jsonb > '9', '-10'::jsonb < '-9.5';
SELECT x FROM (VALUES ('{}'::jsonb), ('[]'), ('null'), ('true'), ('false'), ('0'), ('-1'), ('0.5'), ('10'), ('"b"'), ('"aa"'), ('[2]'), ('[1,1]'), ('[[]]'), ('{"b":1}'), ('{"aa":1}'), ('{"a":1,"b":1}'), (NULL)) t(x) ORDER BY x;
SELECT count(DISTINCT x) FROM (VALUES ('1'::jsonb), ('1.0'), ('"1"')) t(x);
SELECT count(*) FROM (VALUES ('[1]'::jsonb), ('[1.0]'), ('[2]')) t(x) GROUP BY x;
SELECT id FROM d WHERE b IN ('{}', '0', 'null');
SELECT id FROM d WHERE b -> 'a' = '"last"';
SELECT b @> '{"a":"last"}', b @> '{"b":[{}, 2.5]}', b @> '"a"', b @> '[[2]]', b @> '{}', b @> '[]', b @> '{"b":1}', b <@ '["text", 0]' FROM d;
SELECT '[[1]]'::jsonb @> '[1]', '1'::jsonb @> '[1]', '[1,2]'::jsonb @> '[2,2,1]', jsonb_contains('1', '1.0');
-- bind {"": true}
SELECT id FROM d WHERE b @> $1;
SELECT b ? 'a', b ? 'text', b ? 'last', b ? '10', b ? k FROM d;
SELECT b ?| '{a,z}', b ?& '{a,b}', b ?| '{}', b ?& '{}', b ?& '{a,NULL}', b ?| ARRAY[k] FROM d;
SELECT jsonb_exists(b, 'a'), jsonb_exists_any(b, '{b}'), jsonb_exists_all(b, '{a,b}') FROM d;

-- Changes
SELECT b || '{"a":0,"zz":1}', b || '[1]', '1' || b, b || b FROM d;
SELECT '{}'::jsonb || '[]', '[]'::jsonb || '{}', '[]'::jsonb || '1';
SELECT b - 'a', b - '{a,b,NULL}'::text[], b - k FROM d WHERE id IN (1, 2, 5, 7);
SELECT b - 0, b - -1, b - 9, b - -9 FROM d WHERE id = 2;
-- fails
SELECT '1'::jsonb - 'a';
-- fails
SELECT '{"a":1}'::jsonb - 0;
SELECT b #- '{b,2,c}', b #- '{b,-1}', b #- '{}', b #- '{z,z}', b #- '{a,x}' FROM d WHERE id IN (1, 7);
-- fails
SELECT '[1]'::jsonb #- '{a}';
-- fails
SELECT '1'::jsonb #- '{a}';
SELECT jsonb_set(b, '{a}', '[1]'), jsonb_set(b, '{aa}', '1'), jsonb_set(b, '{aa}', '1', false), jsonb_set(b, '{x,y}', '1'), jsonb_set(b, '{a}', NULL) FROM d WHERE id IN (1, 5, 7);
SELECT jsonb_set(b, '{0}', '0'), jsonb_set(b, '{9}', '0'), jsonb_set(b, '{-9}', '0'), jsonb_set(b, '{2,-1}', '0'), jsonb_set(b, '{9}', '0', create_if_missing => false), jsonb_set(b, '{}', '0') FROM d WHERE id = 2;
-- fails
SELECT jsonb_set('{"a":1}', '{NULL}', '1');
-- fails
SELECT jsonb_set('1', '{a}', '1');
SELECT jsonb_insert(b, '{1}', '0'), jsonb_insert(b, '{1}', '0', true), jsonb_insert(b, '{-1}', '0', true), jsonb_insert(b, '{9}', '0'), jsonb_insert('{}', '{a}', '0'), jsonb_insert('[]', '{3}', '0') FROM d WHERE id = 2;
-- fails
SELECT jsonb_insert('{"a":1}', '{a}', '2');
SELECT jsonb_set_lax('{"a":1}', '{a}', NULL), jsonb_set_lax('{"a":1}', '{a}', NULL, true, 'delete_key'), jsonb_set_lax('{"a":1}', '{a}', NULL, true, 'return_target'), jsonb_set_lax('{}', '{a}', '2');
-- fails
SELECT jsonb_set_lax('{}', '{a}', NULL, true, 'raise_exception');
-- fails
SELECT jsonb_set_lax('{}', '{a}', NULL, true, 'other');
SELECT json_strip_nulls(j), jsonb_strip_nulls(b) FROM d;
SELECT jsonb_pretty(b), jsonb_pretty('{"a":{},"b":[[]]}') FROM d;
UPDATE d SET b = jsonb_set(b, '{n}', to_jsonb(id)) || '{"m": 1.0}', j = json_build_object('id', id) WHERE id = 7;
SELECT j, b FROM d WHERE id = 7;

-- Sets
SELECT * FROM json_each('{"b": [1, 2], "a":"x", "b":null}');
SELECT * FROM jsonb_each('{"b": [1,2], "a":"x", "c":null}');
SELECT id, e.* FROM d, json_each_text(j) e WHERE id IN (1, 5);
SELECT id, e.key, e.value FROM (SELECT * FROM d WHERE id IN (1, 5, 7)) d LEFT JOIN LATERAL jsonb_each_text(b) e ON true;
SELECT jsonb_each('{"a": "x y"}');
SELECT (jsonb_each_text('{"a": 1, "b": 2}')).key;
-- fails
SELECT * FROM json_each('[]');
SELECT json_object_keys(j) FROM d WHERE id = 1;
SELECT * FROM jsonb_object_keys('{"bb":1,"c":2}');
-- fails
SELECT jsonb_object_keys('1');
SELECT json_array_elements(j), jsonb_array_elements_text(b) FROM d WHERE id = 2;
SELECT * FROM jsonb_array_elements('[1,{"a":2}]');
SELECT value FROM json_array_elements_text('["a\"", null, 1.0]') e;
SELECT e ->> 'a', e.value -> 'a' FROM jsonb_array_elements('[{"a":1},{"a":"x"}]') e;
SELECT x, n FROM jsonb_array_elements_text('["a","b"]') WITH ORDINALITY t(x, n);
SELECT * FROM jsonb_array_elements('[]');
SELECT * FROM jsonb_array_elements(NULL);
-- fails
SELECT * FROM json_array_elements('{}');
SELECT id, sum(e::numeric) FROM d, jsonb_array_elements(b -> 'b') e WHERE jsonb_typeof(e) = 'number' GROUP BY id;
SELECT id FROM d WHERE EXISTS (SELECT FROM jsonb_array_elements(b -> 'b') e WHERE e ? 'c');
SELECT * FROM json_to_record('{"a":1,"b":"x","c":[1,null],"d":{"z":1,"y":2},"e":"2024-01-02","f":null}') t(a int, b text, c int[], d jsonb, e date, f json, g numeric);
SELECT * FROM jsonb_to_record('{"a":"s","b":{"x":1},"c":"{1,2}","d":["a b","\""],"e":true,"f":[{"a":1},"s"]}') t(a jsonb, b text, c int[], d text[], e bool, f jsonb[]);
SELECT * FROM jsonb_to_recordset('[{"a":1,"b":1.50},{"b":2}]') t(a int8, b numeric);
-- bind [{"id":1,"Name":"x"},{"id":2,"name":"y"}]
SELECT * FROM json_to_recordset($1) t(id int, "Name" varchar);
-- fails
SELECT * FROM json_to_record('[]') t(a int);
-- fails
SELECT * FROM json_to_recordset('[1]') t(a int);
-- fails
SELECT * FROM json_to_record('{"a":"x"}') t(a int);
-- fails
SELECT * FROM json_to_record('{"a":1}') t(a int[]);
SELECT '[-0, -0.00, -0.05, 0.50, 0e5, -0e-2, 1.5e-3, 12e+2, 1E0]'::jsonb, length(('1' || repeat('0', 1500) || '.0')::jsonb::text);
