{# Builds a model as a structured dataset, which is replaced in one commit and keeps the views on it. #}
{% materialization structured, adapter='postgres' %}
  {%- set relation = this.incorporate(type='table') -%}
  {%- set existing = load_cached_relation(this) -%}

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
    {{ weft_clauses(config.require('partition_by'), config.get('summarize_by'), config.get('options')) }}
  {% endcall %}

  {{ run_hooks(post_hooks, inside_transaction=true) }}
  {% do persist_docs(relation, model) %}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=false) }}

  {{ return({'relations': [relation]}) }}
{% endmaterialization %}
