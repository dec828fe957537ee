package sandbox

import (
	"slices"

	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// ShallowFunction gives back a document, unless it is nested too deep.
const ShallowFunction = "weft_shallow"

// descenders are DuckDB's functions that need stack or memory out of all proportion for a deep document.
// Each of their arguments goes through ShallowFunction.
var descenders = []string{
	"json_contains", "json_pretty", "json_structure", "json_group_structure",
	"json_transform", "json_transform_strict", "from_json", "from_json_strict",
}

// Descends reports whether a function is one of those.
func Descends(name string) bool { return slices.Contains(descenders, name) }

func registerShallow(conn *duck.Conn) error {
	t := types.Of(types.JSON)
	return conn.RegisterScalar(duck.Scalar{Name: ShallowFunction, Params: []types.Type{t}, Result: t, Row: func(args []any) (any, error) {
		return args[0], doc.Raw(args[0].(string)).CheckDepth()
	}})
}

// NotAsMethod refuses document.f(), whose first argument is out of the guard's reach.
func NotAsMethod(name string) *errs.Error {
	return errs.New(errs.FeatureNotSupported, "%s cannot follow a dot", name).WithHint("Write %s(document, ...).", name)
}
