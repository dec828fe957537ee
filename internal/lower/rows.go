package lower

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func (l *lowerer) rowFields(row *pg.RowExpr) (fields []column) {
	for _, arg := range row.Args {
		columns, starred := l.starred(arg)
		if !starred {
			columns = []column{{expr: l.expr(arg)}}
		}
		for _, c := range columns {
			fields = append(fields, column{name: fmt.Sprint("f", len(fields)+1), expr: c.value()})
		}
	}
	return fields
}

// recordOf makes a row. It remembers its fields, so that a literal among them still takes its type from what it is compared with.
func recordOf(fields []column) expr {
	if len(fields) == 0 {
		fail(unsupported("a row of no columns"))
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	e := expr{Node: pgtree.Call("struct_pack"), Type: def.Type("record"), From: &def.Call{Function: rowFunction}}
	for i, name := range distinctNames(names) {
		value := fields[i].value()
		if e.From.Args = append(e.From.Args, fields[i].value()); isUnknown(value.Type) {
			value = def.Held(expr{Node: value.Node}, text)
		}
		pack := e.Node.GetFuncCall()
		pack.Args = append(pack.Args, pgtree.NamedArg(name, value.Node))
		e.Type.Fields = append(e.Type.Fields, types.Column{Name: name, Type: value.Type})
	}
	return e
}

var rowFunction, constructorFunction = &def.Function{Name: "row"}, &def.Function{Name: "row"}

// isPacked reports whether a row remembers its fields.
func isPacked(e expr) bool {
	return isConstructor(e) || e.From != nil && e.From.Function == rowFunction
}

func (l *lowerer) fieldsOf(e expr) []column {
	if e.Type.ID != types.Struct {
		fail(errs.New(errs.WrongObjectType, "type %s is not composite", pgtypes.Shown(e.Type)))
	}
	fields := make([]column, len(e.Type.Fields))
	for i, f := range e.Type.Fields {
		if fields[i] = (column{name: f.Name, anyCase: e.Type.As == ""}); isPacked(e) {
			fields[i].expr = l.cloned(e.From.Args[i])
		} else {
			fields[i].expr = l.field(l.cloned(e), f.Name)
		}
	}
	return fields
}

func valuesOf(columns []column) []expr {
	values := make([]expr, len(columns))
	for i, c := range columns {
		values[i] = c.expr
	}
	return values
}

// constructor lowers ROW(…).
func (l *lowerer) constructor(row *pg.RowExpr) expr {
	e := recordOf(l.rowFields(row))
	e.From.Function = constructorFunction
	return e
}

func isConstructor(e expr) bool { return e.From != nil && e.From.Function == constructorFunction }

// withFields returns a row of other values, which is NULL if the row is.
func (l *lowerer) withFields(row expr, values []expr) expr {
	fields := make([]column, len(values))
	for i, value := range values {
		fields[i] = column{name: fmt.Sprint("f", i+1), expr: value}
	}
	other := recordOf(fields)
	if isPacked(row) {
		return other
	}
	return l.template("CASE WHEN $1 IS NOT NULL THEN $2 END", other.Type, row, other)
}

func (l *lowerer) comparableRow(row expr) expr {
	values, plain := valuesOf(l.fieldsOf(row)), true
	for i, value := range values {
		values[i] = l.comparable(value)
		plain = plain && values[i].Node == value.Node
	}
	if plain {
		return row
	}
	return l.withFields(row, values)
}

// compareRecords holds NULL fields to be equal, as DuckDB does, unless both rows are written out.
func (l *lowerer) compareRecords(op string, a, b expr) expr {
	left, right := valuesOf(l.fieldsOf(a)), valuesOf(l.fieldsOf(b))
	if isConstructor(a) && isConstructor(b) || len(left) != len(right) {
		return l.compareRows(op, left, right)
	}
	for i := range left {
		both := l.comparables(op, []expr{left[i], right[i]})
		left[i], right[i] = both[0], both[1]
	}
	return expr{Node: pgtree.Op(op, l.withFields(a, left).Node, l.withFields(b, right).Node), Type: boolean}
}

// compareRows goes field by field, so that a NULL leaves the outcome unknown only if it matters.
func (l *lowerer) compareRows(op string, a, b []expr) expr {
	if len(a) != len(b) || len(a) == 0 {
		fail(errs.New(errs.Syntax, "unequal number of entries in row expressions"))
	}
	pair := func(op string) *pg.Node { return l.compare(op, l.cloned(a[0]), l.cloned(b[0])).Node }
	if len(a) == 1 {
		return expr{Node: pair(op), Type: boolean}
	}
	rest := l.compareRows(op, a[1:], b[1:]).Node
	switch op {
	case "=":
		rest = pgtree.And(pair(op), rest)
	case "<>":
		rest = pgtree.Or(pair(op), rest)
	default:
		rest = pgtree.Or(pair(op[:1]), pgtree.And(pair("="), rest))
	}
	return expr{Node: rest, Type: boolean}
}

// recordText writes a row as PostgreSQL does, quoting a field that is empty or has a space or a mark in it.
func (l *lowerer) recordText(e expr) expr {
	const quoted = `CASE WHEN $1 IS NULL THEN '' WHEN $1 = '' OR regexp_matches($1, '[\s\v(),"\\]') THEN '"' || replace(replace($1, '\', '\\'), '"', '""') || '"' ELSE $1 END`
	parts := []*pg.Node{pgtree.Text(",")}
	call := &def.Call{Zone: l.Zone, Lowerer: definitions{l}}
	for _, f := range l.fieldsOf(e) {
		parts = append(parts, l.template(quoted, text, must(call.Output(f.expr))).Node)
	}
	return l.template("CASE WHEN $1 IS NOT NULL THEN '(' || $2 || ')' END", text, e, expr{Node: pgtree.Call("concat_ws", parts...)})
}
