models:
  - name: rides
    description: Every paid ride, as a structured dataset.
    columns:
      - name: id
        description: The ride's number.
        data_tests: [unique, not_null]
      - name: payment
        data_tests:
          - accepted_values:
              arguments:
                values: [app, card, cash]
      - name: city
        data_tests:
          - relationships:
              arguments:
                to: ref('city_fares')
                field: city
  - name: ride_log
    description: Every ride as a dataset, to which each run appends the new ones.
    columns:
      - name: id
        data_tests: [unique]
  - name: daily_fares
    description: Fares by day. A run computes the last three days again, and any later ones.
    columns:
      - name: day
        data_tests: [unique]
  - name: payment_fares
    description: A view on the dataset, answered from its summaries.
