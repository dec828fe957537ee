-- What drivers and tools send as they connect.
SET extra_float_digits = 3;
SET DateStyle = 'ISO';
SHOW DateStyle;
SET intervalstyle = POSTGRES;
SHOW IntervalStyle;
SET client_encoding TO 'utf-8';
SET NAMES 'SQL_ASCII';
SHOW client_encoding;
RESET client_encoding;
SET jit = false;
SHOW jit;
SET row_security = off;
SET check_function_bodies = false;
SET xmloption = content;
SET XML OPTION DOCUMENT;
SHOW xmloption;
SET synchronize_seqscans TO off;
SET default_tablespace = '';
SET default_table_access_method = heap;
SET synchronous_commit = 0;
SHOW synchronous_commit;
SET client_min_messages TO WARNING;
SET standard_conforming_strings = on;
SET bytea_output = 'hex';
SET lc_monetary = 'C';
SET random_page_cost = 1.10;
SHOW random_page_cost;
SHOW max_index_keys;
SHOW max_identifier_length;
SHOW password_encryption;
SHOW lc_collate;
SHOW integer_datetimes;
SHOW TRANSACTION ISOLATION LEVEL;
SHOW is_superuser;
SET SCHEMA 'public';
SHOW search_path;

-- Units.
SET work_mem = '1024MB';
SHOW work_mem;
SET work_mem = 1536;
SHOW work_mem;
-- fails
SET work_mem = 'plenty';
SET lock_timeout = '1.5s';
SHOW lock_timeout;
SET idle_in_transaction_session_timeout = '120 min';
SHOW idle_in_transaction_session_timeout;
SET idle_session_timeout TO 86400000;
SHOW idle_session_timeout;
SET statement_timeout = '90000000us';
SHOW statement_timeout;
-- fails
SET statement_timeout = -1;
-- fails
SET statement_timeout = '1MB';
-- fails
SET statement_timeout = '30d';

-- Oneself.
SHOW role;
SET ROLE weft;
RESET ALL;
SHOW role;
SHOW work_mem;
SET ROLE NONE;
RESET ROLE;
-- fails
SET ROLE nobody_at_all;
SET SESSION AUTHORIZATION weft;
SET SESSION AUTHORIZATION DEFAULT;
RESET SESSION AUTHORIZATION;
SHOW SESSION AUTHORIZATION;
-- fails
SET SESSION AUTHORIZATION nobody_at_all;
-- fails
SET is_superuser = off;

-- A client's own.
-- fails
SHOW app.tenant;
SET app.tenant = 7;
SHOW app.tenant;
RESET app.tenant;
SHOW app.tenant;
SET app.tenant = 'x';
RESET ALL;
SHOW app.tenant;
-- fails
SET no_such_thing = 1;
-- fails
RESET no_such_thing;
-- fails
SET max_index_keys = 64;
-- fails
SET jit = perhaps;
