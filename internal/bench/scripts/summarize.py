#!/usr/bin/env python3
"""Times DuckDB's SUMMARIZE, in process, with the footers cached.

    summarize.py TRIPS_DIR RUNS      prints: duckdb_version median_seconds
"""
import statistics
import sys
import time

import duckdb


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.sql("SET enable_progress_bar = false")
    db.sql("SET parquet_metadata_cache = true")
    db.read_parquet(f"{sys.argv[1]}/*/*.parquet").create_view("trips")
    db.sql("SELECT count(*) FROM trips").fetchall()
    seconds = []
    for _ in range(int(sys.argv[2])):
        start = time.perf_counter()
        db.sql("SUMMARIZE trips").fetchall()
        seconds.append(time.perf_counter() - start)
    print(duckdb.__version__, statistics.median(seconds))


if __name__ == "__main__":
    main()
