"""Reads the demo's rides by month into a pandas frame, through SQLAlchemy."""

import sys

import pandas as pd
import sqlalchemy as sa


def main(url: str, city: str) -> None:
    engine = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg2"))
    # A dataset is reflected as any table is.
    rides = sa.Table("demo_rides", sa.MetaData(), autoload_with=engine)
    month = sa.func.date_trunc("month", rides.c.started_at).label("month")
    query = (
        sa.select(month, sa.func.count().label("rides"), sa.func.sum(rides.c.fare).label("fares"))
        .where(rides.c.city == city)
        .group_by(month)
        .order_by(month)
    )
    frame = pd.read_sql(query, engine, index_col="month")
    print(frame)
    print(f"{frame['rides'].sum()} rides in all")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "postgres://weft@127.0.0.1:5433/weft", "Oslo")
