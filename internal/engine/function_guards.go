package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/sandbox"
	"github.com/weftdb/weft/internal/types"
)

func movesSequence(function string) bool { return function == "nextval" || function == "setval" }

// checkFunction judges a call by its name in lower case, wherever it stands.
func (x *execution) checkFunction(name string, arguments int) error {
	switch {
	case movesSequence(name) && !x.shapeOnly:
		return x.authorizeWrite(name)
	case sandbox.Refuses(name, arguments):
		return errs.New(errs.InsufficientPrivilege, "permission denied for function %s", name).
			WithHint("It reaches past Weft into DuckDB.")
	}
	return x.noteCall(name)
}

// checkCall sees every call that a client has written, and may guard its arguments.
func (x *execution) checkCall(function *pg.FuncCall) error {
	if err := x.checkFunction(types.FoldName(pgtree.FuncName(function)), len(function.Args)); err != nil {
		return err
	}
	return x.engine.sandbox.GuardArguments(x.ctx, function)
}
