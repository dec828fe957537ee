{{ config(materialized='incremental', unique_key='day') }}

select pickup_at::date as day, count(*) as rides, sum(fare) as fares
from {{ ref('rides') }}
{% if is_incremental() %}
where pickup_at >= (select coalesce(max(day) - 3, '-infinity') from {{ this }})
{% endif %}
group by 1
