package pgcatalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
)

// Functions are those about the catalog that need no state.
func Functions() []def.Function {
	all := []def.Function{
		def.Built("pg_typeof(any) regtype", typeOf),
		def.SQL("pg_get_expr(pg_node_tree, oid, pretty bool = false) text", "$1"),
		def.Go("pg_get_keywords() setof (word text, catcode char, barelabel bool, catdesc text, baredesc text)", listKeywords),
		def.Go("pg_size_pretty(int8) text", prettySize),
		def.Macro("pg_size_pretty(numeric) text", "pg_size_pretty($1::int8)"),
		def.Macro("pg_encoding_to_char(int4) name", "(CASE $1 WHEN 0 THEN 'SQL_ASCII' WHEN 6 THEN 'UTF8' WHEN 8 THEN 'LATIN1' ELSE '' END)::name"),
		def.Macro("pg_char_to_encoding(name) int4", "CASE upper($1::text) WHEN 'SQL_ASCII' THEN 0 WHEN 'UTF8' THEN 6 WHEN 'LATIN1' THEN 8 ELSE -1 END"),
		def.Macro("pg_encoding_max_length(int4) int4", "CASE $1 WHEN 6 THEN 4 WHEN 0 THEN 1 WHEN 8 THEN 1 END"),
		def.Macro("_pg_truetypid(any, any) oid", "($1).atttypid"),
		def.Macro("_pg_truetypmod(any, any) int4", "($1).atttypmod"),
		def.Go("_pg_char_max_length(oid, int4) int4", measure("character_maximum_length")),
		def.Go("_pg_char_octet_length(oid, int4) int4", measure("character_octet_length")),
		def.Go("_pg_numeric_precision(oid, int4) int4", measure("numeric_precision")),
		def.Go("_pg_numeric_precision_radix(oid, int4) int4", measure("numeric_precision_radix")),
		def.Go("_pg_numeric_scale(oid, int4) int4", measure("numeric_scale")),
		def.Go("_pg_datetime_precision(oid, int4) int4", measure("datetime_precision")),
		def.SQL("pg_partition_ancestors(regclass) setof regclass", "list_resize(list_value($1), 0)"),
	}
	for _, array := range []string{"int2vector", "oidvector", "int2[]", "int4[]", "oid[]", "text[]"} {
		element := strings.TrimSuffix(strings.TrimSuffix(array, "[]"), "vector")
		all = append(all, def.Go(fmt.Sprintf("_pg_expandarray(%s) setof (x %s, n int4)", array, element), expandArray))
	}
	for _, signature := range slices.Sorted(maps.Keys(fixedAnswers)) {
		all = append(all, def.Built(signature, func(call *def.Call) (def.Expr, error) { return Constant(fixedAnswers[signature], call.Result), nil }))
	}
	for _, signature := range refused {
		all = append(all, def.Built(signature, func(call *def.Call) (def.Expr, error) {
			return def.Expr{}, errs.New(errs.FeatureNotSupported, "%s is not supported", call.Function.Name)
		}))
	}
	return append(all, callbacks()...)
}

// fixedAnswers are mostly about things of which Weft has none.
var fixedAnswers = map[string]any{
	"getdatabaseencoding() name": "UTF8", "pg_client_encoding() name": "UTF8",
	"pg_is_in_recovery() bool": false, "pg_is_other_temp_schema(oid) bool": false, "pg_jit_available() bool": false,
	"pg_relation_is_publishable(regclass) bool": false, "row_security_active(oid) bool": false, "pg_trigger_depth() int4": 0,
	"pg_collation_is_visible(oid) bool": true, "pg_opclass_is_visible(oid) bool": true, "pg_operator_is_visible(oid) bool": nil,
	"pg_conversion_is_visible(oid) bool": nil, "pg_statistics_obj_is_visible(oid) bool": nil, "pg_ts_config_is_visible(oid) bool": nil,
	"pg_ts_dict_is_visible(oid) bool": nil, "pg_tablespace_location(oid) text": "", "shobj_description(oid, name) text": nil,
	"pg_get_partkeydef(oid) text": nil, "pg_get_partition_constraintdef(oid) text": nil, "pg_get_function_sqlbody(oid) text": nil,
	"pg_get_triggerdef(oid, pretty bool = false) text": nil, "pg_get_ruledef(oid, pretty bool = false) text": nil,
	"pg_get_statisticsobjdef(oid) text": nil, "pg_get_statisticsobjdef_columns(oid) text": nil, "pg_get_functiondef(oid) text": nil,
	"pg_relation_filepath(regclass) text": nil, "pg_partition_root(regclass) regclass": nil, "pg_stat_get_numscans(oid) int8": nil,
	"pg_advisory_unlock_all() void": "",
}

var refused = []string{
	"pg_advisory_lock(variadic int8) void", "pg_advisory_lock_shared(variadic int8) void", "pg_advisory_xact_lock(variadic int8) void",
	"pg_advisory_xact_lock_shared(variadic int8) void", "pg_try_advisory_lock(variadic int8) bool", "pg_try_advisory_lock_shared(variadic int8) bool",
	"pg_try_advisory_xact_lock(variadic int8) bool", "pg_try_advisory_xact_lock_shared(variadic int8) bool",
	"pg_advisory_unlock(variadic int8) bool", "pg_advisory_unlock_shared(variadic int8) bool",
	"pg_cancel_backend(int4) bool", "pg_terminate_backend(int4, timeout int8 = 0) bool", "pg_notify(text, text) void",
	"currval(regclass) int8", "lastval() int8",
}

// typeOf still computes its argument, which may be the aggregate that makes the query one.
func typeOf(call *def.Call) (def.Expr, error) {
	oid := Constant(pgtypes.OID(call.Args[0].Type), call.Result)
	if _, constant := constantsOf(call.Args); constant {
		return oid, nil
	}
	return call.SQL("CASE WHEN $1 IS NULL THEN $2 ELSE $2 END", call.Result, call.Args[0], oid), nil
}

func measure(name string) def.Impl {
	return func(args []any) (any, error) {
		if t := typeAt(args[0]); t != nil {
			return held(t.measures(args[1].(int64))[name]), nil
		}
		return nil, nil
	}
}

func expandArray(args []any) (any, error) {
	rows := []any{}
	for i, value := range args[0].([]any) {
		rows = append(rows, []any{value, int64(i + 1)})
	}
	return rows, nil
}
