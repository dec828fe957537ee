{# A post-hook that turns an incremental model's table into a structured dataset. Later runs find the dataset and append to it. #}
{% macro structure_once(partition_by, summarize_by=none, options=none) %}
  {% if execute and not is_weft_dataset(this) %}
    {% set rows = make_intermediate_relation(this, '__dbt_rows') %}
    {% call statement('structure') %}
      alter table {{ this }} rename to {{ adapter.quote(rows.identifier) }};
      structure dataset {{ this }} as (select * from {{ rows }}) {{ weft_clauses(partition_by, summarize_by, options) }};
      drop table {{ rows }}
    {% endcall %}
    {# The descriptions went with the table. #}
    {% do persist_docs(this.incorporate(type='table'), model) %}
  {% endif %}
{% endmacro %}
