SELECT 'abcdef'::varchar(3), 'é日本語'::varchar(2), 'a '::varchar(3), 'ab'::char(4), 'abcdef'::char(2), 'abc'::char, ''::char(2), NULL::char(2), 'a '::bpchar;
SELECT 12345::varchar(3), 12::char(4), true::varchar, true::char(2), DATE '2024-01-02'::varchar(7);
SELECT 'ab'::char(4)::text, 'ab'::char(4)::varchar, 'ab'::char(4)::varchar(3), 'ab'::char(4)::char(6), 'ab'::char(4)::name, ' 12'::char(5)::int;
SELECT length('ab'::char(4)), char_length('ab'::char(4)), octet_length('é'::char(4)), bit_length('ab'::char(4));
SELECT 'ab'::char(4) || '|', concat('ab'::char(4), '|'), format('%s|', 'ab'::char(4)), upper('ab'::char(4)), quote_literal('ab'::char(4)), concat_ws('-'::char(3), 'a', 'b');
SELECT 'ab'::char(4) = 'ab'::char(6), 'ab'::char(4) = 'ab ', 'ab'::char(4) = 'ab '::text, 'ab'::char(4) = 'ab '::varchar, 'a'::char(2) < E'a\t'::char(2);
SELECT 'ab'::char(4) LIKE 'ab', 'ab'::char(4) LIKE 'ab__', 'ab'::char(4) ILIKE 'AB  ', 'ab'::char(4) ~ 'b$', 'ab'::char(4) !~* 'B $', 'ab' LIKE 'ab'::char(4), 'ab'::char(4) NOT LIKE 'ab';
CREATE TABLE codes (id int, v varchar(3), c char(3), n name, k "char");
INSERT INTO codes VALUES (1, 'abc', 'a', 'one', 'r'), (2, 'é', 'a  ', 'two', 'vv'), (3, 'ab     ', 'xyz   ', NULL, ''), (4, NULL, NULL, '', NULL);
INSERT INTO codes (id, v, c) VALUES (5, 123, 45);
SELECT * FROM codes;
INSERT INTO codes (v) VALUES ('abcd') -- fails
;
INSERT INTO codes (c) VALUES ('abc d') -- fails
;
INSERT INTO codes (v) SELECT n || 'xx' FROM codes -- fails
;
INSERT INTO codes (v) VALUES ($1) -- fails
-- bind abcd
;
UPDATE codes SET v = v || 'x' -- fails
;
UPDATE codes SET c = 'b' WHERE c = 'xyz';
SELECT c, count(*) FROM codes GROUP BY c ORDER BY c;
SELECT id FROM codes WHERE c IN ('a', 'b     ');
SELECT id FROM codes WHERE c = $1 -- bind a
;
SELECT id, v::text, v::char(2), c::text, c::varchar(2), n::text, n::varchar(2), k::text, length(c), length(v), length(n) FROM codes;
SELECT id, v || c || n, upper(v), left(c, 2), v LIKE 'a%', n ~ 'o', n LIKE 't%' FROM codes;
SELECT max(v), min(c), string_agg(c, '|' ORDER BY id), string_agg(v, '|' ORDER BY id), string_agg(n, '|' ORDER BY id) FROM codes;
SELECT id FROM codes WHERE k = 'r' OR k IN ('v', 'p');
SELECT id FROM codes WHERE n OPERATOR(pg_catalog.~) '^(two)$' COLLATE pg_catalog.default;
SELECT repeat('a', 70)::name, length(repeat('é', 40)::name), 'abc'::name = 'abc'::text, 'abc'::varchar::name;
SELECT 'abc'::"char", ''::"char", 'é'::"char", '\101'::"char", 65::"char", 'a'::"char"::int, 'é'::"char"::int, (-23)::"char", 'a'::"char"::char(2), 'a'::varchar::"char";
SELECT 200::"char" -- fails
;
SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid, '{a0eebc99-9c0b4ef8-bb6d6bb9-bd380a11}'::uuid;
SELECT x::uuid, x::uuid::text FROM (VALUES ('a0eebc999c0b4ef8bb6d6bb9bd380a11'), ('a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11'), ('{00000000-0000-0000-0000-000000000001}'), (NULL)) t(x) ORDER BY 1;
SELECT 'a0eebc99'::uuid -- fails
;
SELECT x::uuid FROM (VALUES ('a-0eebc999c0b4ef8bb6d6bb9bd380a11')) t(x) -- fails
;
SELECT '{a0eebc999c0b4ef8bb6d6bb9bd380a11'::uuid -- fails
;
SELECT $1::uuid, md5('a')::uuid, 'id:' || $1::uuid -- bind A0EEBC999C0B4EF8BB6D6BB9BD380A11
;
SELECT gen_random_uuid() <> gen_random_uuid(), gen_random_uuid()::text ~ '^[0-9a-f]{8}-[0-9a-f]{4}-4', count(DISTINCT gen_random_uuid()) FROM codes;
