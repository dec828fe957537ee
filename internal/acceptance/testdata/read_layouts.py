"""Checks that a tool reads the same rows from layouts as from their source, with and without a filter."""

import os
import sys
from decimal import Decimal
from typing import Any

tool, scratch, source, *layouts = sys.argv[1:]
FILTER = "id >= 1234 AND real4 > 0 AND decimal16 < 100 AND colour = 'é'"


def read_pyarrow(path: str) -> list[list[Any]]:
    import pyarrow.parquet as pq

    some = [("id", ">=", 1234), ("real4", ">", 0), ("decimal16", "<", Decimal("100.00")), ("colour", "=", "é")]
    tables = [pq.read_table(path, filters=f, page_checksum_verification=True).sort_by("id") for f in (None, some)]
    return [table.to_pylist() for table in tables]


def read_duckdb(path: str) -> list[list[Any]]:
    import duckdb

    files = path if path == source else path + "/*.parquet"
    query = "SELECT t::VARCHAR FROM read_parquet(?) t WHERE {} ORDER BY id"
    return [duckdb.execute(query.format(where), [files]).fetchall() for where in ("true", FILTER)]


def read_pyspark(path: str) -> list[list[Any]]:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    from pyspark.sql import SparkSession

    settings: dict[str, Any] = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.local.dir": scratch,
        "spark.sql.warehouse.dir": scratch,
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.sql.parquet.enableVectorizedReader": "true",
        "spark.sql.parquet.enableNestedColumnVectorizedReader": "true",
    }
    frame = SparkSession.builder.config(map=settings).getOrCreate().read.parquet(path)
    return [sorted(f.collect(), key=lambda row: row.id) for f in (frame, frame.where(FILTER))]


read = {"pyarrow": read_pyarrow, "duckdb": read_duckdb, "pyspark": read_pyspark}[tool]
wanted = read(source)
assert 0 < len(wanted[1]) < len(wanted[0])
for layout in layouts:
    for got, want in zip(read(layout), wanted):
        assert len(got) == len(want), f"{layout} has {len(got)} rows, want {len(want)}"
        for a, b in zip(got, want):
            assert a == b, f"{layout} has\n{a}, want\n{b}"
