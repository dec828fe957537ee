sources:
  - name: lake
    tables:
      - name: rides
        description: The files of rides, as a structured dataset.
        config:
          meta:
            weft:
              location: "{{ env_var('RIDES', env_var('PWD') ~ '/lake') }}"
              partition_by: pickup_at
              summarize_by: city
              options:
                types: id integer, fare numeric(8, 2)
          loaded_at_field: pickup_at
          freshness:
            warn_after: {count: 2, period: hour}
