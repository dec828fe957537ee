"""Totals the demo's rides in every city at once, through asyncpg's pool."""

import asyncio
import sys

import asyncpg


async def main(url: str) -> None:
    async with asyncpg.create_pool(url, min_size=1, max_size=4) as pool:
        cities = [row["city"] for row in await pool.fetch("SELECT DISTINCT city FROM demo_rides ORDER BY city")]
        query = "SELECT count(*), sum(fare) FROM demo_rides WHERE city = $1"
        totals = await asyncio.gather(*(pool.fetchrow(query, city) for city in cities))
    for city, (rides, fares) in zip(cities, totals):
        print(f"{city}: {rides} rides, {fares} in fares")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1] if len(sys.argv) > 1 else "postgres://weft@127.0.0.1:5433/weft"))
