-- Functions and casts that ask about the session or the catalog.
CREATE SCHEMA "North Side";
CREATE TABLE "North Side"."order" (id int PRIMARY KEY);
CREATE TABLE towns (id int, name text);
CREATE VIEW names AS SELECT name, id::numeric(5,1) AS n, name::varchar(3) AS short FROM towns;
SELECT version() LIKE 'PostgreSQL 15.%', current_user, session_user, user, current_role, current_schema, current_schema();
SELECT current_database() = current_catalog, pg_typeof(current_database()), pg_backend_pid() > 0, inet_server_port() > 0, pg_postmaster_start_time() <= now();
SELECT current_schemas(true), current_schemas(false), (current_schemas(true))[1];
SELECT pg_is_in_recovery(), pg_my_temp_schema(), getdatabaseencoding(), pg_encoding_to_char(6), pg_char_to_encoding('UTF8');
SELECT pg_advisory_unlock_all(), pg_sleep(0.001), pg_sleep(NULL);
-- refused
SELECT pg_advisory_lock(1);
SELECT txid_current() = txid_current(), count(*) FROM pg_stat_activity WHERE pid = pg_backend_pid() AND state = 'active' AND usename = current_user;

SELECT current_setting('search_path'), current_setting('no.such', true), current_setting('standard_conforming_strings');
-- fails
SELECT current_setting('nothing');
SELECT current_setting(name) FROM (VALUES ('DateStyle'), ('client_encoding')) AS v (name);
SELECT current_setting('application_name'), set_config('application_name', 'maps', false), current_setting('application_name');
SHOW application_name;
-- bind ann
SELECT set_config('app.user', $1, false);
SELECT set_config('app.user', 'bob', false) WHERE false;
SELECT set_config('app.user', 'cy', true);
SELECT current_setting('app.user');
BEGIN;
SELECT set_config('TimeZone', 'Asia/Tokyo', true);
SELECT '2024-01-01 00:00+00'::timestamptz;
COMMIT;
SHOW TimeZone;
-- fails
SELECT set_config('statement_timeout', 'soon', false);
SET statement_timeout = '1min';
SELECT name, setting, unit, vartype FROM pg_settings WHERE name IN ('statement_timeout', 'max_index_keys', 'standard_conforming_strings') ORDER BY 1;

SELECT pg_typeof(1), pg_typeof(1.5), pg_typeof('a'::varchar(2)), pg_typeof(ARRAY[1]), pg_typeof(now())::text;
SELECT pg_typeof(sum(n)), pg_typeof(count(*)) FROM (VALUES (1), (2)) AS v (n);
SELECT format_type(23, NULL), format_type(1043, 14), format_type(1700, 327686), format_type(1184, 3), format_type(1015, 9), format_type(1042, -1), format_type(1042, NULL),
  format_type(0, NULL), format_type(999999, NULL), format_type(NULL, 1), format_type(18, -1);
SELECT 'int'::regtype, 'varchar(3)[]'::regtype, 'double precision'::regtype::oid, 1184::regtype, 'pg_catalog.int8'::regtype::int, '25'::regtype, to_regtype('nothing');
-- fails
SELECT 'nothing'::regtype;
SELECT 'towns'::regclass, 'PUBLIC.Towns'::regclass, '"North Side"."order"'::regclass, 'pg_class'::regclass::oid, 1247::regclass, 0::regclass, 1::regclass;
SELECT 'information_schema.tables'::regclass, 'pg_catalog.pg_type'::regclass::text, to_regclass('nothing'), to_regclass('no.thing'), to_regclass(NULL);
-- fails
SELECT 'nothing'::regclass;
-- fails
SELECT 'no.thing'::regclass;
-- fails
SELECT 'a b'::regclass;
-- bind towns | towns
SELECT $1::regclass, $2::text::regclass::oid = 'towns'::regclass;
SELECT tablename::text::regclass, to_regclass(quote_ident(schemaname) || '.' || quote_ident(tablename)) FROM pg_tables WHERE schemaname = 'public';
SELECT 'public'::regnamespace::oid, 11::regnamespace, '"North Side"'::regnamespace, to_regnamespace('nothing'), 10::regrole, to_regrole('nobody');
SELECT 'array_in'::regproc, 'pg_catalog.array_recv'::regproc::oid, 0::regproc, 'lower(text)'::regprocedure, to_regproc('nothing');
SELECT relname, pg_table_is_visible(oid), pg_get_userbyid(relowner) FROM pg_class WHERE relname IN ('towns', 'order', 'pg_class', 'columns') ORDER BY 1;
SELECT pg_table_is_visible(1), pg_type_is_visible(23), pg_get_userbyid(1), pg_get_viewdef(1), pg_get_indexdef(1), pg_get_constraintdef(1), obj_description(1), col_description(1, 1);
SET search_path = "North Side", nowhere;
SELECT '"order"'::regclass, 'public.towns'::regclass, current_schema, current_schemas(false);
RESET search_path;

