package lower

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// commonName is the type that PostgreSQL chooses for values that stand side by side. If there is none, it returns two that clash.
func commonName(list []types.Type) (name string, clash []types.Type) {
	name = "unknown"
	var chosen types.Type
	for _, t := range list {
		switch next := pgtypes.Name(t); {
		case next == "unknown" || next == name:
		case name == "unknown":
			name, chosen = next, t
		case !castsImplicitly(name, next) && !castsImplicitly(next, name):
			return "", []types.Type{chosen, t}
		case !isPreferred(name) && castsImplicitly(name, next) && !castsImplicitly(next, name):
			name, chosen = next, t
		}
	}
	if name == "unknown" {
		name = "text"
	}
	return name, nil
}

// commonType also says how the values are to be held. Exact asks that each numeric keep its own scale.
func (l *lowerer) commonType(what string, values []expr, exact bool) types.Type {
	name, clash := commonName(typesOf(values))
	if clash != nil {
		fail(errs.New(errs.DatatypeMismatch, "%s types %s and %s cannot be matched", what, pgtypes.Shown(clash[0]), pgtypes.Shown(clash[1])).
			WithHint("Cast one of them."))
	}
	typed := slices.DeleteFunc(slices.Clone(values), func(e expr) bool { return isUnknown(e.Type) })
	if name == "numeric" {
		typed = nil
		for _, e := range values {
			if _, literal := e.Text(); literal && isUnknown(e.Type) {
				typed = append(typed, l.cast(e, numeric, false))
			} else if !isUnknown(e.Type) || e.Node.GetParamRef() != nil {
				typed = append(typed, e)
			}
		}
		return commonNumeric(typed, exact)
	}
	same := len(typed) > 0 && !slices.ContainsFunc(typed, func(e expr) bool { return !e.Type.Equal(typed[0].Type) || pgtypes.Name(e.Type) != name })
	switch literals := slices.ContainsFunc(values, func(e expr) bool { return isUnknown(e.Type) && (e.Node == nil || !e.IsNull()) }); {
	case same && (!literals || typed[0].Type.IsNested() && !typed[0].Type.IsList()):
		t := typed[0].Type
		if slices.ContainsFunc(values, func(e expr) bool { return !slices.Equal(e.Type.Modifiers, t.Modifiers) }) {
			t.Modifiers = nil
		}
		return t
	case categoryOf(name) == 'A':
		return l.commonArray(what, typed, literals, exact)
	case len(typed) > 0 && !slices.ContainsFunc(typed, func(e expr) bool { return !e.Type.IsNested() }):
		args := make([]expr, len(typed))
		for i, e := range typed {
			args[i] = expr{Node: pgtree.Column("value"), Type: e.Type}
		}
		t := l.asDuckDB(&pg.Node{Node: &pg.Node_CoalesceExpr{CoalesceExpr: &pg.CoalesceExpr{Args: nodesOf(args)}}}, args).Type
		t.As = typed[0].Type.As
		return t
	}
	return def.Type(name)
}

func (l *lowerer) commonArray(what string, arrays []expr, literals, exact bool) types.Type {
	elements := make([]expr, len(arrays))
	for i, array := range arrays {
		element, _ := pgtypes.Element(array.Type)
		elements[i] = expr{Node: pgtree.Variable("lowered_element"), Type: element}
	}
	t := pgtypes.ArrayOf(l.commonType(what, elements, exact))
	if literals {
		return plainType(t)
	}
	return t
}

// commonNumeric is a DECIMAL where one holds all the values, since that is far quicker to compute with.
func commonNumeric(values []expr, exact bool) types.Type {
	whole, scale, scales := 1, 0, map[int]bool{}
	for _, e := range values {
		if !e.Type.IsExact() {
			return numeric
		}
		digits := e.Type.WholeDigits()
		if constant, ok := e.Int(); ok {
			digits = len(strconv.FormatInt(max(constant, -constant), 10))
		}
		whole, scale, scales[e.Type.Scale] = max(whole, digits), max(scale, e.Type.Scale), true
	}
	if first := values[0].Type; !slices.ContainsFunc(values, func(e expr) bool { return !e.Type.Equal(first) || e.Type.As != first.As }) {
		return first
	}
	if whole+scale > types.DecimalDigits || exact && len(scales) > 1 {
		return numeric
	}
	t := types.DecimalOf(whole+scale, scale)
	t.As = "numeric"
	return t
}

// unify converts values to their common type. A NULL stays bare beside a value that gives the type.
func (l *lowerer) unify(what string, values []expr, exact bool) ([]expr, types.Type) {
	t := l.commonType(what, values, exact)
	isNull := func(e expr) bool { return e.Node.GetAConst().GetIsnull() }
	anyValue := slices.ContainsFunc(values, func(e expr) bool { return !isNull(e) })
	unified := make([]expr, len(values))
	for i, e := range values {
		if unified[i] = (expr{Node: e.Node, Type: t}); !isNull(e) || !anyValue {
			unified[i] = l.hold(e, t)
		}
	}
	return unified, t
}
