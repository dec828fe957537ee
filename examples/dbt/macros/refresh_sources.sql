{#
  Takes in the new files of each source that has `weft` in its meta, and structures one that is not a dataset yet.
  With restructure=true it structures them all again, as after a change of their keys or location.
#}
{% macro refresh_sources(restructure=false) %}
  {% for node in (graph.sources.values() if execute else []) if node.config.meta.weft %}
    {% set weft = node.config.meta.weft %}
    {% set relation = api.Relation.create(node.database, node.schema, node.identifier) %}
    {% if is_weft_dataset(relation) and not restructure %}
      {% do run_query('refresh dataset ' ~ relation) %}
    {% else %}
      {% do adapter.create_schema(relation) %}
      {% do run_query('structure dataset ' ~ relation ~ ' from ' ~ weft_text(weft.location)
        ~ weft_clauses(weft.partition_by, weft.summarize_by, weft.options)) %}
    {% endif %}
  {% endfor %}
{% endmacro %}
