"""Writes untidy sources. Beside each folder NAME lies NAME.parquet, which has the rows that it must give."""

import datetime as dt
import sys
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq

ROOT = Path(sys.argv[1])
AVRO = {
    pa.null(): "null",
    pa.int32(): "int",
    pa.int64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.string(): "string",
    pa.binary(): "bytes",
    pa.date32(): {"type": "int", "logicalType": "date"},
    pa.timestamp("us"): {"type": "long", "logicalType": "local-timestamp-micros"},
    pa.timestamp("us", "UTC"): {"type": "long", "logicalType": "timestamp-micros"},
}


def avro_type(kind, name):
    if pa.types.is_struct(kind):
        return {"type": "record", "name": name, "fields": [{"name": f.name, "type": nullable(f.type, name + f.name)} for f in kind]}
    if pa.types.is_list(kind):
        return {"type": "array", "items": nullable(kind.value_type, name)}
    if pa.types.is_decimal(kind):
        return {"type": "bytes", "logicalType": "decimal", "precision": kind.precision, "scale": kind.scale}
    return AVRO[kind]


def nullable(kind, name):
    return "null" if kind == pa.null() else ["null", avro_type(kind, name)]


def put(name, data=b""):
    path = ROOT / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def write(name, form="parquet", **columns):
    path, table = put(name), pa.table(columns)
    if form == "parquet":
        pq.write_table(table, path, row_group_size=1)
    elif form == "arrow":
        feather.write_feather(table, path, chunksize=1)
    else:
        with path.open("wb") as out:
            fastavro.writer(out, avro_type(pa.struct(table.schema), "row"), table.to_pylist())


def of(kind, *values):
    return pa.array(values, kind)


def day(number, hour=0):
    return dt.datetime(2025, 1, number, hour)


def drift(form):
    old = dict(
        id=[1, 2],
        n=of(pa.int32(), 7, -2147483648),
        f=of(pa.float32(), 0.1, float("nan")),
        whole=of(pa.int32(), 1, 2),
        price=of(pa.decimal128(4, 1), Decimal("1.5"), Decimal("999.9")),
        seen=of(pa.date32(), day(1).date(), day(2).date()),
        blank=pa.nulls(2),
        gone=["x", None],
        s=of(pa.struct([("x", pa.int32())]), {"x": 1}, None),
        l=of(pa.list_(pa.struct([("a", pa.int32())])), [{"a": 1}, None], []),
    )
    member = pa.struct([("x", pa.int64()), ("y", pa.string())])
    element = pa.struct([("a", pa.float64()), ("b", pa.string())])
    new = dict(
        added=["p", "q"],
        l=of(pa.list_(element), [{"a": 0.5, "b": "z"}], None),
        s=of(pa.struct([("y", pa.string()), ("X", pa.int64())]), {"y": "a", "X": 1 << 40}, {"y": None, "X": None}),
        blank=["b", None],
        seen=[day(1, 12), day(2)],
        price=of(pa.decimal128(4, 3), Decimal("1.501"), Decimal("1.500")),
        Whole=[1.5, 2.0],
        f=[0.1, -1.0],
        N=[7, 1 << 40],
        ID=[3, 4],
    )
    for case, names in ((f"{form}_widened", "abc"), (f"{form}_narrowed", "cba")):
        write(f"{case}/{names[0]}.{form}", form, **old)
        write(f"{case}/{names[1]}.{form}", form, **new)
        write(f"{case}/{names[2]}.{form}", form, id=[5])
        write(
            f"{case}.parquet",
            id=[1, 2, 3, 4, 5],
            n=[7, -2147483648, 7, 1 << 40, None],
            f=[old["f"][0].as_py(), float("nan"), 0.1, -1.0, None],
            whole=[1.0, 2.0, 1.5, 2.0, None],
            price=of(pa.decimal128(6, 3), Decimal("1.5"), Decimal("999.9"), Decimal("1.501"), Decimal("1.5"), None),
            seen=[day(1), day(2), day(1, 12), day(2), None],
            blank=[None, None, "b", None, None],
            gone=["x", None, None, None, None],
            added=[None, None, "p", "q", None],
            s=of(member, {"x": 1}, None, {"x": 1 << 40, "y": "a"}, {}, None),
            l=of(pa.list_(element), [{"a": 1}, None], [], [{"a": 0.5, "b": "z"}], None, None),
        )


