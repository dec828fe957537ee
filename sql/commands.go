package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

// Database is the name of the one database.
const Database = "weft"

// parseCommand returns nil for a statement that is not one of Weft's.
func parseCommand(r *reader) (Command, error) {
	var command Command
	switch {
	case r.accept("CREATE", "DATASET"):
		command = r.createDataset(false)
	case r.accept("CREATE", "OR", "REPLACE", "DATASET"):
		command = r.createDataset(true)
	case r.accept("STRUCTURE"):
		command = r.structureDataset()
	case r.seesExplainStructure():
		command = r.explainStructure()
	case r.accept("REFRESH", "DATASET"):
		command = r.refreshDataset()
	case r.accept("DROP", "DATASET"):
		command = r.dropDataset()
	case r.seesVacuumDataset():
		command = r.vacuumDataset()
	case r.accept("CANCEL"):
		command = r.cancelJob()
	default:
		return nil, r.err
	}
	if len(r.rest()) > 0 {
		r.expected("the end of the statement")
	}
	return command, r.err
}

// ParseName parses a relation's name that came in a string, such as 'public."My Data"'.
func ParseName(text string) (manifest.Name, error) {
	tokens, err := scan(text)
	if err == nil && len(tokens) > 0 {
		r := &reader{text: text, tokens: tokens}
		if name := r.name(); r.err == nil && len(r.rest()) == 0 {
			return name, nil
		}
	}
	return manifest.Name{}, errs.New(errs.InvalidName, "%q is not a valid name", text).
		WithHint(`Write it as in a query: 'trips', 'public.trips' or '"My Data"'.`)
}

func (r *reader) createDataset(orReplace bool) *CreateDataset {
	r.usage = "CREATE [OR REPLACE] DATASET [IF NOT EXISTS] name { FROM 'location' [WITH (option = value, ...)] | AS query }"
	position := r.peek().position
	c := &CreateDataset{OrReplace: orReplace, IfNotExists: r.accept("IF", "NOT", "EXISTS")}
	if c.OrReplace && c.IfNotExists {
		r.fail(errs.New(errs.Syntax, "OR REPLACE and IF NOT EXISTS cannot be used together").
			WithHint("Keep one of them.").At(position))
	}
	c.Name = r.name()
	if r.accept("AS") {
		c.Query = r.query(len(r.rest()))
		return c
	}
	r.expect("FROM")
	c.Location = r.location()
	c.Options = r.options()
	return c
}

func (r *reader) structureDataset() *StructureDataset {
	r.usage = "STRUCTURE DATASET name [FROM 'location' | AS (query)] PARTITION BY key [, key [, key]] [SUMMARIZE BY key [, ...]] [WITH (option = value, ...)]"
	r.expect("DATASET")
	s := &StructureDataset{Name: r.name()}
	if r.accept("FROM") {
		s.Location = r.location()
	} else if r.accept("AS") {
		r.expect("(")
		s.Query = r.query(find(r.rest(), func(t token) bool { return t.kind == closeParen }))
		r.expect(")")
	}
	r.expect("PARTITION", "BY")
	s.PartitionBy = r.keys()
	if r.accept("SUMMARIZE", "BY") {
		s.SummarizeBy = r.keys()
	}
	s.Options = r.options()
	return s
}

// seesExplainStructure looks past whatever may follow EXPLAIN, so that a mistake there gets this statement's usage.
func (r *reader) seesExplainStructure() bool {
	ahead := *r
	if !ahead.accept("EXPLAIN") {
		return false
	}
	if ahead.sees("(") {
		ahead.optionList()
	}
	for ahead.accept("ANALYZE") || ahead.accept("VERBOSE") {
	}
	return ahead.sees("STRUCTURE")
}

func (r *reader) explainStructure() *ExplainStructure {
	r.usage = "EXPLAIN [(executors n, threads n, memory_limit 'size')] STRUCTURE DATASET ..."
	r.expect("EXPLAIN")
	e := new(ExplainStructure)
	if r.sees("(") {
		e.Fleet = r.optionList()
	}
	r.expect("STRUCTURE")
	e.StructureDataset = *r.structureDataset()
	return e
}

func (r *reader) refreshDataset() *RefreshDataset {
	r.usage = "REFRESH DATASET name [WITH (missing = 'error' | 'drop' | 'keep', wait = false)]"
	return &RefreshDataset{Name: r.name(), Options: r.options()}
}

func (r *reader) dropDataset() *DropDataset {
	r.usage = "DROP DATASET [IF EXISTS] name [CASCADE]"
	d := &DropDataset{IfExists: r.accept("IF", "EXISTS")}
	d.Name = r.name()
	d.Cascade = !r.accept("RESTRICT") && r.accept("CASCADE")
	return d
}

func (r *reader) cancelJob() *CancelJob {
	r.usage = "CANCEL JOB id"
	r.expect("JOB")
	return &CancelJob{ID: r.value("a job's id, from weft_jobs")}
}

// query reads so many tokens as a query.
func (r *reader) query(length int) *Query {
	if length == 0 {
		r.expected("a query")
		return nil
	}
	tokens := r.rest()[:length]
	r.next += length
	q, before := &Query{Text: span(r.text, tokens)}, tokens[0].start-r.tokens[0].start
	tree, err := parseOne(strings.Repeat(" ", before)+q.Text, tokens[0].position-before)
	if q.Tree = tree; err == nil && (tree.GetSelectStmt() == nil || tree.GetSelectStmt().IntoClause != nil) {
		err = errs.New(errs.Syntax, "a dataset can be made only of a query").
			WithHint("Write SELECT, VALUES or TABLE after AS.").At(tokens[0].position)
	}
	r.fail(err)
	return q
}

func (r *reader) location() string {
	position := r.peek().position
	location := r.literal("a location in single quotes")
	if location == "" {
		r.fail(errs.New(errs.InvalidParameter, "the location is empty").
			WithHint("Name a folder, a file or a glob.").At(position))
	}
	return location
}

// seesVacuumDataset leaves to PostgreSQL's VACUUM a table named dataset that is qualified, has columns or is one of several.
func (r *reader) seesVacuumDataset() bool {
	ahead := *r
	return ahead.accept("VACUUM", "DATASET") && !ahead.sees(".") && !ahead.sees("(") && !ahead.sees(",")
}

func (r *reader) vacuumDataset() *VacuumDataset {
	r.usage = "VACUUM DATASET [name] [RETAIN 'interval']"
	r.expect("VACUUM", "DATASET")
	v := new(VacuumDataset)
	// A dataset may be named retain.
	if rest := r.rest(); len(rest) > 0 && (len(rest) == 1 || !r.sees("RETAIN") || rest[1].kind != pg.Token_SCONST) {
		v.Name = r.name()
	}
	if r.accept("RETAIN") {
		v.Retain = &Option{Name: "retain", Position: r.peek().position}
		v.Retain.Value = r.literal("an interval in single quotes, such as '7 days' or '0'")
	}
	return v
}
