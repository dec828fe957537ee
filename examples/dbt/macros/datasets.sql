{#
  The clauses of STRUCTURE DATASET, from a model's config or a source's meta.

  partition_by   one key or a list of up to three, such as ['pickup_at', '(lat, lon)']
  summarize_by   optional, in the same form
  options        optional, such as {'time_grain': 'day'}
#}
{% macro weft_clauses(partition_by, summarize_by=none, options=none) %}
  partition by {{ weft_keys(partition_by) }}
  {% if summarize_by %} summarize by {{ weft_keys(summarize_by) }} {% endif %}
  {% if options %} with (
    {% for name, value in options.items() %}{{ name }} = {{ weft_text(value) }}{{ ',' if not loop.last }}{% endfor %}
  ) {% endif %}
{% endmacro %}

{% macro weft_keys(keys) -%}
  {{ keys if keys is string else keys | join(', ') }}
{%- endmacro %}

{% macro weft_text(value) -%}
  {{ dbt.string_literal(dbt.escape_single_quotes(value | string)) }}
{%- endmacro %}

{% macro is_weft_dataset(relation) %}
  {% call statement('find_dataset', fetch_result=true, auto_begin=false) %}
    select 1 from weft_datasets where schema_name = {{ weft_text(relation.schema) }} and name = {{ weft_text(relation.identifier) }}
  {% endcall %}
  {{ return(load_result('find_dataset').table.rows | length > 0) }}
{% endmacro %}
