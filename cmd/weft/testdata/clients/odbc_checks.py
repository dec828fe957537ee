"""psqlODBC, through pyodbc. ODBC_DRIVER is the path of its library."""

import os
import unittest
from datetime import datetime

import pyodbc

import fixture

ADDRESS = "Driver={ODBC_DRIVER};Server={PGHOST};Port={PGPORT};Database={PGDATABASE};UID={PGUSER};PWD={PGPASSWORD};SSLmode={PGSSLMODE};"


class Checks(unittest.TestCase):
    def cursor(self, options=""):
        conn = pyodbc.connect(ADDRESS.format(**os.environ) + "BoolsAsChar=0;" + options)
        self.addCleanup(conn.close)
        return conn.cursor()

    def test_catalog(self):
        cursor = self.cursor()
        self.assertEqual({t.table_name: t.table_type for t in cursor.tables(schema="public")}, dict.fromkeys(fixture.RELATIONS, "TABLE") | {"totals": "VIEW"})
        for table, types in {"readings": ["int8", "timestamp", "text", "numeric"], "remarks": ["int4", "int4", "text"], "totals": ["text", "int8", "numeric"]}.items():
            self.assertEqual([c.type_name for c in cursor.columns(table, schema="public")], types)
        sizes = {c.column_name: (c.data_type, c.column_size, c.decimal_digits, c.nullable) for c in cursor.columns("kinds")}
        self.assertEqual((sizes["price"], sizes["name"]), ((pyodbc.SQL_NUMERIC, 12, 2, 1), (pyodbc.SQL_WVARCHAR, 20, None, 0)))
        self.assertEqual([key.column_name for key in cursor.primaryKeys("kinds")], ["id"])
        self.assertEqual([(key.pktable_name, key.fkcolumn_name) for key in cursor.foreignKeys(foreignTable="remarks")], [("kinds", "kind_id")])
        self.assertEqual({index.index_name for index in cursor.statistics("remarks")}, {"remarks_pkey", "remarks_body_key", "remarks_by_kind"})
        self.assertEqual(cursor.procedures(schema="public").fetchall(), [])

    def test_types(self):
        cursor = self.cursor().execute("SET TimeZone = 'UTC'").execute("SELECT * FROM kinds ORDER BY id")
        rows = [dict(zip(fixture.KINDS, row, strict=True)) for row in cursor]
        self.assertEqual(rows, [fixture.KINDS | fixture.JSON_AS_TEXT | {
            "instant": datetime(2025, 1, 1), "span": "2 days 03:00:00",
            "token": str(fixture.KINDS["token"]).upper(), "numbers": "{1,NULL,3}", "words": r'{"a,b","\""}',
        }, fixture.NULL_KINDS])

    def test_parameters(self):
        for options in ("UseServerSidePrepare=1", "UseServerSidePrepare=0"):
            self.assertEqual(tuple(self.cursor(options).execute(fixture.FILTERED.format(*"???"), fixture.FILTER).fetchone()), fixture.FILTERED_ROW)

    def test_escapes(self):
        query = "SELECT {fn UCASE(sensor)}, {fn YEAR(ts)} FROM readings WHERE ts = {ts '2025-01-01 00:03:00'}"
        self.assertEqual(tuple(self.cursor().execute(query).fetchone()), ("S3", 2025))

    def test_large_result_by_declare_and_fetch(self):
        fixture.assert_all_readings(self, self.cursor("UseDeclareFetch=1;Fetch=20000").execute("SELECT * FROM readings"))

    # The driver puts a savepoint before each statement, and goes back to it on an error.
    def test_an_error_inside_a_transaction_undoes_only_its_statement(self):
        cursor = self.cursor()
        cursor.execute("CREATE TABLE scratch.odbc (n int, name text)")
        cursor.executemany("INSERT INTO scratch.odbc VALUES (?, ?)", [(1, "a"), (2, None)])
        with self.assertRaises(pyodbc.ProgrammingError) as caught:
            cursor.execute("SELECT * FROM missing")
        self.assertEqual(caught.exception.args[0], "42P01")
        self.assertEqual(cursor.execute("UPDATE scratch.odbc SET n = n + ?", 10).rowcount, 2)
        cursor.commit()
        self.assertEqual(self.cursor().execute("SELECT sum(n) FROM scratch.odbc").fetchval(), 23)


if __name__ == "__main__":
    unittest.main()
