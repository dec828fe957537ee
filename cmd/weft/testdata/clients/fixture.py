"""What setup.sql makes, as Python sees it. The server is named by libpq's variables."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

RELATIONS = {"kinds", "readings", "remarks", "totals"}

ROWS = 300_000
ID_SUM = ROWS * (ROWS - 1) // 2
LEVEL_SUM = Decimal("3712500.00")

# A query with a text, a timestamp and a numeric parameter, and its one row.
FILTERED = "SELECT count(*), sum(level) FROM readings WHERE sensor = {} AND ts < {} AND level > {}"
FILTER = ("s3", datetime(2025, 1, 2), Decimal("20.5"))
FILTERED_ROW = (28, Decimal("616.00"))

KINDS = {
    "id": 1, "flag": True, "small": -32768, "big": 9007199254740993, "ratio": 0.5, "wide": 1e-300,
    "price": Decimal("1234.50"), "exact": Decimal("123456789012345678901234567890.0123456789012"),
    "name": "naïve", "note": "it's\t\"so\"\n\\", "raw": b"\x00\xff",
    "day": date(2024, 2, 29), "clock": time(1, 2, 3, 500000), "stamp": datetime(1969, 12, 31, 23, 59, 59, 250000),
    "instant": datetime(2025, 1, 1, tzinfo=timezone.utc), "span": timedelta(days=2, hours=3),
    "token": UUID("01000000-0000-0000-0000-0000000000ff"), "doc": {"a": [1, None]}, "tree": {"a": "x", "b": 2},
    "numbers": [1, None, 3], "words": ["a,b", '"'],
}
NULL_KINDS = dict.fromkeys(KINDS) | {"id": 2, "name": "none"}
JSON_AS_TEXT = {"doc": '{"a": [1, null]}', "tree": '{"a": "x", "b": 2}'}

LIST_RELATIONS = "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'public'"
RELATION_KINDS = dict.fromkeys(RELATIONS, "BASE TABLE") | {"totals": "VIEW"}
LIST_COLUMNS = """SELECT column_name, data_type FROM information_schema.columns
    WHERE table_schema = 'public' AND table_name = {} ORDER BY ordinal_position"""
COLUMNS = {
    "readings": [("id", "bigint"), ("ts", "timestamp without time zone"), ("sensor", "text"), ("level", "numeric")],
    "remarks": [("id", "integer"), ("kind_id", "integer"), ("body", "text")],
    "totals": [("sensor", "text"), ("readings", "bigint"), ("level", "numeric")],
}


def assert_all_readings(test, rows):
    """Checks rows of SELECT * FROM readings by their count and sums."""
    count = ids = levels = 0
    for row in rows:
        count, ids, levels = count + 1, ids + row[0], levels + row[3]
    test.assertEqual((count, ids, levels), (ROWS, ID_SUM, LEVEL_SUM))
