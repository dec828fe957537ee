{{ config(materialized='view') }}

select id, pickup_at, city, lower(payment) as payment, fare
from {{ source('lake', 'rides') }}
where fare is not null
