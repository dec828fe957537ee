{{ config(
    materialized='incremental',
    incremental_strategy='append',
    post_hook="{{ structure_once(partition_by='pickup_at', summarize_by='city') }}"
) }}

select * from {{ ref('paid_rides') }}
{% if is_incremental() %}
where id > (select coalesce(max(id), 0) from {{ this }})
{% endif %}
