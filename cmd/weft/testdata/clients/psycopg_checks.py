import threading
import unittest
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import psycopg
from psycopg import errors
from psycopg.rows import dict_row
from psycopg.types import TypeInfo
from psycopg.types.json import Json, Jsonb

import fixture


class Checks(unittest.TestCase):
    def setUp(self):
        self.conn = psycopg.connect()
        self.addCleanup(self.conn.close)

    def value(self, query, *args, binary=False, prepare=False):
        [(value,)] = self.conn.execute(query, args, binary=binary, prepare=prepare).fetchall()
        return value

    def test_catalog(self):
        self.assertEqual(dict(self.conn.execute(fixture.LIST_RELATIONS).fetchall()), fixture.RELATION_KINDS)
        for name, columns in fixture.COLUMNS.items():
            self.assertEqual(self.conn.execute(fixture.LIST_COLUMNS.format("%s"), [name]).fetchall(), columns)
        described = self.conn.execute("SELECT * FROM readings LIMIT 0").description
        self.assertEqual([column.type_display for column in described], ["int8", "timestamp", "text", "numeric(6,2)"])
        info = TypeInfo.fetch(self.conn, "uuid")
        self.assertEqual((info.oid, info.array_oid), (2950, 2951))

    def test_types(self):
        for binary in (False, True):
            rows = self.conn.cursor(row_factory=dict_row, binary=binary).execute("SELECT * FROM kinds ORDER BY id").fetchall()
            self.assertEqual(rows, [fixture.KINDS, fixture.NULL_KINDS])

    def test_types_are_stored_from_parameters_and_copy(self):
        row = list((fixture.KINDS | {"doc": Json(fixture.KINDS["doc"]), "tree": Jsonb(fixture.KINDS["tree"])}).values())
        cursor = self.conn.cursor(row_factory=dict_row)
        cursor.execute("CREATE TEMP TABLE stored (LIKE kinds)")
        for placeholder in ("%t", "%b"):
            cursor.execute(f"INSERT INTO stored VALUES ({', '.join([placeholder] * len(row))})", row)
        types = [column.type_code for column in cursor.execute("SELECT * FROM stored").description]
        for form in ("text", "binary"):
            with cursor.copy(f"COPY stored FROM STDIN (FORMAT {form})") as copy:
                copy.set_types(types)
                copy.write_row(row)
            with cursor.copy(f"COPY (SELECT * FROM stored LIMIT 1) TO STDOUT (FORMAT {form})") as copy:
                copy.set_types(types)
                self.assertEqual(list(copy.rows()), [tuple(fixture.KINDS.values())])
        self.assertEqual(cursor.execute("SELECT * FROM stored").fetchall(), [fixture.KINDS] * 4)

    def test_parameters(self):
        for placeholder in ("%t", "%b"):
            self.assertEqual(self.conn.execute(fixture.FILTERED.format(*[placeholder] * 3), fixture.FILTER).fetchone(), fixture.FILTERED_ROW)
        self.assertEqual(self.value("SELECT count(*) FROM readings WHERE id = ANY(%s) AND sensor = ANY(%s)", [1, 2, 11], ["s1"]), 2)

    def test_large_result_through_a_server_cursor(self):
        with self.conn.cursor("all readings", binary=True) as cursor:
            cursor.itersize = 20_000
            fixture.assert_all_readings(self, cursor.execute("SELECT * FROM readings WHERE id >= %s", [0]))

    def test_pipeline_recovers_at_sync(self):
        self.conn.autocommit = True
        self.conn.execute("CREATE TEMP TABLE piped (n int PRIMARY KEY)")
        with self.conn.pipeline() as pipeline:
            with self.assertRaises(errors.UniqueViolation):
                for n in (1, 1):
                    self.conn.execute("INSERT INTO piped VALUES (%s)", [n])
                pipeline.sync()
            pipeline.sync()
            cursors = [self.conn.execute("INSERT INTO piped VALUES (%s) RETURNING n * 2", [n]) for n in range(2, 10)]
        self.assertEqual([cursor.fetchone()[0] for cursor in cursors], list(range(4, 20, 2)))
        self.assertEqual(self.value("SELECT sum(n) FROM piped"), 44)

    def test_nested_transactions(self):
        with self.conn.transaction():
            self.conn.execute("CREATE TEMP TABLE nested (n int)")
            with self.conn.transaction():
                self.conn.execute("INSERT INTO nested VALUES (1)")
            with self.assertRaises(errors.UndefinedTable), self.conn.transaction():
                self.conn.execute("SELECT * FROM missing")
            self.conn.execute("INSERT INTO nested VALUES (2)")
        self.assertEqual(self.value("SELECT sum(n) FROM nested"), 3)

    def test_values_come_back_in_both_formats(self):
        values = [
            True, 7, -(2**40), 10**30, 0.1, float("inf"), Decimal("-1.23456789"), "it's", b"\x00\xff", None,
            date(2024, 2, 29), time(1, 2, 3, 4), datetime(1969, 12, 31, 23, 59, 59, 1),
            datetime(2025, 1, 1, tzinfo=timezone(timedelta(hours=2))), timedelta(days=-1, seconds=5),
            UUID(int=255), [1, None, 3],
        ]
        for value in values:
            for placeholder, binary in [("%t", False), ("%b", True)]:
                with self.subTest(value=value, binary=binary):
                    self.conn.rollback()
                    self.assertEqual(self.value("SELECT " + placeholder, value, binary=binary), value)

    def test_table_functions_take_parameters(self):
        query = "SELECT sum FROM dataset_summary('readings', predicate => %s) WHERE column_name = %s"
        for binary in (False, True):
            self.assertEqual(self.value(query, "id < 4", "level", binary=binary), Decimal("1.5"))
        self.assertEqual(self.value("SELECT count(*) FROM dataset_frequencies('readings', 'sensor', top => %s)", 3), 3)

    def test_prepared_statements_across_a_rollback(self):
        for rows in range(3):
            self.assertEqual(self.value("SELECT count(*) FROM readings WHERE id < %s", rows, prepare=True), rows)
            self.conn.rollback()

    def test_an_error_fails_the_transaction(self):
        with self.assertRaises(errors.UndefinedTable):
            self.value("SELECT 1 FROM dataset_summary('missing')")
        with self.assertRaises(errors.InFailedSqlTransaction):
            self.value("SELECT 1")
        self.conn.rollback()
        self.assertEqual(self.value("SELECT 1"), 1)

    def test_structure_inside_a_transaction(self):
        notices = []
        self.conn.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        self.conn.execute("STRUCTURE DATASET scratch.copied FROM 'readings.parquet' PARTITION BY sensor")
        self.conn.rollback()
        self.assertEqual(self.value("SELECT count(*) FROM scratch.copied"), fixture.ROWS)
        self.assertIn("at once", " ".join(map(str, notices)))

    def test_executemany(self):
        self.conn.execute("CREATE TABLE scratch.many (n int, name text)")
        self.conn.cursor().executemany("INSERT INTO scratch.many VALUES (%s, %s)", [(n, str(n)) for n in range(100)])
        self.assertEqual(self.value("SELECT sum(n) FROM scratch.many"), 4950)

    def test_time_zone(self):
        self.conn.execute("SET TimeZone = 'Asia/Tokyo'")
        for binary in (False, True):
            instant = self.value("SELECT '2025-01-01 00:00Z'::timestamptz", binary=binary)
            self.assertEqual(instant.isoformat(), "2025-01-01T09:00:00+09:00")

    def test_cancel(self):
        done = threading.Event()
        self.addCleanup(done.set)

        def cancel_until_done():
            while not done.wait(0.05):
                self.conn.cancel()

        threading.Thread(target=cancel_until_done).start()
        with self.assertRaises(errors.QueryCanceled):
            self.value("SELECT max(md5(i::text)) FROM generate_series(1, 1000000000000) AS numbers (i)")


if __name__ == "__main__":
    unittest.main()
