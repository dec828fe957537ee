CREATE TABLE t (id int, name text, price numeric(6,2), at timestamptz, tags text[], b jsonb);
INSERT INTO t VALUES (1, 'a "q"', 1.5, '2024-01-02 03:04:05.5+00', '{x,y}', '{"k":1}'), (2, NULL, NULL, NULL, NULL, NULL), (3, 'é', 0.25, '2024-07-01 00:00+00', '{}', '[null]');
SELECT to_json(id), to_json(name), to_json(price), to_json(at), to_json(tags), to_json(b) FROM t;
SELECT to_jsonb(id), to_jsonb(name), to_jsonb(price), to_jsonb(at), to_jsonb(tags), to_jsonb(b) FROM t;
SELECT to_json(true), to_json(1::int8), to_json(0.5), to_json(1 / 3.0), to_json(1e20::float8), to_jsonb(1e20::float8), to_json(0.1::float4), to_json(1::oid);
SELECT to_json('NaN'::numeric), to_json('-Infinity'::float8), to_jsonb('NaN'::float4);
SELECT to_json(date '2024-01-02'), to_json(timestamp '2024-01-02 03:04'), to_json(time '03:04'), to_json(interval '1 day 2 hours'), to_json('infinity'::timestamp), to_json('-infinity'::timestamptz);
SELECT to_json(timestamptz '0044-03-15 10:00+00 BC'), to_json(date '0044-03-15 BC');
SELECT to_json('\x01ff'::bytea), to_json('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid), to_json(E'\t\x1f/\\'::text), to_json('{"a":1}'::text);
SELECT to_json('{ "b":1, "a":2 }'::json), to_jsonb('{ "b":1, "a":2 }'::json), to_json(ARRAY[[1, 2], [3, NULL]]), to_json(ARRAY[b]) FROM t;
SELECT to_json(t), to_jsonb(t), row_to_json(t) FROM t;
SELECT row_to_json(t, true), array_to_json(tags), array_to_json(tags, true) FROM t;
SELECT row_to_json(ROW(1, 'a', NULL, ROW(true))), to_jsonb(ROW(1.50, ARRAY[1]));
SELECT row_to_json(r) FROM (SELECT id AS "Id", name AS "a""b", (SELECT max(id) FROM t) FROM t) r;
SELECT row_to_json(u) FROM t LEFT JOIN t u ON u.id = t.id + 2;
SELECT array_to_json(ARRAY[[1, 2], [3, 4]], true), array_to_json(array_agg(t ORDER BY id)) FROM t;
-- fails
SELECT row_to_json(1);
SELECT to_jsonb(t) - 'at' - 'b', to_jsonb(t) ->> 'price', row_to_json(t) -> 'name' FROM t;
SELECT json_build_array(), jsonb_build_array(), json_build_object(), jsonb_build_object();
SELECT json_build_array(id, name, price, at, tags, b, NULL, 'lit'), jsonb_build_array(id, name, tags, b, NULL) FROM t;
SELECT json_build_object('id', id, 'name', name, 'in', json_build_object('p', price), 'id', b), jsonb_build_object('name', name, 'id', id, 'id', tags) FROM t;
SELECT json_build_object(id, 1, true, 2, 1.50, 3, date '2024-01-02', 4, 'k' || id, 5) FROM t;
SELECT json_build_object('n', (SELECT count(*) FROM t), 'p', (SELECT sum(price) FROM t), 'l', (SELECT array_agg(id ORDER BY id) FROM t));
-- bind 1 | x
SELECT json_build_object('a', $1::int, 'b', $2::text);
-- fails
SELECT json_build_object('a');
-- fails
SELECT json_build_object(NULL, 1);
-- fails
SELECT jsonb_build_object(name, 1) FROM t;
-- fails
SELECT json_build_object(ARRAY[1], 1);
SELECT json_object('{a,1,b,NULL}'), json_object('{{a,1},{b,2}}'), json_object('{}'), json_object('{b,a}', '{1,"x y"}'), jsonb_object('{b,1,a,2}'), jsonb_object('{a}', '{1}');
-- fails
SELECT json_object('{a}');
-- fails
SELECT json_object('{NULL,1}');
-- fails
SELECT json_object('{a}', '{1,2}');
-- fails
SELECT json_object('{{a,1,2}}');
SELECT json_agg(id ORDER BY id), json_agg(name ORDER BY id DESC), json_agg(price ORDER BY id), json_agg(b ORDER BY id), jsonb_agg(at ORDER BY id) FROM t;
SELECT json_agg(t ORDER BY id), jsonb_agg(t ORDER BY id), json_agg(tags ORDER BY id) FROM t;
SELECT json_agg(r) FROM (SELECT id, name FROM t ORDER BY id) r;
SELECT json_agg(id), jsonb_agg(id), json_object_agg(id, id), jsonb_object_agg(id, id), coalesce(json_agg(t), '[]') FROM t WHERE false;
SELECT json_agg(DISTINCT id % 2), jsonb_agg(id ORDER BY id) FILTER (WHERE name IS NOT NULL) FROM t;
SELECT jsonb_agg(DISTINCT jsonb_build_object('odd', id % 2)) FROM t;
SELECT id % 2, json_agg(json_build_object('id', id, 'p', price) ORDER BY id) FROM t GROUP BY 1;
SELECT id, json_agg(name) OVER (ORDER BY id) FROM t;
SELECT json_object_agg(id, name ORDER BY id), jsonb_object_agg(id % 2, price ORDER BY id) FROM t;
SELECT json_object_agg(name, tags ORDER BY id) FILTER (WHERE name IS NOT NULL) FROM t;
-- fails
SELECT json_object_agg(name, id) FROM t;
SELECT json_build_object('total', sum(price), 'mean', avg(id), 'ids', json_agg(id ORDER BY id)) FROM t;
SELECT id, (SELECT json_agg(u.id ORDER BY u.id) FROM t u WHERE u.id < t.id) FROM t;
SET TIME ZONE 'Asia/Kolkata';
SELECT to_json(at) FROM t;
SET TIME ZONE 'America/New_York';
SELECT to_jsonb(ARRAY[at]), to_json(timestamptz '1800-01-01 00:00+00') FROM t;
SELECT json_agg(u ORDER BY t.id), json_agg(u) FILTER (WHERE u.id IS NOT NULL) FROM t LEFT JOIN (SELECT id FROM t) u ON u.id = t.id + 2;
SELECT to_json('a'::char(3)), to_json(ARRAY[1 / 4.0, NULL]), json_build_object('r', ROW(ARRAY[ROW(1)]));
SELECT json_build_object(name, (SELECT max(price) FROM t)), array_to_json(tags, (SELECT true)) FROM t WHERE id = 1;
SELECT DISTINCT jsonb_build_object('odd', id % 2) FROM t ORDER BY 1;
SELECT json_build_object('p', price, 'tags', tags)::text, count(*) FROM t GROUP BY 1;
SELECT name || b, b ->> 'k' || '!', b::text || name FROM t WHERE id = 2;
