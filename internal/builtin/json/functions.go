// Package json gives PostgreSQL's meaning to json and jsonb.
//
// Both are held as DuckDB's JSON: json as it was written, and jsonb in the text that PostgreSQL prints.
// A dataset's structs and maps are json too, and are written out only when a function needs their text.
package json

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Functions lists the package's definitions.
func Functions() []def.Function {
	return slices.Concat(castFunctions(), encodeFunctions(), changeFunctions(), pathFunctions(),
		plain.functions(), binary.functions())
}

// flavor is json or jsonb.
type flavor string

const (
	plain  flavor = "json"
	binary flavor = "jsonb"
)

func (f flavor) functions() []def.Function {
	return slices.Concat(f.extractFunctions(), f.expandFunctions(), f.buildFunctions(), f.recordFunctions())
}

func (f flavor) held() types.Type { return def.Type(string(f)) }

// spell puts the flavor's name for each JSON in a signature.
func (f flavor) spell(signature string) string {
	return strings.ReplaceAll(signature, "JSON", string(f))
}

func (f flavor) define(signature string, build func(*compose.Composer) def.Expr) def.Function {
	return compose.Define(f.spell(signature), build)
}

// reader defines a function of a document's text and any further arguments.
func (f flavor) reader(signature string, read func(document doc.Raw, args []any) (any, error)) def.Function {
	function := def.Go(f.spell(signature), func(args []any) (any, error) { return read(doc.RawOf(args[0].(string)), args[1:]) })
	return function.Unless(compose.Builder(func(c *compose.Composer) def.Expr {
		if !c.Args[0].Type.IsNested() {
			return def.Expr{}
		}
		return apply(c, function, c.Args[0], c.Args[1:]...)
	}))
}

// apply calls a reader.
func apply(c *compose.Composer, reader def.Function, document def.Expr, args ...def.Expr) def.Expr {
	if document.Type.IsNested() {
		document = encode(c, document)
	}
	return compose.Go(reader, append([]def.Expr{document}, args...)...)
}

// fromText gives the flavor's value for text that is known to be JSON.
func (f flavor) fromText(text def.Expr) def.Expr {
	if f == binary {
		return compose.Go(readBinary, text)
	}
	return def.Held(text, f.held())
}

func invalid(format string, args ...any) error {
	return errs.New(errs.InvalidParameter, format, args...)
}
