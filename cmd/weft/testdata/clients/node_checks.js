const assert = require("node:assert/strict");
const { after, test } = require("node:test");
const { Pool } = require("pg");
const Cursor = require("pg-cursor");

const pool = new Pool({ max: 3 });
after(() => pool.end());

const rows = async (text, values, client = pool) => (await client.query({ text, values, rowMode: "array" })).rows;

async function withClient(use) {
  const client = await pool.connect();
  try {
    await use(client);
  } finally {
    client.release(true);
  }
}

test("catalog", async () => {
  assert.deepEqual(await rows("SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = $1 ORDER BY 1", ["public"]), [
    ["kinds", "BASE TABLE"], ["readings", "BASE TABLE"], ["remarks", "BASE TABLE"], ["totals", "VIEW"],
  ]);
  for (const [table, types] of Object.entries({
    readings: ["int8", "timestamp", "text", "numeric"], remarks: ["int4", "int4", "text"], totals: ["text", "int8", "numeric"],
  })) {
    assert.deepEqual((await rows("SELECT udt_name FROM information_schema.columns WHERE table_name = $1 ORDER BY ordinal_position", [table])).flat(), types);
  }
  assert.deepEqual((await pool.query("SELECT * FROM readings LIMIT 0")).fields.map((field) => field.dataTypeID), [20, 1114, 25, 1700]);
});

test("types are read, and stored from parameters", () => withClient(async (client) => {
  const [row] = await rows("SELECT * FROM kinds WHERE id = $1", [1], client);
  assert.deepEqual(row.map((value) => value.toISO?.() ?? value), [
    1, true, -32768, "9007199254740993", 0.5, 1e-300, "1234.50", "123456789012345678901234567890.0123456789012", "naïve", "it's\t\"so\"\n\\",
    Buffer.from([0, 255]), new Date(2024, 1, 29), "01:02:03.5", new Date(1969, 11, 31, 23, 59, 59, 250), new Date("2025-01-01T00:00Z"), "P0Y0M2DT3H0M0S",
    "01000000-0000-0000-0000-0000000000ff", { a: [1, null] }, { a: "x", b: 2 }, [1, null, 3], ["a,b", '"'],
  ]);
  await client.query("CREATE TEMP TABLE stored (LIKE kinds)");
  assert.deepEqual(await rows(`INSERT INTO stored VALUES (${row.map((_, i) => `$${i + 1}`)}) RETURNING *`, row, client), [row]);
}));

test("a named statement with parameters, on each connection of the pool", async () => {
  const query = {
    name: "filtered",
    text: "SELECT count(*), sum(level) FROM readings WHERE sensor = ANY($1) AND ts < $2 AND level > $3",
    values: [["s3"], new Date(2025, 0, 2), 20.5],
  };
  for (const result of await Promise.all(Array.from({ length: 9 }, () => pool.query(query)))) {
    assert.deepEqual(result.rows, [{ count: "28", sum: "616.00" }]);
  }
});

test("a large result through a cursor", () => withClient(async (client) => {
  const cursor = client.query(new Cursor("SELECT * FROM readings WHERE id >= $1", [0]));
  let count = 0, ids = 0, levels = 0;
  for (let batch; (batch = await cursor.read(20000)).length > 0; ) {
    for (const row of batch) {
      count++;
      ids += Number(row.id);
      levels += Number(row.level);
    }
  }
  assert.deepEqual([count, ids, levels], [300000, 44999850000, 3712500]);
}));

test("an error fails the transaction", () => withClient(async (client) => {
  await client.query("BEGIN");
  await assert.rejects(client.query("SELECT 1 / $1", [0]), { code: "22012" });
  await assert.rejects(client.query("SELECT 1"), { code: "25P02" });
  assert.equal((await client.query("COMMIT")).command, "ROLLBACK");
}));
