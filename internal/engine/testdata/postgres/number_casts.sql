CREATE TABLE c (id int, t text, d numeric(12,3), x numeric, r real, f float8, b bigint);
INSERT INTO c VALUES (1, ' 12 ', 2.5, 2.5, 2.5, 2.5, 1), (2, '-7', -3.5, -0.50, 3.5, -3.5, -32768), (3, '+0', 0.005, 1.23456789012345678901, 0.1, 0.1, 0),
  (4, NULL, NULL, NULL, NULL, NULL, NULL), (5, '32767', 1234.567, 100, 1234.567, 1234.56789012345678, 32767);
SELECT 1.23456::numeric, 16777217::float, 16777217::real, 1::numeric, 1.5::numeric(5,3), 1.005::numeric(5,2), 12.5::numeric(3), 1::decimal, 1::float(10);
SELECT 2.5::int, 3.5::int, (-2.5)::int, 2.5::float8::int, 3.5::float8::int, (-2.5)::real::int2, 0.5::int8, 0.49::int;
SELECT id, d::int, x::int, r::int, f::int, d::int2, x::int8, f::int8, b::int2, b::int FROM c;
SELECT id, d::float8, x::float8, r::float8, f::real, d::real, x::real, b::real, b::float8 FROM c;
SELECT id, r::numeric, f::numeric, b::numeric, d::numeric, t::numeric FROM c;
SELECT id, r::numeric(8,2), f::numeric(8,2), b::numeric(8,2), d::numeric(8,2), x::numeric(8,2), t::numeric(8,2) FROM c;
SELECT id, x::numeric(60,40), d::numeric(50), x::numeric(5,-1) FROM c;
SELECT id, d::text, x::text, r::text, f::text, b::text, id::varchar, d::varchar(3) FROM c;
SELECT id, t::int, t::int2, t::int8, t::real, t::float8 FROM c;
SELECT id, round(f::numeric, 2), round(r::numeric, 4), trunc(f::numeric, 1), f::numeric / 3, f::numeric + 1 FROM c;
SELECT id, (d / 3)::int, (d / 3)::float8, (d / 3)::numeric(10,4), (d / 3)::text, (x / 3)::real FROM c;
SELECT 2.675::float8::numeric, round(2.675::float8::numeric, 2), (0.1::float8 + 0.2)::numeric, 1e20::float8::numeric, 1e-7::float8::numeric, 0.1::real::numeric;
SELECT 1e15::float8, 1e14::float8, 123456789012345678::float8, 0.0001::float8, 0.00001::float8, 1e6::real, 100000::real, 1.5e300::float8, 5e-324::float8;
SELECT 1e15::float8::text, 100::float8::text, 0.00001::float8::text, 1e6::real::text, 'inf'::float8::text, 'nan'::real::text, '-0'::float8::text;
SELECT 0.5::numeric(2,2)::text, (-0.5)::numeric(2,2)::text, 0::numeric(2,2), 0.001::numeric(2,4), 1234::numeric(2,-2);
SELECT 'NaN'::numeric, ' infinity '::numeric, '-INF'::numeric, '+1.50'::numeric, '1e2'::numeric, '1.50E+1'::numeric, '.5'::numeric, '5.'::numeric, '-0.00'::numeric;
SELECT 'NaN'::float8, 'infinity'::real, '-inf'::float8, ' 1.5 '::float8, '1e-310'::float8, '.5e1'::real, '0x10'::float8;
SELECT 'NaN'::float8::numeric, 'inf'::real::numeric, 'NaN'::numeric::float8, '-inf'::numeric::real;
SELECT 't'::bool, 'TRUE'::bool, ' yes '::bool, 'on'::bool, '1'::bool, 'tr'::bool, 'f'::bool, 'n'::bool, 'of'::bool, '0'::bool;
SELECT v::bool FROM (VALUES ('y'), ('Off'), (NULL)) t(v);
SELECT true::text, false::varchar, true::int, false::int, 2::bool, 0::bool, (-1)::bool, NULL::bool::int;
SELECT id, (id > 2)::int, (id > 2)::text, (id - 1)::bool FROM c;
SELECT 5::oid, (-1)::oid, '4294967295'::oid, 4294967295::oid::int, 7::oid::int8, 7::oid::text, 7::int2::oid;
SELECT id, (-id)::oid, (-id)::oid::int, id::int8::oid FROM c;
SELECT int4(2.5), float8(1), int8('12'), "numeric"(1.5::float8), text(12), bool(1);
SELECT '{1.5,2.50,NULL}'::numeric[], ARRAY[1.5, 2.5]::int[], ARRAY[1, 2]::numeric(4,1)[], ARRAY[0.1::float8]::numeric[];
-- bind 1.230 | 1e100 | -5 | yes | 1.25 | 0.1
SELECT $1::numeric, $2::float8, $3::int2, $4::bool, $5::numeric(5,1), $6::real;
-- fails
SELECT 'abc'::int;
-- fails
SELECT '1.5'::int;
-- fails
SELECT '1e3'::int8;
-- fails
SELECT ''::int;
-- fails
SELECT '1_000'::int;
-- fails
SELECT '0x10'::int;
-- fails
SELECT '32768'::int2;
-- fails
SELECT '9223372036854775808'::int8;
-- fails
SELECT (t || '.5')::int FROM c;
-- fails
SELECT (trim(t) || '0')::int2 FROM c;
-- fails
SELECT '1,5'::numeric;
-- fails
SELECT (t || 'x')::numeric FROM c;
-- fails
SELECT '1e1000000'::numeric;
-- fails
SELECT '1e400'::float8;
-- fails
SELECT '1e-400'::float8;
-- fails
SELECT '1e39'::real;
-- fails
SELECT '1.5f'::float8;
-- fails
SELECT 'o'::bool;
-- fails
SELECT 'maybe'::bool;
-- fails
SELECT 32768::int2;
-- fails
SELECT 2147483647.5::int;
-- fails
SELECT 1e10::float8::int;
-- fails
SELECT 'NaN'::float8::int;
-- fails
SELECT 'NaN'::numeric::int;
-- fails
SELECT 1e300::float8::real;
-- fails
SELECT 1e-300::float8::real;
-- fails
SELECT 1e400::float8;
-- fails
SELECT 999.95::numeric(4,1);
-- fails
SELECT d::numeric(4,1) FROM c;
-- fails
SELECT x::numeric(3,1) FROM c;
-- fails
SELECT f::numeric(4,1) FROM c;
-- fails
SELECT b::numeric(4,1) FROM c;
-- fails
SELECT (d * 100)::int2 FROM c;
-- fails
SELECT (x * 1000)::int2 FROM c;
-- fails
SELECT 'inf'::numeric(10,2);
-- refused
SELECT 'NaN'::numeric(10,2);
-- fails
SELECT (-1)::int8::oid;
-- fails
SELECT 1.5::bool;
-- fails
SELECT true::numeric;
INSERT INTO c (id, d, x, r, f, b) VALUES (6.5, 1.23456, 1.5::float8, 1 / 3.0, 1 / 3.0, 2.5::float8), (8, '1.0005', '1.500', '1', '1', '1');
SELECT * FROM c;
-- fails
INSERT INTO c (d) VALUES (1e9);
