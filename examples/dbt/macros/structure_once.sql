{#
  A post-hook that turns an incremental model's table into a structured dataset. Later runs find the dataset and append to it.
  The keys are as for the materialization `structured`.
#}
{% macro structure_once(partition_by, summarize_by=none) %}
  {% if execute and not is_weft_dataset(this) %}
    {%- set rows = make_intermediate_relation(this, '__dbt_rows') -%}
    alter table {{ this }} rename to {{ adapter.quote(rows.identifier) }};
    structure dataset {{ this }} as (select * from {{ rows }})
    partition by {{ weft_keys(partition_by) }}
    {% if summarize_by %} summarize by {{ weft_keys(summarize_by) }} {% endif %};
    drop table {{ rows }}
  {% endif %}
{% endmacro %}
