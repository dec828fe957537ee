package sql

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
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
func ParseName(text string) (Name, error) {
	tokens, err := scan(text)
	if err == nil && len(tokens) > 0 {
		r := &reader{text: text, tokens: tokens}
		if name := r.name(); r.err == nil && len(r.rest()) == 0 {
			return name, nil
		}
	}
	return Name{}, errs.New(errs.InvalidName, "%q is not a valid name", text).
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

func (r *reader) options() []Option {
	if !r.accept("WITH") {
		return nil
	}
	return r.optionList()
}

func (r *reader) optionList() (options []Option) {
	r.expect("(")
	for more := true; more; more = r.accept(",") {
		option := Option{Position: r.peek().position, Value: "true"}
		option.Name = r.label("an option's name")
		if r.accept("=") || !r.sees(",") && !r.sees(")") {
			option.Value = r.optionValue()
		}
		if slices.ContainsFunc(options, func(o Option) bool { return o.Name == option.Name }) {
			r.fail(errs.New(errs.Syntax, `option "%s" is given twice`, option.Name).
				WithHint("Keep one of them.").At(option.Position))
		}
		options = append(options, option)
	}
	r.expect(")")
	return options
}

func (r *reader) keys() (keys []Key) {
	for more := true; more; more = r.accept(",") {
		keys = append(keys, r.key())
	}
	return keys
}

func (r *reader) key() Key {
	tokens := r.rest()[:keyLength(r.rest())]
	if len(tokens) == 0 {
		r.expected("a column or an expression")
		return Key{}
	}
	r.next += len(tokens)
	expr, err := parseExpr(r.text, tokens)
	r.fail(err)
	key := Key{Exprs: []*pg.Node{expr}, Text: span(r.text, tokens), Position: tokens[0].position}
	if row := expr.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		key.Exprs = row.Args
	}
	if r.accept("AS") {
		key.Alias = r.label("a name for the key")
	}
	return key
}

// keyLength counts the tokens up to the next comma, alias or clause. WITH also occurs in
// TIMESTAMP WITH TIME ZONE, and a column may be named summarize, so the token after decides.
func keyLength(tokens []token) int {
	for from := 0; ; from++ {
		from += find(tokens[from:], func(t token) bool {
			return t.kind == comma || t.kind == pg.Token_AS || t.kind == pg.Token_WITH || t.is("SUMMARIZE")
		})
		rest := &reader{tokens: tokens[from:]}
		if !rest.sees("WITH", "TIME") && (!rest.sees("SUMMARIZE") || rest.sees("SUMMARIZE", "BY")) {
			return from
		}
	}
}