SELECT has_table_privilege('towns', 'select'), has_table_privilege(current_user, 'towns', 'INSERT, update'), has_table_privilege('towns'::regclass, 'SELECT WITH GRANT OPTION'),
  has_schema_privilege('public', 'usage'), has_database_privilege(current_database(), 'connect'), has_column_privilege('towns', 'id', 'select'),
  has_any_column_privilege('towns', 'select'), has_table_privilege(1::oid, 'select'), pg_has_role(10::oid, 'usage'), has_function_privilege('lower(text)', 'execute');
-- fails
SELECT has_table_privilege('towns', 'fly');
-- fails
SELECT has_table_privilege('nothing', 'select');
-- fails
SELECT has_table_privilege('nobody', 'towns', 'select');
SELECT pg_size_pretty(n) FROM (VALUES (0::int8), (10239), (10240), (10752), (10485247), (10485248), (-20480), (5000000000000), (9000000000000000000)) AS v (n);
SELECT pg_table_size('towns') >= 0, pg_total_relation_size('names'), pg_relation_size(1), pg_database_size(current_database()) >= 0;
SELECT * FROM pg_get_keywords() WHERE word IN ('select', 'int', 'abort', 'left', 'day') ORDER BY 1;
SELECT * FROM information_schema._pg_expandarray('{5,6}'::int2[]);

-- What the catalog says of itself.
SELECT oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typelem, typarray, typinput, typoutput, typreceive, typsend, typalign, typstorage, typcollation, typsubscript
FROM pg_type WHERE oid < 30 AND oid <> 27 AND oid <> 29 OR oid IN (30, 114, 700, 701, 705, 1007, 1009, 1016, 1033, 1042, 1043, 1082, 1083, 1114, 1184, 1186, 1266, 1560, 1562, 1700, 2205, 2249, 2278, 2287, 2950, 3802) ORDER BY oid;
SELECT oid, relname, relkind, relnatts FROM pg_class WHERE relname IN ('pg_class', 'pg_type', 'pg_attribute', 'pg_namespace', 'pg_proc', 'pg_rewrite') ORDER BY 1;
SELECT oid, nspname FROM pg_namespace WHERE nspname IN ('pg_catalog', 'public') ORDER BY 1;
SELECT * FROM pg_enum;
SELECT * FROM pg_trigger;
SELECT * FROM pg_matviews;
SELECT * FROM pg_inherits;
SELECT pg_encoding_to_char(encoding), datcollate, datallowconn FROM pg_database WHERE datname = current_database();
SELECT rolname, rolsuper, rolcanlogin, rolpassword FROM pg_roles WHERE oid = 10;
SELECT name, utc_offset FROM pg_timezone_names WHERE name = 'Asia/Tokyo';
SELECT pg_get_function_arguments(oid), pg_get_function_result(oid), prokind, proargtypes FROM pg_proc WHERE proname = 'format_type';
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'names'::regclass ORDER BY attnum;
COMMENT ON VIEW names IS 'short';
COMMENT ON COLUMN names.n IS 'number';
COMMENT ON SCHEMA "North Side" IS 'cold';
SELECT obj_description('names'::regclass), col_description('names'::regclass, 2), obj_description('"North Side"'::regnamespace, 'pg_namespace');
COMMENT ON VIEW names IS NULL;
DROP SCHEMA "North Side" CASCADE;
CREATE SCHEMA "North Side";
SELECT obj_description('names'::regclass), obj_description('"North Side"'::regnamespace, 'pg_namespace');
SELECT view_name, table_name FROM information_schema.view_table_usage WHERE view_schema = 'public';