def conflicts(form):
    """Text sorts otherwise than the numbers and times that it spells, so a file's own bounds would skip wrongly."""
    utc, case = pa.timestamp("us", "UTC"), f"{form}_typed"
    write(
        f"{case}/a.{form}", form, id=[1, 2], zip=[9, 10], n=["9", "010"], ts=["2025-1-9 01:00:00", "2025-01-10"],
        at=["2025-01-01 05:00:00+02", "2025-01-01 05:00:00"], raw=[b"caf\xc3\xa9", b"a\\b"], tags=[["1", None], None],
    )
    write(
        f"{case}/b.{form}", form, id=[3, 4], zip=["00501", "9"], n=[10.0, None], ts=of(utc, day(9, 1), day(3)),
        at=[day(1, 3), None], raw=["café", None], tags=[[2], []],
    )
    write(
        f"{case}.parquet", id=[1, 2, 3, 4], zip=["9", "10", "00501", "9"], n=of(pa.int32(), 9, 10, 10, None), ts=[day(9, 1), day(10), day(9, 1), day(3)],
        at=of(utc, day(1, 3), day(1, 5), day(1, 3), None), raw=["café", "a\\b", "café", None], tags=[[1, None], None, [2], []],
    )


def hive():
    folders = [
        ("day=2025-01-01/zip=00501/city=New%20York/n=-1/hour=2025-01-01 10%3A00%3A00", "part-00000-1f2e.c000.snappy.parquet"),
        ("day=2025-01-01/zip=501/city=a%2Fb%3Dc+d/n=2/hour=2025-01-01 11%3A00%3A00", "000000_0"),
        ("day=__HIVE_DEFAULT_PARTITION__/zip=__HIVE_DEFAULT_PARTITION__/city=M%C3%BCnchen/n=3/hour=__HIVE_DEFAULT_PARTITION__", "part-00001-1f2e.c000"),
        ("day=2025-01-02/zip=10001/city=/n=__HIVE_DEFAULT_PARTITION__/hour=2025-01-02 00%3A00%3A00", "20250102_101010_00007_abcde_bucket-00000"),
        ("day=2025-01-02/zip=10001/city=東京/n=5/hour=2025-01-02 00%3A00%3A00", "000001_0.gz"),
    ]
    for number, (folder, name) in enumerate(folders):
        write(f"hive/{folder}/{name}", id=[number], n=["not the key"])
        put(f"hive/{folder}/.{name}.crc", b"crc\0")
        put(f"hive/{folder}/part-00009.parquet")
        put(f"hive/{folder}_$folder$")
    put("hive/_SUCCESS")
    put("hive/_committed_123", b"{}")
    put("hive/_metadata", b"PAR1")
    write("hive/_temporary/0/day=2025-01-03/part-00000.parquet", id=[99])
    write("hive/.hive-staging_1/-ext-10000/000000_0", id=[99])
    write(f"hive/{folders[0][0]}/part-00002.parquet._COPYING_", id=[99])
    write(
        "hive.parquet",
        id=[0, 1, 2, 3, 4],
        day=[day(1).date(), day(1).date(), None, day(2).date(), day(2).date()],
        zip=["00501", "501", None, "10001", "10001"],
        city=["New York", "a/b=c+d", "München", "", "東京"],
        n=[-1, 2, 3, None, 5],
        hour=[day(1, 10), day(1, 11), None, day(2), day(2)],
    )

    spellings = ["my%20key=100%/Month=07", "my%20key=why?/month=7", "my%20key=%FF/month=12", "my%20key=a%5Cb/month=NULL"]
    for number, folder in enumerate(spellings):
        write(f"odd_keys/{folder}/0.parquet", id=[number])
    write("odd_keys.parquet", **{"id": [0, 1, 2, 3], "my key": ["100%", "why?", "%FF", "a\\b"], "month": of(pa.int32(), 7, 7, 12, None)})


hive()
for form in ("parquet", "arrow", "avro"):
    drift(form)
    conflicts(form)
