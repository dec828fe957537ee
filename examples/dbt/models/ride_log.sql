{{ config(
    materialized='incremental',
    incremental_strategy='append',
    on_schema_change='append_new_columns',
    post_hook="{{ structure_once(partition_by='pickup_at', summarize_by='city') }}"
) }}

select ride.* from {{ source('lake', 'rides') }} as ride
{% if is_incremental() %}
{# A file may come up to three days late. Only those days are read, of the source and of this model. #}
{% set since %}(select coalesce(max(pickup_at) - interval '3 days', '-infinity') from {{ this }}){% endset %}
left join (select id from {{ this }} where pickup_at >= {{ since }}) as known on known.id = ride.id
where ride.pickup_at >= {{ since }} and known.id is null
{% endif %}
