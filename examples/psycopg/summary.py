"""Prints statistics of the demo's rides in one city, and its longest rides, through psycopg 3."""

import sys

import psycopg
from psycopg import sql


def main(url: str, city: str) -> None:
    with psycopg.connect(url) as conn:
        # A predicate is SQL in a string, so a value inside it is quoted as any literal is.
        predicate = sql.SQL("city = {}").format(city).as_string(conn)
        for name, rows, low, high in conn.execute(
            "SELECT column_name, row_count, min, max FROM dataset_summary('demo_rides', predicate => %s)",
            [predicate],
        ):
            print(f"{name}: {rows} rows, from {low} to {high}")

        # stream() yields rows as they arrive, and so suits a result of any size.
        for started_at, km in conn.cursor().stream(
            "SELECT started_at, km FROM demo_rides WHERE city = %s ORDER BY km DESC, ride_id LIMIT 3",
            [city],
        ):
            print(f"{km:.1f} km on {started_at:%Y-%m-%d}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "postgres://weft@127.0.0.1:5433/weft", "Oslo")
