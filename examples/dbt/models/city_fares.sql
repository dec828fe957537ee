{{ config(materialized='table', indexes=[{'columns': ['city'], 'unique': true}]) }}

select city, region, count(*) as rides, round(avg(fare), 2) as mean_fare
from {{ ref('rides') }}
left join {{ ref('cities') }} using (city)
group by city, region
