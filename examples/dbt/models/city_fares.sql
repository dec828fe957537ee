{{ config(materialized='table', indexes=[{'columns': ['city'], 'unique': true}]) }}

select city, count(*) as rides, round(avg(fare), 2) as mean_fare
from {{ ref('rides') }}
group by city
