import unittest

import pandas as pd
import sqlalchemy as sa
from sqlalchemy import orm

import fixture


class OnPsycopg2(unittest.TestCase):
    driver = "psycopg2"

    def setUp(self):
        self.engine = sa.create_engine(f"postgresql+{self.driver}://", pool_pre_ping=True)
        self.addCleanup(self.engine.dispose)

    def table(self, name):
        return sa.Table(name, sa.MetaData(), autoload_with=self.engine)

    def test_reflection(self):
        metadata = sa.MetaData()
        metadata.reflect(self.engine, views=True)
        types = {name: [column.type.compile(self.engine.dialect) for column in table.c] for name, table in metadata.tables.items()}
        self.assertEqual(types, {
            "readings": ["BIGINT", "TIMESTAMP WITHOUT TIME ZONE", "TEXT", "NUMERIC(6, 2)"],
            "totals": ["TEXT", "BIGINT", "NUMERIC"],
            "remarks": ["INTEGER", "INTEGER", "TEXT"],
            "kinds": [
                "INTEGER", "BOOLEAN", "SMALLINT", "BIGINT", "REAL", "DOUBLE PRECISION", "NUMERIC(12, 2)", "NUMERIC", "VARCHAR(20)", "TEXT",
                "BYTEA", "DATE", "TIME WITHOUT TIME ZONE", "TIMESTAMP WITHOUT TIME ZONE", "TIMESTAMP WITH TIME ZONE", "INTERVAL",
                "UUID", "JSON", "JSONB", "INTEGER[]", "TEXT[]",
            ],
        })
        kinds, readings, remarks = (metadata.tables[name] for name in ("kinds", "readings", "remarks"))
        self.assertEqual((kinds.comment, readings.c.level.comment), ("The usual types", "In metres"))
        self.assertEqual([column.name for column in kinds.c if not column.nullable], ["id", "name"])
        self.assertEqual(kinds.primary_key.columns.keys(), ["id"])
        self.assertTrue(remarks.c.kind_id.references(kinds.c.id))
        self.assertIs(remarks.c.id.autoincrement, True)
        self.assertEqual([(index.name, index.columns.keys()) for index in remarks.indexes], [("remarks_by_kind", ["kind_id"])])

    def test_inspection(self):
        inspector = sa.inspect(self.engine)
        self.assertEqual(inspector.get_schema_names(), ["information_schema", "public", "scratch"])
        self.assertEqual(inspector.get_view_names(), ["totals"])
        self.assertIn("GROUP BY", inspector.get_view_definition("totals"))
        self.assertEqual((inspector.has_table("readings"), inspector.has_table("missing")), (True, False))
        self.assertEqual([c["column_names"] for c in inspector.get_unique_constraints("remarks")], [["body"]])
        self.assertEqual([c["name"] for c in inspector.get_check_constraints("kinds")], ["kinds_price_check"])
        self.assertEqual(inspector.get_sequence_names(), ["remarks_id_seq"])

    def test_types(self):
        kinds = self.table("kinds")
        with self.engine.connect() as conn:
            self.assertEqual([dict(row) for row in conn.execute(kinds.select().order_by(kinds.c.id)).mappings()], [fixture.KINDS, fixture.NULL_KINDS])

    def test_parameters(self):
        c, (sensor, before, level) = self.table("readings").c, fixture.FILTER
        query = sa.select(sa.func.count(), sa.func.sum(c.level)).where(c.sensor.in_([sensor]), c.ts < before, c.level > level).limit(5)
        with self.engine.connect() as conn:
            self.assertEqual(tuple(conn.execute(query).one()), fixture.FILTERED_ROW)

    def test_orm(self):
        class Base(orm.DeclarativeBase):
            metadata = sa.MetaData(schema="scratch")

        class Note(Base):
            __tablename__ = "notes_" + self.driver
            id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
            body: orm.Mapped[str] = orm.mapped_column(sa.String(10), index=True)

        Base.metadata.create_all(self.engine)
        with orm.Session(self.engine) as session:
            session.add_all([Note(body=body) for body in "abc"])
            session.commit()
            session.get(Note, 2).body = "changed"
            session.delete(session.get(Note, 3))
            session.commit()
            self.assertEqual(session.execute(sa.select(Note.id, Note.body).order_by(Note.id)).all(), [(1, "a"), (2, "changed")])
        Base.metadata.drop_all(self.engine)

    def test_pandas_writes_and_reads_a_frame(self):
        frame = pd.DataFrame({
            "n": range(300), "half": [n / 2 for n in range(300)], "Odd name": ["it's", None, "naïve"] * 100, "flag": [True, False] * 150,
            "at": pd.date_range("2025-01-01", periods=300, freq="h"), "instant": pd.date_range("2025-01-01", periods=300, freq="h", tz="UTC"),
        })
        name = "frame_" + self.driver
        frame.head(5).to_sql(name, self.engine, schema="scratch")
        frame.head(100).to_sql(name, self.engine, schema="scratch", if_exists="replace", index=False)
        frame.tail(200).to_sql(name, self.engine, schema="scratch", if_exists="append", index=False, method="multi")
        pd.testing.assert_frame_equal(pd.read_sql_table(name, self.engine, schema="scratch").sort_values("n", ignore_index=True), frame)

    def test_pandas_reads_a_large_result(self):
        with self.engine.connect().execution_options(stream_results=True) as conn:
            query = sa.text("SELECT * FROM readings WHERE id >= :least")
            frame = pd.concat(pd.read_sql(query, conn, params={"least": 0}, chunksize=50_000))
        self.assertEqual((len(frame), frame["id"].sum(), frame["level"].sum()), (fixture.ROWS, fixture.ID_SUM, fixture.LEVEL_SUM))
        self.assertEqual(frame["ts"].min(), pd.Timestamp("2025-01-01"))


class OnPsycopg3(OnPsycopg2):
    driver = "psycopg"


if __name__ == "__main__":
    unittest.main()
