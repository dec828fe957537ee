package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

// queryWords can start a query in DuckDB's dialect.
var queryWords = []string{
	"select", "from", "with", "values", "table", "(", "pivot", "unpivot", "pivot_wider", "pivot_longer", "describe", "desc", "summarize", "show", "call",
}

// writtenVerb is verbOf for tokens. It gives "" for anything but a query or a change of rows.
func writtenVerb(tokens ducksql.Tokens) (verb string, returnsRows bool) {
	first := tokens.At(0)
	if first.Is("with") {
		first = tokens.At(tokens.Find(1, "select", "from", "insert", "update", "delete", "merge"))
	}
	returning := tokens.Find(1, "returning") < len(tokens)
	switch {
	case first.Is("insert"):
		return "INSERT 0", returning
	case first.Is("update", "delete", "merge"):
		return strings.ToUpper(first.Text), returning
	case tokens.At(0).Is(queryWords...):
		return "SELECT", true
	}
	return "", false
}

// runAsWritten runs a statement of DuckDB's dialect that has neither a Tree nor a Command.
func (x *execution) runAsWritten() (pgwire.Result, error) {
	tokens, err := numberParameters(x.statement.written)
	if err != nil {
		return nil, err
	}
	switch first := tokens.At(0); {
	case listsTables(tokens):
		return x.showTables()
	case first.Is("explain"):
		return x.explainWritten(tokens)
	case first.Is("copy"):
		return x.copyWritten(tokens)
	case first.Is("create", "alter", "drop"):
		return x.defineWritten(tokens)
	}
	verb, returnsRows := writtenVerb(tokens)
	if verb == "" {
		return nil, x.refuseWritten()
	}
	text, err := x.spell(tokens, queryInRows(tokens))
	if err != nil {
		return nil, err
	}
	if !returnsRows {
		rows, err := x.execWritten(x.ctx, text)
		return done(fmt.Sprint(verb, " ", rows)), err
	}
	start := x.conn.Query
	if pivots(tokens) {
		start = x.conn.QueryWhole
	}
	result, err := x.streamOf(text, verb, start)
	if err != nil {
		return nil, err
	}
	hideSplices(result.Fields())
	x.keepDescribedNames(result.Fields())
	return result, nil
}

// pivots reports whether DuckDB may make several statements of one, to find a PIVOT's columns. It cannot prepare those.
func pivots(tokens ducksql.Tokens) bool { return tokens.Has("pivot", "pivot_wider") }

// execWritten runs a statement that returns no rows, and counts those that it wrote.
func (x *execution) execWritten(ctx context.Context, text string) (int64, error) {
	if !pivots(x.statement.written) {
		return x.conn.Exec(ctx, text)
	}
	rows, err := x.conn.All(ctx, text)
	if len(rows) == 0 {
		return 0, err
	}
	count, _ := rows[0][0].(int64)
	return count, err
}

// queryInRows finds the query that a SELECT or an INSERT ends with.
func queryInRows(tokens ducksql.Tokens) span {
	switch verb, _ := writtenVerb(tokens); {
	case verb == "SELECT":
		return span{0, len(tokens)}
	case tokens.At(0).Is("insert"):
		return span{tokens.Find(1, "select", "with"), len(tokens)}
	}
	return span{}
}

var pastTheGuard = []string{"attach", "detach", "use", "install", "load", "force", "import", "export", "pragma", "checkpoint", "set", "reset"}

// refuseWritten is the answer to every kind of statement that is not known to be safe.
func (x *execution) refuseWritten() error {
	tokens := x.statement.written
	verb := tokens.At(0)
	switch {
	case verb.Is("set", "reset") && tokens.At(1).Is("variable"):
		return errs.New(errs.FeatureNotSupported, "variables are not supported").WithHint("Use a parameter or a temporary macro.")
	case verb.Is(pastTheGuard...), verb.Is("create", "drop") && tokens.Has("secret"):
		return errs.New(errs.InsufficientPrivilege, "permission denied for this %s statement", strings.ToUpper(verb.Text)).
			WithHint("SQL cannot open other databases, load extensions or change the server's settings.").At(verb.Position)
	case verb.Is("create", "alter", "drop", "explain", "copy"):
		return x.unsupported()
	}
	return errs.New(errs.Syntax, "syntax error at or near %q", verb.Text).At(verb.Position)
}

func listsTables(tokens ducksql.Tokens) bool {
	return len(tokens) == 2 && tokens.Skip(0, "show", "tables") > 0
}

// showTables lists the datasets too, which DuckDB does not know of.
func (x *execution) showTables() (pgwire.Result, error) {
	names, err := x.relationNames()
	if err != nil {
		return nil, err
	}
	path := append(x.searchPath(), tempSchema)
	var shown []string
	for _, name := range names {
		if !slices.Contains(path, name.Schema) {
			continue
		}
		if r, _ := x.find(name); r != nil && slices.Contains([]relationKind{kindTable, kindView, kindDataset}, r.kind) {
			shown = append(shown, name.Name)
		}
	}
	slices.Sort(shown)
	result := &ready{fields: textFields("name"), tag: "SHOW"}
	for _, name := range slices.Compact(shown) {
		result.rows = append(result.rows, []any{name})
	}
	return result, nil
}
