CREATE TABLE words (id int, s text, n int);
INSERT INTO words VALUES (1, 'hello world', 2), (2, '', 0), (3, NULL, 1), (4, 'Ünï çödé ß', -2), (5, '  a,b,,c  ', 3), (6, '日本語😀', NULL), (7, U&'e\0301a\00a0', 40);
SELECT 'Post' || 'greSQL', 'a' || NULL, NULL || 'a', '' || '';
SELECT 'n' || 1, 2 || 'n', 'x' || 1.50, 'b' || true, 'd' || DATE '2024-02-29', 'f' || 1.5::float8;
SELECT id, s || n, n || s, s || s || '!' FROM words;
SELECT 1 || 2 -- fails
;
SELECT $1 || '-' || $2 -- bind a | b
;
SELECT $1 || 'x' -- bind NULL
;
SELECT concat('a', 1, NULL, 2.50, true, false, DATE '2024-01-02'), concat(NULL), concat('');
SELECT concat(TIMESTAMP '2024-01-02 03:04:05.6', '|', INTERVAL '1 day 2 hours', '|', ARRAY[1, 2], '|', '\x01ff'::bytea, '|', 1e20::float8);
SELECT concat_ws(',', 'a', NULL, 2, '', true), concat_ws(NULL, 'a', 'b'), concat_ws(',', NULL), concat_ws('', 'a', 'b');
SELECT id, concat(s, n, n > 1), concat_ws(s, 'x', n, 'y') FROM words;
SELECT concat(VARIADIC ARRAY['a', NULL, 'b']), concat_ws('-', VARIADIC ARRAY[1, 2, 3]);
SELECT id, length(s), char_length(s), character_length(s), octet_length(s), bit_length(s) FROM words;
SELECT length('jose'), length(''), length(NULL), length('josé') / 3;
SELECT length(1) -- fails
;
SELECT id, upper(s), lower(s), initcap(s) FROM words;
SELECT upper('straße é'), lower('ÀÉÎ ABC İ'), initcap('hi THOMAS o''neil 1st a_b éa aéb');
SELECT upper(lower(upper(lower(upper(s || 'x'))))) FROM words;
SELECT lower(s), count(*) FROM words GROUP BY lower(s) ORDER BY lower(s);
SELECT upper(max(s)), lower(min(s)) FROM words;
SELECT position('om' IN 'Thomas'), position('' IN 'a'), position('x' IN ''), position('' IN ''), strpos('日本語', '語'), strpos('a', NULL);
SELECT id, position('o' IN s), strpos(s, 'é'), strpos('hello world!', s) FROM words;
SELECT substring('Thomas' FROM 2 FOR 3), substring('Thomas' FROM 3), substring('Thomas' FOR 2), substring('Thomas', 2, 0);
SELECT substring('hello', 0, 2), substring('hello', -1, 3), substring('hello', -5, 2), substring('hello', -2), substring('hello', 9), substr('hello', 0);
SELECT substr('hello', 2147483647, 2147483647), substr('hello', 2, 2147483647), substr('hello', -2147483647, 2147483647), substr('hello', -2147483647);
SELECT substring('hello', 2, -1) -- fails
;
SELECT substring(NULL::text, 2, -1), substring('a', NULL::int, -1), substring('a', 0, NULL::int);
SELECT id, substr(s, n), substr(s, n, 4), substr(s, 2, abs(n)), substring(s FROM 2 FOR 2) FROM words;
SELECT substr(s, 1, n) FROM words -- fails
;
SELECT substr($1, $2, $3) -- bind héllo | 0 | 3
;
SELECT overlay('Txxxxas' PLACING 'hom' FROM 2 FOR 4), overlay('日本語' PLACING 'é' FROM 2), overlay('abc' PLACING 'X' FROM 9), overlay('abcdef' PLACING 'X' FROM 4 FOR -2);
SELECT overlay('abc' PLACING 'X' FROM 0) -- fails
;
SELECT overlay('abc' PLACING 'X' FROM 2 FOR 2147483647) -- fails
;
SELECT id, left(s, n), right(s, n), left(s, 2), right(s, -1) FROM words;
SELECT left('abc', 0), right('abc', 0), left('abc', -9), right('abc', -9), left('abc', 2147483647);
SELECT lpad('hi', 5, 'xy'), rpad('hi', 5, 'xy'), lpad('hi', 4), rpad('hi', 4), lpad('hello', 2), rpad('hello', 2, 'x'), lpad('a', -1), lpad('a', 3, ''), rpad('abc', 2, '');
SELECT id, lpad(s, n, 'é日'), rpad(s, n), lpad('x', 4, s), lpad(id::text, 3, '0') FROM words;
SELECT length(lpad('a', 100000, 'éx'));
SELECT lpad('a', 2000000000) -- fails
;
SELECT trim('  a  '), ltrim('  a  '), rtrim('  a  '), btrim(E'\t a \n'), trim(BOTH 'xy' FROM 'yxTomxx'), trim(LEADING 'x' FROM 'xxax'), trim(TRAILING FROM 'a  ');
SELECT id, trim(s), btrim(s, ' hdß'), ltrim(s, '日Ü'), rtrim(s, ''), btrim('hold', s) FROM words;
SELECT split_part('a~@~b~@~c', '~@~', 2), split_part('a,b,c', ',', -1), split_part('a,b,c', ',', -4), split_part('a,b', ',', 3), split_part('', ',', 1);
SELECT split_part('abc', '', 1), split_part('abc', '', -1), split_part('abc', '', 2), split_part('aaa', 'aa', -1), split_part(NULL, ',', 1), split_part('a', NULL, 1), split_part('a', ',', NULL);
SELECT split_part('a,b', ',', 0) -- fails
;
SELECT id, split_part(s, ',', 2), split_part(s, ' ', -1), split_part(s, ',', nullif(n, 0)) FROM words;
SELECT replace('abcdefabcdef', 'cd', 'XX'), replace('abc', '', 'x'), replace('aaa', 'aa', ''), replace('a', 'a', NULL);
SELECT id, replace(s, 'l', s), replace('hello world!', s, '*') FROM words;
SELECT replace(repeat('a', 100000), 'a', repeat('b', 100000)) -- fails
;
SELECT translate('12345', '143', 'ax'), translate('héé', 'éhé', 'e'), translate('abc', '', 'x'), translate('', 'a', 'b');
SELECT id, translate(s, 'lö語', '1日'), reverse(s), repeat(s, n) FROM words;
SELECT repeat('Pg', 4), repeat('a', 0), repeat('a', -3), repeat('', 5), reverse(E'a\r\nb');
SELECT repeat('abc', 1000000000) -- fails
;
SELECT ascii('x'), ascii(''), ascii('é'), ascii('😀a'), chr(65), chr(233), chr(128512), chr(NULL);
SELECT id, ascii(s), chr(id + 64), chr(id + 65535) FROM words;
SELECT chr(0) -- fails
;
SELECT chr(-1) -- fails
;
SELECT chr(55296) -- fails
;
SELECT chr(1114112) -- fails
;
SELECT starts_with('alphabet', 'alph'), 'alphabet' ^@ 'b', starts_with('', ''), starts_with('a', NULL);
SELECT id FROM words WHERE s ^@ '日';
SELECT 'a' ~<~ 'b', 'b' ~<=~ 'a', 'é' ~>~ 'z', 'a' ~>=~ 'a';
SELECT id, md5(s) FROM words;
SELECT to_hex(255), to_hex(0), to_hex(-1), to_hex(-1::int8), to_hex(9223372036854775807), to_hex(2147483647);
SELECT quote_ident('abc'), quote_ident('Abc'), quote_ident('a b'), quote_ident('a"b'), quote_ident(''), quote_ident('1a'), quote_ident('é'), quote_ident('a$'), quote_ident('_a1');
SELECT quote_ident('select'), quote_ident('user'), quote_ident('between'), quote_ident('left'), quote_ident('name'), quote_ident('json'), quote_ident('system_user'), quote_ident('time');
SELECT quote_literal('O''Reilly'), quote_literal('a\b'), quote_literal(42.5), quote_literal(true), quote_literal(NULL), quote_literal('');
SELECT id, quote_nullable(s), quote_nullable(n) FROM words;
SELECT parse_ident('"SomeSchema".someTable'), parse_ident(' a . "b""c" . É$1 '), parse_ident('f.g(int)', false), parse_ident('a.b[]', strict => false);
SELECT parse_ident('a.') -- fails
;
SELECT parse_ident('a b') -- fails
;
SELECT parse_ident('""') -- fails
;
SELECT parse_ident('1a') -- fails
;
SELECT format('Hello %s, %1$s %%', 'World'), format('plain'), format(NULL), format('%s|%s|%s', NULL, true, 1.50);
SELECT format('INSERT INTO %I VALUES (%L, %L, %L)', 'Foo bar', E'O''Re\\illy', NULL, 5);
SELECT format('|%10s|%-10s|%*s|%*s|%-*s|%-*s|', 'é', 'é', 4, 'a', -4, 'b', 4, 'c', -4, 'd');
SELECT format('%3$s %2$s %s', 'one', 'two', 'three'), format('|%*2$s|', 'foo', 10, 'bar'), format('|%1$*2$s|', 'foo', 10), format('|%*s|', NULL, 'a'), format('%2s', 'long');
SELECT format('%s and %s', VARIADIC ARRAY['a', 'b']);
SELECT id, format('%s=%L', id, s) FROM words;
SELECT format('%s %s', 1) -- fails
;
SELECT format('%d', 1) -- fails
;
SELECT format('%', 1) -- fails
;
SELECT format('%0$s', 1) -- fails
;
SELECT format('%I', NULL) -- fails
;
SELECT format('%*s', 'x', 'y') -- fails
;
SELECT format('%99999999999s', 1) -- fails
;
SELECT normalize(U&'\0061\0308bc'), length(normalize('ä', NFD)), normalize('ﬁ²', NFKC), normalize('ﬁé', NFKD) = U&'fie\0301';
SELECT id, s IS NORMALIZED, s IS NFD NORMALIZED, s IS NOT NFKC NORMALIZED FROM words;
SELECT unistr('d\0061t\+000061'), unistr('d\u0061t\U00000061'), unistr('\D83D\DE00 \\'), unistr('');
SELECT unistr('\00') -- fails
;
SELECT unistr('\D83Dx') -- fails
;
SELECT unistr('\+110000') -- fails
;
SELECT to_ascii('é') -- fails
;
SELECT string_agg(s, '|' ORDER BY id), string_agg(s, NULL ORDER BY id DESC), string_agg(s, '') FILTER (WHERE id > 9) FROM words;
SELECT string_agg(s, n::text ORDER BY id), string_agg(s, n::text ORDER BY id) FILTER (WHERE id > 2), string_agg(s, s) FILTER (WHERE id = 3) FROM words;
SELECT string_agg(DISTINCT x, ','), string_agg(DISTINCT x, ',' ORDER BY x DESC) FROM (VALUES ('b'), ('c'), ('a'), ('b'), (NULL)) t(x);
SELECT id, string_agg(s, '/') OVER (ORDER BY id), string_agg(s, id::text) OVER (ORDER BY id ROWS 1 PRECEDING) FROM words;
SELECT string_agg(id::text, $1 ORDER BY id) FROM words -- bind +
;
SELECT string_to_table('xx~^~yy~^~zz', '~^~', 'yy');
SELECT * FROM string_to_table('aé', NULL);
SELECT * FROM string_to_table('a,b', '') AS t(x);
SELECT id, string_to_table(s, ',') FROM words;
