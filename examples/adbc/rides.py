"""Fetches the demo's rides in one city as an Arrow table, through ADBC."""

import sys

from adbc_driver_postgresql import dbapi


def main(url: str) -> None:
    with dbapi.connect(url) as conn, conn.cursor() as cursor:
        # The driver would give a numeric as a string.
        cursor.execute("SELECT started_at, bike, fare::float8 FROM demo_rides WHERE city = 'Oslo'")
        table = cursor.fetch_arrow_table()
    print(table.schema)
    print(f"{table.num_rows} rides")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "postgres://weft@127.0.0.1:5433/weft")
