package lower

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

const objectIDs = "oid regproc regprocedure regclass regtype regnamespace regrole"

// implicitCasts are those that PostgreSQL makes unasked.
var implicitCasts = func() map[[2]string]bool {
	casts := map[[2]string]bool{}
	for from, targets := range map[string]string{
		"int2": "int4 int8 numeric float4 float8 " + objectIDs, "int4": "int8 numeric float4 float8 " + objectIDs,
		"int8": "numeric float4 float8 " + objectIDs, "numeric": "float4 float8", "float4": "float8",
		"oid": objectIDs, "regproc": "oid regprocedure", "regprocedure": "oid regproc", "regclass": "oid", "regtype": "oid", "regnamespace": "oid", "regrole": "oid",
		"text": "varchar bpchar name regclass", "varchar": "text bpchar name regclass", "bpchar": "text varchar name",
		"name": "text", "char": "text", "pg_node_tree": "text",
		"date": "timestamp timestamptz", "timestamp": "timestamptz", "time": "interval timetz", "bit": "varbit", "varbit": "bit",
		"int2vector": "int2[] int4[] int8[]", "oidvector": "oid[]",
	} {
		for to := range strings.FieldsSeq(targets) {
			casts[[2]string{from, to}] = true
		}
	}
	return casts
}()

func castsImplicitly(from, to string) bool {
	a, fromArray := strings.CutSuffix(from, "[]")
	b, toArray := strings.CutSuffix(to, "[]")
	return from == to || from == "unknown" || implicitCasts[[2]string{from, to}] || fromArray && toArray && implicitCasts[[2]string{a, b}]
}

// assignable follows PostgreSQL's assignment casts closely enough: within a category, or to a string.
func assignable(from, to string) bool {
	a, fromArray := strings.CutSuffix(from, "[]")
	b, toArray := strings.CutSuffix(to, "[]")
	if fromArray && toArray {
		return assignable(a, b)
	}
	category := categoryOf(to)
	return castsImplicitly(from, to) || category == 'S' || category == categoryOf(from) && strings.ContainsRune("ND", rune(category)) ||
		strings.HasPrefix(from, "json") && strings.HasPrefix(to, "json") || from == "interval" && to == "time" || to == "char" && categoryOf(from) == 'S'
}

func (l *lowerer) typeCast(c *pg.TypeCast) expr {
	to, err := TypeOf(c.TypeName)
	if err != nil {
		l.failAt(c.TypeName.Location, errs.From(err))
	}
	if array := c.Arg.GetAArrayExpr(); array != nil && to.IsList() {
		element := pgtypes.BaseElement(to)
		return l.array(array, &element)
	}
	shown := l.shown
	l.shown = shown || categoryOf(pgtypes.Name(to)) == 'S'
	e := l.expr(c.Arg)
	l.shown = shown
	if _, other := otherTypes[pgtree.LastName(c.TypeName.Names)]; other && (to.IsList() || to.ID != plainType(to).ID || to.IsNested()) {
		return def.Held(e, to)
	}
	return l.cast(e, to, false)
}

// assign converts a value that is to be stored in a column.
func (l *lowerer) assign(e expr, c types.Column) expr {
	from, to := pgtypes.Name(e.Type), pgtypes.Name(c.Type)
	if to == "json" && c.Type.IsNested() {
		return def.Held(e, c.Type)
	}
	if !assignable(from, to) {
		fail(errs.New(errs.DatatypeMismatch, "column %q is of type %s but expression is of type %s", c.Name, pgtypes.Shown(c.Type), pgtypes.Shown(e.Type)).
			WithHint("You will need to rewrite or cast the expression."))
	}
	if isUnknown(e.Type) && c.Type.TicksPerSecond() > 1e6 && e.Node.GetParamRef() == nil {
		return def.Held(e, c.Type)
	}
	return def.Held(l.cast(e, c.Type, true), c.Type)
}

// hold converts a value, and has DuckDB hold it just as t says.
func (l *lowerer) hold(e expr, t types.Type) expr {
	if pgtypes.Name(e.Type) != pgtypes.Name(t) {
		e = l.cast(e, plainType(t), false)
	}
	return def.Held(e, t)
}

