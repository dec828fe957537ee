{{ config(materialized='view') }}

select payment, sum(fare) as fares
from {{ ref('rides') }}
group by payment
