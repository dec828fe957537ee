package engine

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

const planColumn = "QUERY PLAN"

// explainOptions follow PostgreSQL's, in which summary asks for the times.
type explainOptions struct {
	analyze, verbose, summary bool
	format                    string
}

// explain says how a statement reads its datasets. Where it reads none, DuckDB's plan is all there is to say.
func (x *execution) explain(e *pg.ExplainStmt) (pgwire.Result, error) {
	if verb, _ := verbOf(e.Query); verb == "" {
		return nil, errs.New(errs.FeatureNotSupported, "EXPLAIN takes only SELECT, INSERT, UPDATE, DELETE and MERGE").
			WithHint("Explain the query by itself.")
	}
	options, err := parseExplainOptions(e.Options)
	if err != nil {
		return nil, err
	}
	x.planOnly = !options.analyze
	text, err := x.translate(e.Query)
	if err != nil {
		return nil, err
	}
	planning, reads := time.Since(x.started), x.plannedReads()
	account := newExplanation(reads, options.analyze)

	// Without ANALYZE, it is asking for DuckDB's plan that finds a mistake in the statement.
	if showPlan := options.verbose || len(reads) == 0; showPlan || !options.analyze {
		plan, err := x.duckPlan(text, options.format, options.analyze && len(reads) == 0)
		if err != nil {
			return nil, err
		}
		if showPlan {
			account.DuckDBPlan = []byte(plan)
		}
	}
	if options.analyze && len(reads) > 0 {
		started := time.Now()
		rows, err := x.countRows(e.Query, text)
		if err != nil {
			return nil, err
		}
		account.Reads = newExplanation(x.expander.Measured(), true).Reads
		if account.RowsReturned = &rows; options.summary {
			account.PlanningMillis, account.ExecutionMillis = millis(planning), millis(time.Since(started))
		}
	}

	if err := x.addReasons(account.Reads); err != nil {
		return nil, err
	}
	lines, err := account.lines(options.format)
	return planOf(lines), err
}

// addReasons comes last, so that what it loads counts in no figure of the reads.
func (x *execution) addReasons(reads []explainedRead) error {
	if len(reads) == 0 {
		return nil
	}
	reasons, err := x.expander.Explain(x.ctx, x.lowerKey)
	for i, why := range reasons {
		reads[i].Notes = append(reads[i].Notes, why.Notes...)
		if why.Structure != nil {
			// A zone is left unsaid only if it is both the connection's and the one that the dataset has.
			zone := x.settings.Zone.String()
			if cmp.Or(why.Dataset.Structure.CalendarZone, zone) != zone {
				zone = ""
			}
			reads[i].Try = datasets.Restructuring(why.Dataset.Name, why.Structure, zone)
		} else if why.Index != nil {
			reads[i].Try = datasets.Indexing(why.Dataset.Name, why.Index)
		}
	}
	return err
}

func planOf(lines []string) *ready {
	result := &ready{fields: textFields(planColumn), tag: "EXPLAIN"}
	for _, line := range lines {
		result.rows = append(result.rows, []any{line})
	}
	return result
}

// duckPlan runs the statement too if it is to be analyzed.
func (x *execution) duckPlan(text, format string, analyze bool) (string, error) {
	options := "FORMAT " + format
	if analyze {
		options = "ANALYZE, " + options
	}
	rows, err := x.conn.All(x.ctx, "EXPLAIN ("+options+") "+text)
	if err != nil || len(rows) == 0 {
		return "", err
	}
	last := rows[len(rows)-1]
	plan, _ := last[len(last)-1].(string)
	return plan, nil
}

// countRows runs a translated statement to its end, and throws its rows away.
func (x *execution) countRows(tree *pg.Node, text string) (count int64, err error) {
	if _, returnsRows := verbOf(tree); !returnsRows {
		_, err := x.conn.Exec(x.ctx, text)
		return 0, err
	}
	rows, err := x.conn.Query(x.ctx, text)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for {
		chunk, err := rows.Next(x.ctx)
		if chunk == nil || err != nil {
			return count, err
		}
		count += int64(chunk.Len)
	}
}

func parseExplainOptions(given []*pg.Node) (explainOptions, error) {
	options := explainOptions{summary: true, format: "text"}
	ignored := new(bool)
	switches := map[string]*bool{
		"analyze": &options.analyze, "verbose": &options.verbose, "summary": &options.summary,
		"costs": ignored, "buffers": ignored, "timing": ignored, "settings": ignored, "wal": ignored,
	}
	for _, n := range given {
		option := n.GetDefElem()
		value := strings.ToLower(option.Arg.GetString_().GetSval())
		if number := option.Arg.GetInteger(); number != nil {
			value = strconv.Itoa(int(number.Ival))
		}
		switch on := switches[option.Defname]; {
		case on != nil:
			var ok bool
			if *on, ok = types.ParseBool(cmp.Or(value, "on")); !ok {
				return options, errs.New(errs.Syntax, "%s requires a Boolean value", option.Defname).WithHint("Give on or off.")
			}
		case option.Defname != "format":
			return options, errs.New(errs.Syntax, "unrecognized EXPLAIN option %q", option.Defname).
				WithHint("Use ANALYZE, VERBOSE or FORMAT.")
		case value != "text" && value != "json":
			return options, errs.New(errs.InvalidParameter, "unrecognized value for EXPLAIN option \"format\": %q", value).
				WithHint("Use text or json.")
		default:
			options.format = value
		}
	}
	return options, nil
}
