package pgcatalog

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// DuckDB's functions belong to the whole instance, so one that needs a session's state is called through
// these two, with a token that no other session can guess. Arguments and results pass as text.
const callback, volatileCallback = "ask", "ask_each_time"

// answers maps a token to its def.Impl.
var answers sync.Map

func callbacks() []def.Function {
	impl := func(args []any) (any, error) {
		answer, ok := answers.Load(args[0])
		if !ok {
			return nil, errs.New(errs.UndefinedFunction, "this function is for Weft's own use")
		}
		return answer.(def.Impl)(args[1].([]any))
	}
	return []def.Function{
		def.Go(callback+"(internal_token text, text[]) text", impl),
		def.Go("volatile "+volatileCallback+"(internal_token text, text[]) text", impl),
	}
}

// Answer makes the expression for a call that impl answers: a constant if the arguments are, and otherwise
// a call that works until onClose runs its function. Arguments and results are strings, integers, floats or booleans.
func Answer(call *def.Call, onClose func(func()), impl def.Impl) (def.Expr, error) {
	f := call.Function
	answer := func(args []any) (any, error) {
		for i, arg := range args {
			if arg == nil && !f.TakesNulls {
				return nil, nil
			}
			args[i] = fromText(arg, call.Args[i].Type)
		}
		value, err := impl(args)
		if value == nil {
			return nil, err
		}
		return fmt.Sprint(value), err
	}
	if args, constant := constantsOf(call.Args); constant && !f.Volatile {
		// Only a cast must fail at once: any other call may be in a branch that is not taken.
		if value, err := answer(args); err == nil || f.Name == "cast" {
			return Constant(value, call.Result), err
		}
	}
	token := rand.Text()
	answers.Store(token, def.Impl(answer))
	onClose(func() { answers.Delete(token) })
	texts := make([]*pg.Node, len(call.Args))
	for i, arg := range call.Args {
		texts[i] = pgtree.Cast(arg.Node, string(types.Varchar))
	}
	through := callbacks()[either(f.Volatile, 1, 0)]
	text := pgtree.Call(through.DuckName(), pgtree.Text(token), pgtree.Cast(pgtree.Call("list_value", texts...), "VARCHAR[]"))
	return def.Held(def.Expr{Node: text, Type: types.Of(types.Varchar)}, call.Result), nil
}

// Constant is a string, a number or a boolean as a value of a type; nil is NULL.
func Constant(value any, t types.Type) def.Expr {
	if value == nil {
		return def.Held(def.Expr{Node: pgtree.Null()}, t)
	}
	return def.Literal(fmt.Sprint(value), t)
}

// constantsOf returns each argument as text, or nil for NULL, if they are all constants.
func constantsOf(args []def.Expr) ([]any, bool) {
	texts := make([]any, len(args))
	for i, arg := range args {
		if text, ok := arg.Text(); ok && arg.Type.ID == types.Varchar {
			texts[i] = text
		} else if n, ok := arg.Int(); ok {
			texts[i] = fmt.Sprint(n)
		} else if truth := arg.Node.GetAConst().GetBoolval(); truth != nil {
			texts[i] = fmt.Sprint(truth.Boolval)
		} else if !arg.IsNull() {
			return nil, false
		}
	}
	return texts, true
}

// fromText reads what DuckDB has spelled.
func fromText(value any, t types.Type) any {
	text, isText := value.(string)
	switch {
	case !isText:
	case t.IsInteger():
		value, _ = strconv.ParseInt(text, 10, 64)
	case t.IsFloat():
		value, _ = strconv.ParseFloat(text, 64)
	case t.ID == types.Boolean:
		value = text == "true"
	}
	return value
}

// NeedsSession reports whether a lowered expression has a call that works only while its statement runs.
func NeedsSession(expr *pg.Node) bool {
	through := callbacks()
	names := []string{through[0].DuckName(), through[1].DuckName()}
	return pgtree.Any(expr, func(n *pg.Node) bool { return slices.Contains(names, pgtree.FuncName(n.GetFuncCall())) })
}
