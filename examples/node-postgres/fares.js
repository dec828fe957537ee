// Prints the demo's fares by kind of bike, through node-postgres.
const { Client } = require("pg");

async function main(connectionString) {
  const client = new Client({ connectionString });
  await client.connect();
  try {
    const { rows } = await client.query(
      "SELECT bike, count(*) AS rides, round(avg(fare), 2) AS fare FROM demo_rides WHERE started_at >= $1 GROUP BY bike ORDER BY bike",
      ["2025-06-01"],
    );
    // The driver gives bigint and numeric as strings, so that no digit is lost.
    for (const { bike, rides, fare } of rows) {
      console.log(`${bike}: ${rides} rides, ${fare} on average`);
    }
  } finally {
    await client.end();
  }
}

main(process.argv[2] ?? "postgres://weft@127.0.0.1:5433/weft");
