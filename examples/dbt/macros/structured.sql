{#
  Builds a model as a structured dataset, which is replaced in one commit and keeps the views on it.

  partition_by   one key or a list of up to three, such as ['pickup_at', '(lat, lon)']
  summarize_by   optional, in the same form
  options        optional, such as {'time_grain': 'day'}
#}
{% materialization structured, adapter='postgres' %}
  {%- set relation = this.incorporate(type='table') -%}
  {%- set existing = load_cached_relation(this) -%}
  {%- set summarize_by = config.get('summarize_by') -%}
  {%- set options = config.get('options') -%}

  {{ run_hooks(pre_hooks, inside_transaction=false) }}
  {{ run_hooks(pre_hooks, inside_transaction=true) }}

  {# A model that was a table or a view until now has to give up its name. #}
  {% if existing is not none and not is_weft_dataset(existing) %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}

  {% call statement('main') %}
    structure dataset {{ relation }} as (
      {{ sql }}
    )
    partition by {{ weft_keys(config.require('partition_by')) }}
    {% if summarize_by %} summarize by {{ weft_keys(summarize_by) }} {% endif %}
    {% if options %} with (
      {% for name, value in options.items() %}{{ name }} = {{ dbt.string_literal(value) }}{{ ',' if not loop.last }}{% endfor %}
    ) {% endif %}
  {% endcall %}

  {{ run_hooks(post_hooks, inside_transaction=true) }}
  {% do persist_docs(relation, model) %}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=false) }}

  {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{% macro weft_keys(keys) -%}
  {{ keys if keys is string else keys | join(', ') }}
{%- endmacro %}

{% macro is_weft_dataset(relation) %}
  {% call statement('find_dataset', fetch_result=true) %}
    select 1 from weft_datasets
    where schema_name = {{ dbt.string_literal(relation.schema) }} and name = {{ dbt.string_literal(relation.identifier) }}
  {% endcall %}
  {{ return(load_result('find_dataset').table.rows | length > 0) }}
{% endmacro %}
