"""Writes a table whose columns have the names that are given, as Parquet and as Arrow."""

import sys

import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq

folder, names = sys.argv[1], sys.argv[2:]
rows = range(6000)
columns = [pa.array(rows)] + [pa.array([None if i % 97 == n else (i // (50 + n) + n) % 7 for i in rows]) for n in range(len(names))]
table = pa.table(columns, names=["id", *names])
pq.write_table(table, f"{folder}/odd.parquet", row_group_size=1000)
feather.write_feather(table, f"{folder}/odd.arrow", chunksize=1000)
