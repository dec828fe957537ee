import asyncio
import unittest

import asyncpg

import fixture

KINDS = [fixture.KINDS | fixture.JSON_AS_TEXT, fixture.NULL_KINDS]


class Checks(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)
        self.pool = await asyncpg.create_pool(min_size=1, max_size=3)
        self.addAsyncCleanup(self.pool.close)

    async def test_catalog(self):
        self.assertEqual(dict(await self.pool.fetch(fixture.LIST_RELATIONS)), fixture.RELATION_KINDS)
        for name, columns in fixture.COLUMNS.items():
            self.assertEqual([tuple(row) for row in await self.pool.fetch(fixture.LIST_COLUMNS.format("$1"), name)], columns)
        async with self.pool.acquire() as conn:
            statement = await conn.prepare(fixture.FILTERED.format("$1", "$2", "$3"))
            self.assertEqual([parameter.name for parameter in statement.get_parameters()], ["text", "timestamp", "numeric"])
            self.assertEqual([(a.name, a.type.name) for a in statement.get_attributes()], [("count", "int8"), ("sum", "numeric")])

    async def test_types(self):
        self.assertEqual([dict(row) for row in await self.pool.fetch("SELECT * FROM kinds ORDER BY id")], KINDS)

    async def test_types_are_stored_from_parameters_and_copy(self):
        records = [tuple(row.values()) for row in KINDS]
        placeholders = ", ".join(f"${n + 1}" for n in range(len(fixture.KINDS)))
        async with self.pool.acquire() as conn:
            await conn.execute("CREATE TEMP TABLE stored (LIKE kinds)")
            await conn.executemany(f"INSERT INTO stored VALUES ({placeholders})", records)
            self.assertEqual(await conn.copy_records_to_table("stored", records=records), "COPY 2")
            self.assertEqual([dict(row) for row in await conn.fetch("SELECT * FROM stored ORDER BY id")], [KINDS[0]] * 2 + [KINDS[1]] * 2)

    async def test_more_queries_than_connections(self):
        query = fixture.FILTERED.format("$1", "$2", "$3")
        rows = await asyncio.gather(*[self.pool.fetchrow(query, *fixture.FILTER) for _ in range(12)])
        self.assertEqual([tuple(row) for row in rows], [fixture.FILTERED_ROW] * 12)

    # asyncpg asks the catalog about an array type that it has no codec for.
    async def test_array_parameters(self):
        self.assertEqual(await self.pool.fetchval("SELECT count(*) FROM readings WHERE id = ANY($1) AND sensor = ANY($2)", [1, 2, 11], ["s1"]), 2)

    async def test_the_pool_resets_a_connection(self):
        async with self.pool.acquire() as conn:
            process, zone = conn.get_server_pid(), await conn.fetchval("SHOW TimeZone")
            await conn.execute("SET TimeZone = 'Asia/Tokyo'")
        async with self.pool.acquire() as conn:
            self.assertEqual((conn.get_server_pid(), await conn.fetchval("SHOW TimeZone")), (process, zone))

    async def test_large_result_through_a_cursor(self):
        async with self.pool.acquire() as conn, conn.transaction(isolation="repeatable_read", readonly=True):
            fixture.assert_all_readings(self, [row async for row in conn.cursor("SELECT * FROM readings", prefetch=20_000)])

    async def test_a_timeout_cancels(self):
        with self.assertRaises(asyncio.TimeoutError):
            await self.pool.fetchval("SELECT pg_sleep(600)", timeout=0.1)
        self.assertEqual(await self.pool.fetchval("SELECT 1"), 1)


if __name__ == "__main__":
    unittest.main()
