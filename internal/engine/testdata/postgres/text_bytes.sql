SELECT '\xDEADbeef'::bytea, '\x de ad'::bytea, '\x'::bytea, ''::bytea, 'abc'::bytea, 'é\000\\\377'''::bytea, NULL::bytea;
SELECT '\xabc'::bytea -- fails
;
SELECT '\xzz'::bytea -- fails
;
SELECT 'a\b'::bytea -- fails
;
SELECT '\400'::bytea -- fails
;
SELECT x::bytea, x::bytea::text FROM (VALUES ('\x00ff'), ('a\\b'), (''), (NULL)) t(x);
SELECT $1::bytea, length($1::bytea) -- bind \x005c27
;
CREATE TABLE blobs (id int, b bytea);
INSERT INTO blobs VALUES (1, '\x1234567890'), (2, ''), (3, NULL), (4, '\x00ff5c00'), (5, 'héllo');
SELECT id, b FROM blobs ORDER BY b, id;
SELECT id, b || '\x00'::bytea, b || b, b || 'a', length(b), octet_length(b), bit_length(b), bit_count(b) FROM blobs;
SELECT id, position('\x5678'::bytea IN b), position(''::bytea IN b), substring(b FROM 2 FOR 2), substring(b FROM 3), substr(b, -1, 3), substr(b, 0) FROM blobs;
SELECT substr(b, 1, -1) FROM blobs -- fails
;
SELECT id, overlay(b PLACING '\002\003'::bytea FROM 2 FOR 3), overlay(b PLACING 'x'::bytea FROM 1) FROM blobs;
SELECT id, btrim(b, '\x9012'::bytea), ltrim(b, '\x00'::bytea), rtrim(b, '\x005c'::bytea), trim(BOTH '\xc3'::bytea FROM b) FROM blobs;
SELECT get_byte(b, 4), get_bit(b, 30), get_bit(b, 1), set_byte(b, 4, 320), set_byte(b, 0, -1), set_bit(b, 30, 0), set_bit(b, 0, 1) FROM blobs WHERE id = 1;
SELECT get_byte('a'::bytea, 1) -- fails
;
SELECT get_bit('a'::bytea, -1) -- fails
;
SELECT set_bit('a'::bytea, 0, 2) -- fails
;
SELECT id, md5(b), sha224(b), sha256(b), sha384(b), sha512(b) FROM blobs;
SELECT encode(sha256('abc'), 'hex'), md5('é');
SELECT id, encode(b, 'hex'), encode(b, 'base64'), encode(b, 'escape'), encode(b, 'HEX') FROM blobs;
SELECT encode(repeat('a', 56)::bytea, 'base64'), encode(repeat('a', 57)::bytea, 'base64'), encode(repeat('a', 120)::bytea, 'base64');
SELECT decode('MTIzAAE=', 'base64'), decode(E'MT Iz\nAA==', 'base64'), decode('00 fF', 'hex'), decode('a\000\\', 'escape'), decode('', 'hex');
SELECT decode('MTI', 'base64') -- fails
;
SELECT decode('M!Iz', 'base64') -- fails
;
SELECT decode('0', 'hex') -- fails
;
SELECT encode('a', 'rot13') -- fails
;
SELECT convert_to('é€', 'UTF8'), convert_to('é', 'LATIN1'), convert_to('€', 'WIN1252'), convert_to('ж', 'koi8-r'), convert_to('é', 'SQL_ASCII'), convert_to(chr(133), 'LATIN2');
SELECT convert_from('\xc3a9', 'utf-8'), convert_from('\xe9', 'ISO-8859-1'), convert_from('\x80', 'windows-1252'), convert('\xe9', 'LATIN1', 'UTF8'), length('\xc3a9'::bytea, 'UTF8');
SELECT convert_from('\xff', 'UTF8') -- fails
;
SELECT convert_from('\x00', 'UTF8') -- fails
;
SELECT convert_from('\x81', 'WIN1252') -- fails
;
SELECT convert_to('日', 'LATIN1') -- fails
;
SELECT convert_to('a', 'nothing') -- fails
;
SELECT convert_to('日', 'SJIS') -- refused
;
SELECT string_agg(b, '\x2c'::bytea ORDER BY id), string_agg(b, NULL ORDER BY id), string_agg(b, b ORDER BY id DESC), string_agg(b, '') FILTER (WHERE id = 3) FROM blobs;
SELECT id, b LIKE 'h__llo', b LIKE '%\\\\%', b NOT LIKE '\x1225'::bytea, b LIKE 'h#_%'::bytea ESCAPE '#'::bytea FROM blobs;
SELECT B'1010', X'1F', B'', '101'::varbit, 'x0a'::varbit, '101'::bit, '101'::bit(5), '10111'::varbit(3), B'101'::text;
SELECT '102'::varbit -- fails
;
SELECT B'10001' || B'011', B'10001' & B'01101', B'10001' | B'01101', B'10001' # B'01101', ~B'10001';
SELECT B'10001' << 3, B'10001' >> 2, B'10001' << -1, B'10001' >> 9, B'' << 1;
SELECT B'10' & B'1' -- fails
;
SELECT 44::bit(10), 44::bit(3), (-44)::bit(12), (-1)::bit(40), 5::int8::bit(66), 3::bit, 0::bit(4);
SELECT B'1110'::int, X'FFFFFFFF'::int, X'FFFFFFFF'::int8, B''::int, ('x' || substr(md5('a'), 1, 16))::bit(64)::int8, ('x' || 'ff')::bit(8)::int;
SELECT X'1FFFFFFFF'::int -- fails
;
SELECT length(B'10111'), bit_length(B'10111'), octet_length(B'101111011'), bit_count(B'10111'), position(B'010' IN B'000001101011'), position(B'' IN B'1'), position(B'' IN B'');
SELECT substring(B'110010111111' FROM 3 FOR 2), substring(B'1100' FROM 0), substring(B'1100' FROM 9), overlay(B'01010101010101010' PLACING B'11111' FROM 2 FOR 3);
SELECT get_bit(B'101010101010101010', 6), set_bit(B'101010101010101010', 6, 0);
SELECT get_bit(B'1', 1) -- fails
;
CREATE TABLE flags (f bit(3), v varbit(4));
INSERT INTO flags VALUES (B'101', B'1'), ('110', ''), (NULL, B'0111'), (B'111', B'10');
INSERT INTO flags (f) VALUES (B'10') -- fails
;
INSERT INTO flags (v) VALUES (B'10101') -- fails
;
SELECT f, v, f || v, f & B'011', length(v), f = '101', v < B'10' FROM flags ORDER BY v;
SELECT bit_and(f), bit_or(f), bit_xor(f) FROM flags;
