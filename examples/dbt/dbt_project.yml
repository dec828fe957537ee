name: rides
version: "1.0"
profile: weft

flags:
  send_anonymous_usage_stats: false

models:
  rides:
    +persist_docs:
      relation: true
      columns: true

seeds:
  rides:
    raw_rides:
      +column_types:
        fare: numeric(8, 2)
