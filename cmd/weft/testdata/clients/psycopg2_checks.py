import io
import unittest

import psycopg2
from psycopg2 import errors, extras

import fixture

extras.register_uuid()


class Checks(unittest.TestCase):
    def setUp(self):
        self.conn = psycopg2.connect("")
        self.addCleanup(self.conn.close)
        self.cursor = self.conn.cursor()

    def rows(self, query, *args):
        self.cursor.execute(query, args)
        return self.cursor.fetchall()

    def kinds(self, table):
        cursor = self.conn.cursor(cursor_factory=extras.RealDictCursor)
        cursor.execute(f"SELECT * FROM {table} ORDER BY id")
        return [dict(row, raw=row["raw"] and bytes(row["raw"])) for row in cursor]

    def test_catalog(self):
        self.assertEqual(dict(self.rows(fixture.LIST_RELATIONS)), fixture.RELATION_KINDS)
        for name, columns in fixture.COLUMNS.items():
            self.assertEqual(self.rows(fixture.LIST_COLUMNS.format("%s"), name), columns)
        self.rows("SELECT level FROM readings LIMIT 0")
        self.assertEqual([(c.type_code, c.precision, c.scale) for c in self.cursor.description], [(1700, 6, 2)])

    def test_types(self):
        self.assertEqual(self.kinds("kinds"), [fixture.KINDS, fixture.NULL_KINDS])

    def test_types_are_stored_from_literals(self):
        self.cursor.execute("CREATE TEMP TABLE stored (LIKE kinds)")
        rows = [fixture.KINDS | fixture.JSON_AS_TEXT, fixture.NULL_KINDS]
        extras.execute_values(self.cursor, "INSERT INTO stored VALUES %s", [tuple(row.values()) for row in rows])
        self.assertEqual(self.kinds("stored"), [fixture.KINDS, fixture.NULL_KINDS])

    def test_parameters(self):
        self.assertEqual(self.rows(fixture.FILTERED.format("%s", "%s", "%s"), *fixture.FILTER), [fixture.FILTERED_ROW])
        self.assertEqual(self.rows("SELECT count(*) FROM readings WHERE id IN %s AND sensor = ANY(%s)", (1, 2, 11), ["s1"]), [(2,)])

    def test_large_result_through_a_named_cursor(self):
        with self.conn.cursor("all readings") as cursor:
            cursor.itersize = 20_000
            cursor.execute("SELECT * FROM readings")
            fixture.assert_all_readings(self, cursor)

    def test_a_held_cursor_scrolls_after_commit(self):
        with self.conn.cursor("held", scrollable=True, withhold=True) as cursor:
            cursor.execute("SELECT id FROM readings WHERE id < 10 ORDER BY id")
            self.assertEqual(cursor.fetchmany(3), [(0,), (1,), (2,)])
            self.conn.commit()
            cursor.scroll(-2)
            self.assertEqual(cursor.fetchone(), (1,))

    def test_copy(self):
        self.cursor.execute("CREATE TEMP TABLE copied (LIKE kinds)")
        data = io.StringIO()
        self.cursor.copy_expert("COPY kinds TO STDOUT WITH CSV HEADER", data)
        data.seek(0)
        self.cursor.copy_expert("COPY copied FROM STDIN WITH CSV HEADER", data)
        self.assertEqual(self.cursor.rowcount, 2)
        self.assertEqual(self.kinds("copied"), [fixture.KINDS, fixture.NULL_KINDS])
        self.cursor.copy_from(io.StringIO("3|third\n"), "copied", sep="|", columns=("id", "name"))
        self.assertEqual(self.rows("SELECT name FROM copied WHERE id = 3"), [("third",)])

    def test_read_only_session(self):
        self.conn.set_session(isolation_level="REPEATABLE READ", readonly=True)
        with self.assertRaises(errors.ReadOnlySqlTransaction):
            self.cursor.execute("DELETE FROM remarks")


if __name__ == "__main__":
    unittest.main()
