{{ config(materialized='structured', partition_by=['pickup_at', 'city'], summarize_by=['payment']) }}

select * from {{ ref('paid_rides') }}
