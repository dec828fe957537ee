// Package def is how one of PostgreSQL's functions, operators or casts is defined in DuckDB's terms.
package def

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// Function is one overload. Its signature is written with pg_type's names:
//
//	to_char(timestamp, text) text
//	+(date, int4) date                               an operator, which with one argument is a prefix one
//	cast(text) date                                  a cast; from a type to itself, it applies the type's modifiers
//	comparable(jsonb) text                           what stands for a value where it is compared, sorted or grouped
//	make_interval(years int4 = 0, months int4 = 0) interval
//	concat(variadic any) text
//	array_append(anyarray, anyelement) anyarray
//	regexp_split_to_table(text, text) setof text     the definition gives a list
//	json_each(json) setof (key text, value json)     the definition gives a list of structs
//	to_timestamp(text, text, zone) timestamptz       no caller gives zone: it is the session's time zone
//	aggregate sum(int4) int8
//	volatile random() float8
type Function struct {
	Name                          string
	Params                        []Param
	Variadic, TakesZone           bool
	Aggregate, Volatile, GivesSet bool
	// Result is a type's name, or "record" with Columns.
	Result  string
	Columns []types.Column

	// Build is tried first, and then whichever of the others is set.
	Build      Builder
	SQL, Macro string
	Go         Impl
	// TakesNulls has Go called for NULL arguments too, which otherwise give NULL.
	TakesNulls bool
}

// Param is a parameter. Default is PostgreSQL's SQL, and empty if there is none.
type Param struct{ Name, Type, Default string }

// Builder makes the expression for a call. It returns no Node to leave the call to the rest of the definition.
type Builder func(*Call) (Expr, error)

// Impl computes one row. Values are held as package types describes, and the zone is a *time.Location.
// It must not keep args. An *errs.Error reaches the client whole.
type Impl func(args []any) (any, error)

// SQL defines a function by an expression with DuckDB's meaning; see Call.SQL.
func SQL(signature, template string) Function {
	f := parse(signature)
	f.SQL = template
	return f
}

// Macro defines a function by an expression with PostgreSQL's meaning; see Call.Lower.
func Macro(signature, expression string) Function {
	f := parse(signature)
	f.Macro = expression
	return f
}

// Go defines a function that DuckDB calls back for. Its types cannot be polymorphic, nor can it be an aggregate.
func Go(signature string, impl Impl) Function {
	f := parse(signature)
	f.Go = impl
	return f
}

// Built defines a function whose expression depends on its constants or on how its arguments are held.
func Built(signature string, build Builder) Function { return parse(signature).Unless(build) }

// Unless gives build the first try at each call.
func (f Function) Unless(build Builder) Function {
	f.Build = build
	return f
}

// WithNulls sets TakesNulls.
func (f Function) WithNulls() Function {
	f.TakesNulls = true
	return f
}

var symbols = strings.NewReplacer("[]", "s", "+", "plus", "-", "minus", "*", "star", "/", "slash", "%", "percent", "^", "hat", "<", "less",
	">", "more", "=", "equal", "!", "not", "~", "tilde", "@", "at", "#", "hash", "&", "and", "|", "bar", "?", "query")

// DuckName is what DuckDB knows a Go function by. Stored keys, defaults and checks may hold it.
func (f *Function) DuckName() string {
	parts := []string{"weft", f.Name}
	for _, p := range f.Params {
		parts = append(parts, p.Type)
	}
	if f.Name == "cast" {
		parts = append(parts, f.Result)
	}
	return symbols.Replace(strings.Join(parts, "_"))
}

var signatureForm = regexp.MustCompile(`^(aggregate |volatile )?([^ (]+)\((.*?)\) (setof )?(?:\((.+)\)|(\S+))$`)

func parse(signature string) Function {
	parts := signatureForm.FindStringSubmatch(signature)
	if parts == nil {
		panic("def: malformed signature " + signature)
	}
	f := Function{Name: parts[2], Aggregate: parts[1] == "aggregate ", Volatile: parts[1] == "volatile ", GivesSet: parts[4] != "", Result: parts[6]}
	for text := range strings.SplitSeq(parts[3], ", ") {
		if text == "zone" {
			f.TakesZone = true
		} else if text != "" {
			text, f.Variadic = strings.CutPrefix(text, "variadic ")
			f.Params = append(f.Params, parseParam(text))
		}
	}
	if f.Result == "" {
		f.Result = "record"
		for text := range strings.SplitSeq(parts[5], ", ") {
			p := parseParam(text)
			f.Columns = append(f.Columns, types.Column{Name: p.Name, Type: Type(p.Type)})
		}
	}
	return f
}

func parseParam(text string) (p Param) {
	p.Type, p.Default, _ = strings.Cut(text, " = ")
	if name, typ, named := strings.Cut(p.Type, " "); named {
		p.Name, p.Type = name, typ
	}
	return p
}

// Type returns the type of a name that is written in the program.
func Type(name string) types.Type {
	t, known := pgtypes.Named(name)
	if !known {
		panic(fmt.Sprintf("def: there is no type %q", name))
	}
	return t
}

// ResultType is the type of the result, or of one row of a set. The result must not be polymorphic.
func (f *Function) ResultType() types.Type {
	t := Type(f.Result)
	t.Fields = append(t.Fields, f.Columns...)
	return t
}
