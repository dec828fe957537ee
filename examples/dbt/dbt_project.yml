name: rides
version: "1.0"
profile: weft

flags:
  send_anonymous_usage_stats: false

# dbt renders a hook even for the commands that do not run it.
on-run-start: "{{ refresh_sources() if flags.WHICH not in ('compile', 'generate', 'show') }}"

models:
  rides:
    +persist_docs:
      relation: true
      columns: true
