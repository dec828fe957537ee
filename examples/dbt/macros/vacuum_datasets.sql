{# Frees the files of the versions that earlier runs left behind. #}
{% macro vacuum_datasets(retain='1 day') %}
  {% do run_query('vacuum dataset retain ' ~ weft_text(retain)) %}
{% endmacro %}
