{{ config(materialized='view') }}

select id, pickup_at, city, lower(payment) as payment, fare
from {{ ref('raw_rides') }}
where fare is not null
