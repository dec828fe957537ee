"""Writes a Parquet file of the types that DuckDB reads but does not write."""

import sys
from collections.abc import Callable
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

numbers = [None if i % 7 == 3 else i * 37 % 1000 - 500 for i in range(1000)]


def column(convert: Callable[[int], object], kind: pa.DataType) -> pa.Array:
    return pa.array([None if n is None else convert(n) for n in numbers], kind)


table = pa.table(
    {
        "nothing": pa.nulls(len(numbers)),
        "instant_ns": column(lambda n: n * 10**15 + 1, pa.timestamp("ns", "UTC")),
        "instant_ms": column(lambda n: n * 10**9 + 1, pa.timestamp("ms", "UTC")),
        "time_ms": column(abs, pa.time32("ms")),
        "time_ns": column(abs, pa.time64("ns")),
        "half": column(float, pa.float32()).cast(pa.float16()),
        "fixed": column(lambda n: n.to_bytes(3, signed=True), pa.binary(3)),
        "small_decimal": column(lambda n: Decimal(n) / 100, pa.decimal128(5, 2)),
        "huge_decimal": column(Decimal, pa.decimal256(50, 2)),
        "list_of_nothing": column(lambda n: [None] * (n % 3), pa.list_(pa.null())),
    }
)
pq.write_table(table, sys.argv[1])
