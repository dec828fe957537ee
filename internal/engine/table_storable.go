package engine

import (
	"slices"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// checkStorableCall is for a call that DuckDB keeps, and may have to bind in order to open its file.
func (x *execution) checkStorableCall(function string) error {
	refusal := func(reason string) error {
		return errs.New(errs.FeatureNotSupported, "a table's definition or a stored macro cannot use %s, which %s", function, reason).
			WithDetail("The database must open, and its tables must work, without it.").WithHint("Use a view, or give the value in each INSERT.")
	}
	if p := x.engine.addons.Provider(function); p != nil {
		return refusal("comes from " + p.String())
	}
	if !x.hasTemporaryRoutines {
		return nil
	}
	rows, err := x.conn.All(x.ctx, "SELECT 1 FROM system.main.duckdb_functions() WHERE database_name = 'temp' AND lower(function_name) = "+types.QuoteText(function))
	if len(rows) > 0 {
		return refusal("is a temporary macro")
	}
	return err
}

func (x *execution) checkStorable(tokens ducksql.Tokens) error {
	for i, t := range tokens {
		if !t.IsName() || !tokens.At(i+1).Is("(") {
			continue
		}
		if err := x.checkStorableCall(types.FoldName(t.Text)); err != nil {
			return errs.From(err).At(t.Position)
		}
	}
	return nil
}

func (x *execution) isStorable(expr string) bool {
	statements, err := ducksql.Split(expr)
	return err == nil && x.checkStorable(slices.Concat(statements...)) == nil
}
