"""Checks a server that has the structured dataset "readings". Its URL is the one argument."""

import sys
import threading
import unittest
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

import psycopg
from psycopg import errors

URL = sys.argv.pop()


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.conn = psycopg.connect(URL)
        self.addCleanup(self.conn.close)

    def value(self, query: str, *args: object, binary: bool = False, prepare: bool = False) -> Any:
        [(value,)] = self.conn.execute(query.encode(), args, binary=binary, prepare=prepare).fetchall()
        return value

    def test_values_come_back_in_both_formats(self) -> None:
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

    def test_table_functions_take_parameters(self) -> None:
        query = "SELECT sum FROM dataset_summary('readings', predicate => %s) WHERE column_name = %s"
        for binary in (False, True):
            self.assertEqual(self.value(query, "id < 4", "level", binary=binary), Decimal("1.5"))
        self.assertEqual(self.value("SELECT count(*) FROM dataset_frequencies('readings', 'sensor', top => %s)", 3), 3)

    def test_prepared_statements_across_a_rollback(self) -> None:
        for rows in range(3):
            self.assertEqual(self.value("SELECT count(*) FROM readings WHERE id < %s", rows, prepare=True), rows)
            self.conn.rollback()

    def test_an_error_fails_the_transaction(self) -> None:
        with self.assertRaises(errors.UndefinedTable):
            self.value("SELECT 1 FROM dataset_summary('missing')")
        with self.assertRaises(errors.InFailedSqlTransaction):
            self.value("SELECT 1")
        self.conn.rollback()
        self.assertEqual(self.value("SELECT 1"), 1)

    def test_structure_inside_a_transaction(self) -> None:
        notices: list[str | None] = []
        self.conn.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        self.conn.execute("STRUCTURE DATASET copied FROM 'readings.parquet' PARTITION BY sensor")
        self.conn.rollback()
        self.assertEqual(self.value("SELECT count(*) FROM copied"), 1000)
        self.assertIn("at once", " ".join(map(str, notices)))

    def test_executemany(self) -> None:
        self.conn.execute("CREATE TABLE many (n int, name text)")
        self.conn.cursor().executemany("INSERT INTO many VALUES (%s, %s)", [(n, str(n)) for n in range(100)])
        self.assertEqual(self.value("SELECT sum(n) FROM many"), 4950)

    def test_time_zone(self) -> None:
        self.conn.execute("SET TimeZone = 'Asia/Tokyo'")
        for binary in (False, True):
            instant = self.value("SELECT '2025-01-01 00:00Z'::timestamptz", binary=binary)
            self.assertEqual(instant.isoformat(), "2025-01-01T09:00:00+09:00")

    def test_cancel(self) -> None:
        done = threading.Event()
        self.addCleanup(done.set)

        def cancel_until_done() -> None:
            while not done.wait(0.05):
                self.conn.cancel()

        threading.Thread(target=cancel_until_done).start()
        with self.assertRaises(errors.QueryCanceled):
            self.value("SELECT max(md5(i::text)) FROM generate_series(1, 1000000000000) AS numbers (i)")


if __name__ == "__main__":
    unittest.main()
