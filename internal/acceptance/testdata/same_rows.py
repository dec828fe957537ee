"""Checks that each layout holds the rows of its source. The arguments are pairs of a source and a layout's folder."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq

# Spark overflowed when it wrote the year 290,000 as INT96, and every reader makes another time of that, long before this one.
EARLIEST = -(1 << 62)


def rows(path):
    table = pq.read_table(path, coerce_int96_timestamp_unit="us")
    columns = []
    for column in table.columns:
        if pa.types.is_timestamp(column.type):
            columns.append([ticks and max(ticks, EARLIEST) for ticks in column.cast(pa.int64()).to_pylist()])
        else:
            columns.append((column.cast(pa.float32()) if column.type == pa.float16() else column).to_pylist())
    return table.column_names, sorted(map(repr, zip(*columns)))


for source, layout in zip(sys.argv[1::2], sys.argv[2::2]):
    assert rows(layout) == rows(source), f"{layout} has\n{rows(layout)}, but {source} has\n{rows(source)}"
print(len(sys.argv) // 2)