// cast converts a value to a type as PostgreSQL names it. The result may be held in any way that suits that type.
func (l *lowerer) cast(e expr, to types.Type, assigned bool) expr {
	if isUnknown(e.Type) {
		switch {
		case e.Node.GetParamRef() != nil:
			e = l.infer(e.Node, to)
		case e.Type.ID == types.Null || e.IsNull():
			return def.Held(expr{Node: e.Node}, to)
		default:
			e.Type = text
		}
	}
	if e.Type.IsList() && to.IsList() {
		return l.castElements(e, to, assigned)
	}
	if pgtypes.Name(e.Type) != pgtypes.Name(to) {
		e = l.changeType(e, to, assigned)
	} else if e.Type.IsNested() && to.ID == types.JSON {
		return l.expand("to_json($1)", e)
	}
	if element, ok := pgtypes.Element(to); ok && (len(element.Modifiers) > 0 || element.ID == types.Decimal) {
		return l.castElements(e, to, assigned)
	}
	if to.ID == types.Decimal && !e.Type.Equal(to) || len(to.Modifiers) > 0 {
		if f := l.castFunction(pgtypes.Name(to), pgtypes.Name(to)); f != nil {
			e = l.apply(&def.Call{Function: f, Args: []expr{e}, Result: to, Assigned: assigned})
		}
		return def.Held(e, to)
	}
	if to.ID == types.Decimal {
		e.Type = to
	}
	return e
}

func (l *lowerer) castFunction(from, to string) *def.Function {
	casts := l.overloads("cast")
	if i := slices.IndexFunc(casts, func(f *def.Function) bool { return f.Params[0].Type == from && f.Result == to }); i >= 0 {
		return casts[i]
	}
	return nil
}

func (l *lowerer) changeType(e expr, to types.Type, assigned bool) expr {
	from, name := pgtypes.Name(e.Type), pgtypes.Name(to)
	f := l.castFunction(from, name)
	switch {
	case f != nil:
	case from == "text" && to.IsList():
		f = l.castFunction(from, "anyarray")
	case categoryOf(from) == 'A' && name == "text":
		f = l.castFunction("anyarray", name)
	}
	switch fromString := categoryOf(from) == 'S' || from == "char" || from == "pg_node_tree"; {
	case f != nil:
		return l.apply(&def.Call{Function: f, Args: []expr{e}, Result: to, Assigned: assigned})
	case from != "text" && name != "text" && (fromString || categoryOf(name) == 'S'):
		return l.changeType(l.changeType(e, text, assigned), to, assigned)
	case from == "record" && name == "text":
		return l.recordText(e)
	case from != "text" && name != "text" && !canCast(from, name):
		fail(errs.New(errs.CannotCoerce, "cannot cast type %s to %s", pgtypes.Shown(e.Type), pgtypes.Shown(to)))
	case e.Type.ID == types.TimestampTZNS:
		e = def.Held(e, plainType(e.Type))
	}
	return def.Held(e, plainType(to))
}

// canCast reports whether a cast with no definition exists in PostgreSQL, and so is DuckDB's plain one.
func canCast(from, to string) bool {
	return assignable(from, to) || from == "bool" && to == "int4" || from == "int4" && to == "bool" || from == "json" && categoryOf(to) == 'A'
}

// castElements converts an array.
func (l *lowerer) castElements(e expr, to types.Type, assigned bool) expr {
	from, _ := pgtypes.Element(e.Type)
	wanted, _ := pgtypes.Element(to)
	switch {
	case from.IsList() && !wanted.IsList() && pgtypes.Name(e.Type) != "json":
		if wanted = to; assigned {
			fail(unsupported("an array of several dimensions in a column of one").WithHint("Declare the column with a [] for each dimension."))
		}
	case wanted.IsList() && !from.IsList():
		wanted = pgtypes.BaseElement(to)
	}
	resultOf := func(element types.Type) types.Type {
		t := pgtypes.ArrayOf(element)
		if strings.HasSuffix(to.As, "vector") {
			t.As = to.As
		}
		return t
	}
	variable := expr{Node: pgtree.Variable("lowered_element"), Type: from}
	converted := l.cast(variable, wanted, assigned)
	switch cast := converted.Node.GetTypeCast(); {
	case pgtree.Equal(converted.Node, variable.Node):
		return expr{Node: e.Node, Type: resultOf(converted.Type)}
	case cast != nil && pgtree.Equal(cast.Arg, variable.Node) && e.Node.GetAArrayExpr() == nil:
		return def.Held(e, resultOf(converted.Type))
	}
	if items := e.Node.GetAArrayExpr().GetElements(); len(items) > 0 {
		values := make([]expr, len(items))
		for i, item := range items {
			values[i] = l.cast(expr{Node: item, Type: from}, wanted, assigned)
		}
		return l.arrayOf(values)
	}
	return expr{Node: pgtree.Call("list_transform", e.Node, pgtree.Lambda([]*pg.Node{variable.Node}, converted.Node)), Type: resultOf(converted.Type)}
}

// showNames turns a regclass and its kin into the name that a client is shown.
func (l *lowerer) showNames(e expr) expr {
	switch name := pgtypes.Name(e.Type); {
	case !strings.HasPrefix(name, "reg"):
		return e
	case e.Type.IsList():
		return l.cast(e, pgtypes.ArrayOf(text), false)
	}
	return l.cast(e, text, false)
}
