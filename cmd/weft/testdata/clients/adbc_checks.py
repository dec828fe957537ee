import unittest

import pyarrow as pa
import pyarrow.compute as pc
from adbc_driver_postgresql import dbapi

import fixture


class Checks(unittest.TestCase):
    def setUp(self):
        self.conn = self.closing(dbapi.connect("postgresql://"))
        self.cursor = self.closing(self.conn.cursor())

    def closing(self, resource):
        self.addCleanup(resource.close)
        return resource

    def fetch(self, query, parameters=None):
        self.cursor.execute(query, parameters)
        return self.cursor.fetch_arrow_table()

    def test_objects(self):
        [catalog] = self.conn.adbc_get_objects(catalog_filter=self.conn.adbc_current_catalog, db_schema_filter="public").read_all().to_pylist()
        tables = {table["table_name"]: table for table in catalog["catalog_db_schemas"][0]["db_schema_tables"]}
        self.assertEqual({name: table["table_type"] for name, table in tables.items()}, dict.fromkeys(fixture.RELATIONS, "table") | {"totals": "view"})
        for name, columns in fixture.COLUMNS.items():
            listed = sorted(tables[name]["table_columns"], key=lambda column: column["ordinal_position"])
            self.assertEqual([column["column_name"] for column in listed], [column for column, _ in columns])
        constraints = {c["constraint_type"]: c["constraint_column_names"] for c in tables["remarks"]["table_constraints"]}
        self.assertEqual(constraints, {"PRIMARY KEY": ["id"], "FOREIGN KEY": ["kind_id"], "UNIQUE": ["body"]})

    # The driver gives a numeric as a string.
    def test_table_schemas(self):
        for name, types in {
            "readings": ["int64", "timestamp[us]", "string", "string"], "remarks": ["int32", "int32", "string"], "totals": ["string", "int64", "string"],
        }.items():
            schema = self.conn.adbc_get_table_schema(name, db_schema_filter="public")
            self.assertEqual([str(getattr(t, "storage_type", t)) for t in schema.types], types)

    def test_types(self):
        want = fixture.KINDS | fixture.JSON_AS_TEXT | {
            "price": "1234.50", "exact": str(fixture.KINDS["exact"]), "token": fixture.KINDS["token"].bytes,
            "span": pa.MonthDayNano([0, 2, 3 * 3600 * 10**9]),
        }
        got, nulls = self.fetch("SELECT * FROM kinds ORDER BY id").to_pylist()
        # Older drivers give json and jsonb as the bytes that were sent.
        if isinstance(got["tree"], bytes):
            got |= {"doc": got["doc"].decode(), "tree": got["tree"].removeprefix(b"\x01").decode()}
        self.assertEqual([got, nulls], [want, fixture.NULL_KINDS])

    def test_parameters(self):
        self.cursor.execute("CREATE TEMP TABLE found (n bigint, level numeric)")
        sensor, before, level = fixture.FILTER
        self.cursor.executemany("INSERT INTO found " + fixture.FILTERED.format("$1", "$2", "$3"), [(sensor, before, float(level))])
        self.assertEqual(self.fetch("SELECT * FROM found").to_pylist(), [{"n": 28, "level": "616.00"}])

    def test_large_result(self):
        table = self.fetch("SELECT id, ts, sensor, level::float8 FROM readings")
        self.assertEqual((len(table), pc.sum(table["id"]).as_py(), pc.sum(table["level"]).as_py()), (fixture.ROWS, fixture.ID_SUM, fixture.LEVEL_SUM))

    def test_ingest(self):
        table = self.fetch("SELECT id, flag, small, big, ratio, wide, note, raw, day, stamp, instant, span FROM kinds ORDER BY id")
        for mode in ("create", "replace", "append"):
            self.cursor.adbc_ingest("arrow", table, mode=mode, db_schema_name="scratch")
        self.conn.commit()
        self.assertEqual(self.fetch("SELECT * FROM scratch.arrow ORDER BY id"), table.take([0, 0, 1, 1]))


if __name__ == "__main__":
    unittest.main()
