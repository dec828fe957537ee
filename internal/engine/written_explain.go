package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// explainedAt is where the options of an EXPLAIN end.
func explainedAt(tokens ducksql.Tokens) int {
	start := tokens.Skip(tokens.Skip(tokens.Skip(1, "analyze"), "analyse"), "verbose")
	if tokens.At(start).Is("(") && !tokens.At(start+1).Is(queryWords...) {
		start = min(tokens.Find(start+1)+1, len(tokens))
	}
	return start
}

// writtenExplainOptions reads what follows EXPLAIN as PostgreSQL's dialect does, but a list may also follow ANALYZE.
func writtenExplainOptions(head ducksql.Tokens) (explainOptions, error) {
	var given []*pg.Node
	list := head.Find(0, "(")
	for _, part := range []ducksql.Tokens{head[:list], head[list:]} {
		parsed, err := sql.Parse("EXPLAIN " + part.Spell() + " SELECT")
		if err != nil {
			return explainOptions{}, errs.New(errs.Syntax, "syntax error in the options of EXPLAIN").At(part.At(0).Position)
		}
		given = append(given, parsed[0].Tree.GetExplainStmt().GetOptions()...)
	}
	return parseExplainOptions(given)
}

const unplannedNote = "The query goes to DuckDB as written, so its conditions and aggregates use no summaries. " +
	"Avoid syntax that only DuckDB has, such as FROM first or GROUP BY ALL."

// explainWritten says how the datasets are read, and then gives DuckDB's plan.
func (x *execution) explainWritten(tokens ducksql.Tokens) (pgwire.Result, error) {
	start := explainedAt(tokens)
	head, body := tokens[1:start], tokens[start:]
	if verb, _ := writtenVerb(body); verb == "" {
		return nil, x.unsupported()
	}
	options, err := writtenExplainOptions(head)
	if err != nil {
		return nil, err
	}
	x.planOnly = !options.analyze
	text, err := x.spell(body, queryInRows(body))
	if err != nil {
		return nil, err
	}
	account := newExplanation(x.plannedReads(), !x.planOnly)
	plan, err := x.duckPlan(text, options.format, !x.planOnly)
	if err != nil {
		return nil, err
	}
	account.DuckDBPlan = []byte(plan)
	if x.unplanned {
		for i := range account.Reads {
			account.Reads[i].Notes = []string{unplannedNote}
		}
	} else if err := x.addReasons(account.Reads); err != nil {
		return nil, err
	}
	lines, err := account.lines(options.format)
	return planOf(lines), err
}
