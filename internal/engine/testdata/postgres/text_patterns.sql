CREATE TABLE lines (id int, s text, p text);
INSERT INTO lines VALUES (1, 'abc', 'a%'), (2, 'a_c', 'a\_c'), (3, '50%', '%\%'), (4, 'a\c', 'a\\c'), (5, 'Éa K', 'é%'), (6, '', ''), (7, NULL, '%'), (8, E'one\ntwo', 'ONE_t%'), (9, 'x', NULL);
SELECT 'abc' LIKE 'abc', 'abc' LIKE 'a%', 'abc' LIKE '_b_', 'abc' LIKE 'c', 'é' LIKE '_', '' LIKE '%', '' LIKE '_', 'a' LIKE NULL, NULL LIKE 'a';
SELECT 'a_b' LIKE 'a\_b', 'axb' LIKE 'a\_b', 'a%' LIKE 'a\%', 'a\b' LIKE 'a\\b', 'ab' LIKE 'a\b', 'a\b' LIKE 'a\b', 'é_é' LIKE '_\__';
SELECT id, s LIKE 'a%', s NOT LIKE 'a%', s LIKE 'a\_%', s NOT LIKE 'a\_%', s LIKE 'a\__', s LIKE '%\%', s NOT LIKE 'a\\c' FROM lines;
SELECT id, s LIKE p, s NOT LIKE p, s ILIKE p, s NOT ILIKE p FROM lines;
SELECT id, s ~~ '_b_', s !~~ '_b_', s ~~* 'A%', s !~~* 'A\_%' FROM lines;
SELECT 'ABC' ILIKE 'a_c', 'É' ILIKE 'é', 'Éa' ILIKE 'ÉA', U&'\212A' ILIKE 'k', 'İ' ILIKE 'i';
SELECT 'a_c' LIKE 'a#_c' ESCAPE '#', 'a\c' LIKE 'a\c' ESCAPE '#', 'a#' LIKE 'a##' ESCAPE '#', 'a\c' LIKE 'a\_' ESCAPE '', 'a%' LIKE 'aé%' ESCAPE 'é', 'a%' LIKE 'a%%' ESCAPE '%', 'a' LIKE 'a' ESCAPE NULL;
SELECT 'A_' ILIKE 'aX_' ESCAPE 'X', 'a\' LIKE 'a#\' ESCAPE '#', 'a_' LIKE 'a\_' ESCAPE '\';
SELECT id, s LIKE p ESCAPE '', s LIKE p ESCAPE 'a', s NOT ILIKE 'A!_C' ESCAPE '!' FROM lines;
SELECT 'a' LIKE 'a' ESCAPE 'xy' -- fails
;
SELECT 'ab' LIKE 'a\' -- fails
;
SELECT 'a' LIKE 'a\', 'b' LIKE 'a\';
SELECT id FROM lines WHERE s LIKE $1 -- bind a\_%
;
SELECT id FROM lines WHERE s ILIKE '%' || $1 || '%' -- bind B
;
SELECT id, s LIKE ANY (ARRAY['a\_%', '5%']), s NOT LIKE ALL (ARRAY['a%', 'x']), s ILIKE ANY (ARRAY['ABC']), s ~ ANY (ARRAY['^a', 'o$']) FROM lines;
SELECT 1 LIKE '1' -- fails
;
SELECT 'abc' SIMILAR TO 'abc', 'abc' SIMILAR TO 'a', 'abc' SIMILAR TO '%(b|d)%', 'abc' SIMILAR TO '(b|c)%', '-abc-' SIMILAR TO '%\mabc\M%', 'abc' NOT SIMILAR TO 'a_c';
SELECT 'a.c' SIMILAR TO 'a.c', 'abc' SIMILAR TO 'a.c', 'aab' SIMILAR TO 'a{2}b+c?', '_' SIMILAR TO '[_%]', 'x' SIMILAR TO '[_%]', '^$' SIMILAR TO '^$', 'a|b' SIMILAR TO 'a#|b' ESCAPE '#', 'a\' SIMILAR TO 'a\' ESCAPE '';
SELECT similar_to_escape('[[:alpha:]_]%'), similar_to_escape('[]_]_'), similar_to_escape('[^]_]_'), similar_to_escape('[^^]_'), similar_to_escape('[\]_]_'), similar_to_escape('[\a]_'), similar_to_escape('a\');
SELECT id, s SIMILAR TO '[a-z]+', s SIMILAR TO p, s SIMILAR TO 'one_two' FROM lines;
SELECT substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#'), substring('foobar' FROM '#"o_b#"%' FOR '#'), substring('aaab' SIMILAR 'a*#"a*#"%' ESCAPE '#'), substring('abc' SIMILAR 'a#"%' ESCAPE '#'), substring('abc' SIMILAR 'a%' ESCAPE '#');
SELECT substring('a' SIMILAR '#"#"#"' ESCAPE '#') -- fails
;
SELECT 'thomas' ~ 't.*ma', 'thomas' ~* 'T.*ma', 'thomas' !~ 't.*max', 'thomas' !~* 'T.*ma', 'abc' ~ '', 'a' ~ NULL, NULL ~ 'a';
SELECT id, s ~ '^a.c$', s ~ 'e.t', s ~ '^two', s ~ '(?n)^two', s ~ '(?n)e.t', s ~* '^é', s ~* 'a k', s !~ '\d' FROM lines;
SELECT 'é' ~ '\w', 'é' ~ '[[:alpha:]]', U&'\212A' ~* 'k', E'\x0b' ~ '\s', E'a\n' ~ 'a$', E'a\b' ~ 'a\b', 'a\' ~ 'a\B', 'aéb' ~ '\Y';
SELECT 'a cat' ~ '\mcat\M', 'scat' ~ '\mcat', 'a cat' ~ '\ycat\y', 'a b' ~ '\M.\m', 'ab' ~ '\Aab\Z', 'a b' ~ '[[:<:]]b[[:>:]]';
SELECT 'abab' ~ '^(ab)\1$', 'abAB' ~* '^(ab)\1$', 'abc' ~ '(.)\1', 'foobar' ~ 'foo(?=bar)', 'foobar' ~ 'foo(?!bar)', 'foobar' ~ '(?<=fo+)bar', 'foobar' ~ '(?<!o)bar';
SELECT 'a.c' ~ '***=a.c', 'abc' ~ '(?q)a.c', 'ABC' ~ '(?ix) a b c # letters', 'a{b' ~ 'a{b', 'a]' ~ '[]]', 'é' ~ '\u00e9', 'A' ~ '\101', '-' ~ '[\w-]';
SELECT 'a' ~ '(' -- fails
;
SELECT 'a' ~ '*a' -- fails
;
SELECT 'a' ~ '[b-a]' -- fails
;
SELECT 'a' ~ 'a{256}' -- fails
;
SELECT 'a' ~ '\p{L}' -- fails
;
SELECT 'a' ~ '(?P<x>a)' -- fails
;
SELECT 'a' ~ '(a)\2' -- fails
;
SELECT s ~ (s || '(') FROM lines -- fails
;
SELECT 'a' ~ '(?b)a' -- refused
;
SELECT ' ' ~ '[[.space.]]' -- refused
;
SELECT id, 'abc 50%' ~ s FROM lines WHERE id <> 4;
SELECT id FROM lines WHERE s ~* $1 -- bind ^A.C
;
SELECT regexp_like('Hello', 'hello'), regexp_like('Hello', 'hello', 'i'), regexp_like('Hello', 'hello', 'ic'), regexp_like('a.', '.', 'q'), regexp_like('a', 'a', NULL);
SELECT regexp_like('a', 'a', 'g') -- fails
;
SELECT regexp_like('a', 'a', 'z') -- fails
;
SELECT substring('foobar' FROM 'o.b'), substring('foobar' FROM 'o(.)b'), substring('foobar' FROM 'x'), substring('foobar' FROM 'f(x)?'), substring('foobar' FROM 'x*'), substring('foobar', '(x*)f');
SELECT substring('abcd' FROM 'a|ab|abc'), substring('XY1234Z', 'Y*([0-9]{1,3})'), substring('XY1234Z', 'Y*?([0-9]{1,3})'), substring('weeknights', '(week|wee)(night|knights)');
SELECT id, substring(s FROM '\w+$'), substring(s FROM '^(.)'), substring(s FROM '[a-z]*') FROM lines;
SELECT regexp_match('foobarbequebaz', 'bar.*que'), regexp_match('foobarbequebaz', '(bar)(beque)'), regexp_match('a', 'b'), regexp_match('a', '(a)(b)?'), regexp_match('a', '(b*)a'), regexp_match('A', 'a', 'i');
SELECT regexp_match('abc01234xyz', '(.*)(\d+)(.*)'), regexp_match('abc01234xyz', '(.*?)(\d+)(.*)'), regexp_match('abc01234xyz', '(?:(.*?)(\d+)(.*)){1,1}');
SELECT regexp_match('abcd', '(a|ab)(c|bcd)(d*)'), regexp_match('ab', '((a)|(b))*'), regexp_match('aaa', '(a*)+'), regexp_match('bc', '(a*)*'), (regexp_match('k=v', '(\w)=(\w)'))[2];
SELECT id, regexp_match(s, '(\w)(\W)') FROM lines;
SELECT regexp_match('a', 'a', 'g') -- fails
;
SELECT regexp_matches('foobarbequebazilbarfbonk', '(b[^b]+)(b[^b]+)', 'g');
SELECT regexp_matches('foo', 'not there');
SELECT * FROM regexp_matches('abé', 'b*', 'g');
SELECT id, regexp_matches(s, '[a-c]') FROM lines;
SELECT id, m[1] FROM lines, regexp_matches(s, '(?n)^(.)', 'g') AS m;
SELECT regexp_replace('foobarbaz', 'b..', 'X'), regexp_replace('foobarbaz', 'b..', 'X', 'g'), regexp_replace('foobarbaz', 'b(..)', 'X\1Y', 'g'), regexp_replace('aA', 'a', '[\&]', 'gi');
SELECT regexp_replace('abc', 'b', '\\'), regexp_replace('abc', 'b', '\0\2\x\'), regexp_replace('abc', '(x)?b', '<\1>'), regexp_replace('abc', 'b', '$1'), regexp_replace('abc', 'b', '\é'), regexp_replace('abc', 'b', NULL);
SELECT regexp_replace('abc', 'b*', '-', 'g'), regexp_replace('é日', '', '-', 'g'), regexp_replace('aaa', '^a', '', 'g'), regexp_replace('abc', '$', '!'), regexp_replace('abcd', 'a|ab', '');
SELECT regexp_replace('1234567', '(\d)(?=(\d{3})+$)', '\1,', 'g'), regexp_replace('the the cat', '\m(\w+) \1\M', '\1'), regexp_replace('<a><b>', '<.*?>', '', 'g');
SELECT regexp_replace('A PostgreSQL function', 'a|e|i|o|u', 'X', 1, 0, 'i'), regexp_replace('A PostgreSQL function', 'a|e|i|o|u', 'X', 1, 3, 'gi'), regexp_replace('éaéa', 'a', 'X', 3), regexp_replace('aaa', 'a', 'X', 2, 2), regexp_replace('a', '', 'X', 3);
SELECT regexp_replace('https://www.example.org/a/b', '^https?://(?:www\.)?([^/]+)/.*$', '\1');
SELECT id, regexp_replace(s, '\W+', ' ', 'g'), regexp_replace(s, '^(.)(.)', '\2\1'), regexp_replace(s, 'c', p) FROM lines;
SELECT regexp_replace($1, $2, $3, $4) -- bind a1b22 | \d+ | # | g
;
SELECT regexp_replace('a', 'a', 'b', 0) -- fails
;
SELECT regexp_replace('a', 'a', 'b', 1, -1) -- fails
;
SELECT regexp_count('ABCABCAXYaxy', 'A.'), regexp_count('ABCABCAXYaxy', 'A.', 1, 'i'), regexp_count('ABCABC', 'A', 2), regexp_count('é日', ''), regexp_count('a', '', 2), regexp_count('a', '', 3), regexp_count('aa', '^a', 2);
SELECT id, regexp_count(s, '\w'), regexp_instr(s, 'a'), regexp_substr(s, '\w+', 1, 2) FROM lines;
SELECT regexp_instr('number of your street, town zip, FR', '[^,]+', 1, 2), regexp_instr('ABCDEFGHI', '(c..)(...)', 1, 1, 0, 'i', 2), regexp_instr('é日x', '日', 1, 1, 1), regexp_instr('a', 'b');
SELECT regexp_instr('ab', 'b', 1, 1, 0, '', 1), regexp_instr('ab', '(b)', 1, 1, 0, '', 2), regexp_instr('ab', '(x)?b', 1, 1, 0, '', 1), regexp_substr('ab', 'b', 1, 1, '', 1);
SELECT regexp_instr('a', 'a', 1, 1, 2) -- fails
;
SELECT regexp_substr('number of your street, town zip, FR', '[^,]+', 1, 2), regexp_substr('ABCDEFGHI', '(c..)(...)', 1, 1, 'i', 2), regexp_substr('abc', '(b)c'), regexp_substr('abc', '.', 3), regexp_substr('abc', 'x');
SELECT regexp_substr('a', 'a', 1, 0) -- fails
;
SELECT regexp_split_to_array('the quick  brown', '\s+'), regexp_split_to_array('the é', '\s*'), regexp_split_to_array('abc', ''), regexp_split_to_array(',a,', ','), regexp_split_to_array('', ','), regexp_split_to_array('aXbxc', 'x', 'i');
SELECT regexp_split_to_array('camelCaseName', '(?=[A-Z])'), regexp_split_to_array(NULL, ',');
SELECT regexp_split_to_table('a, b,c', ',\s*');
SELECT id, word FROM lines, regexp_split_to_table(s, '\W') AS word;
SELECT regexp_split_to_array('a', 'a', 'g') -- fails
;
