#!/usr/bin/env python3
"""Times queries on the trips' source files in DuckDB, in process, with the footers cached.

    queries.py TRIPS_DIR QUERIES_JSON RUNS

QUERIES_JSON is a file with a list of queries. Prints one line of JSON: DuckDB's version and, for each
query, its rows and the median time of RUNS runs that follow a first one.
"""
import json
import statistics
import sys
import time
from datetime import datetime
from pathlib import Path

import duckdb


def cell(value: object) -> object:
    """A float stays a number, to be compared within rounding; all else is text as PostgreSQL shows it."""
    if isinstance(value, bool):
        return "t" if value else "f"
    if isinstance(value, datetime) and value.microsecond:
        return str(value).rstrip("0")
    return value if value is None or isinstance(value, float) else str(value)


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.sql("SET enable_progress_bar = false")
    db.sql("SET parquet_metadata_cache = true")
    db.read_parquet(f"{sys.argv[1]}/*/*.parquet", hive_partitioning=True).create_view("trips")
    answers = []
    for query in json.loads(Path(sys.argv[2]).read_text()):
        rows = [[cell(value) for value in row] for row in db.execute(query).fetchall()]
        seconds = []
        for _ in range(int(sys.argv[3])):
            start = time.perf_counter()
            db.execute(query).fetchall()
            seconds.append(time.perf_counter() - start)
        answers.append({"rows": rows, "seconds": statistics.median(seconds or [0])})
    print(json.dumps({"version": duckdb.__version__, "answers": answers}))


if __name__ == "__main__":
    main()
