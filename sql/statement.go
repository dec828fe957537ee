// Package sql turns text into syntax trees, and PostgreSQL's trees into DuckDB's SQL.
package sql

import (
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
)

// Statement is one statement of a message. Exactly one of Tree and Command is set.
type Statement struct {
	// Text runs from its first token to its last. The locations in Tree count its bytes.
	Text string
	// Position is that of its first character in the message, counted from 1.
	Position int
	Tree     *pg.Node
	Command  Command
}

// PositionAt turns a location in Tree into a position in the message; an unknown one gives 0.
func (s Statement) PositionAt(location int32) int {
	if location < 0 || int(location) > len(s.Text) {
		return 0
	}
	return s.Position + utf8.RuneCountInString(s.Text[:location])
}

// Command is one of Weft's own statements. The Schema of a name in it is empty when the statement gives none.
type Command interface{ command() }

// CreateDataset is CREATE DATASET.
type CreateDataset struct {
	Name                   manifest.Name
	OrReplace, IfNotExists bool
	// Either Location or Query is set.
	Location string
	Query    *Query
	Options  []Option
}

// StructureDataset is STRUCTURE DATASET.
type StructureDataset struct {
	Name manifest.Name
	// Location is empty when there is no FROM, and Query nil when there is no AS.
	Location    string
	Query       *Query
	PartitionBy []Key
	SummarizeBy []Key
	Options     []Option
}

// ExplainStructure is EXPLAIN STRUCTURE DATASET. Fleet has the options that follow EXPLAIN.
type ExplainStructure struct {
	StructureDataset
	Fleet []Option
}

// Query is what follows AS. The locations in Tree count the bytes of the whole statement.
type Query struct {
	Text string
	Tree *pg.Node
}

// RefreshDataset is REFRESH DATASET.
type RefreshDataset struct {
	Name    manifest.Name
	Options []Option
}

// DropDataset is DROP DATASET.
type DropDataset struct {
	Name              manifest.Name
	IfExists, Cascade bool
}

// VacuumDataset is VACUUM DATASET.
type VacuumDataset struct {
	// Name is empty for every dataset.
	Name manifest.Name
	// Retain is nil unless the statement gives an interval.
	Retain *Option
}

// CancelJob is CANCEL JOB.
type CancelJob struct{ ID string }

func (*CreateDataset) command()    {}
func (*StructureDataset) command() {}
func (*RefreshDataset) command()   {}
func (*DropDataset) command()      {}
func (*VacuumDataset) command()    {}
func (*CancelJob) command()        {}

// Option is an entry of WITH. One that is written with no value has the value "true".
type Option struct {
	Name, Value string
	Position    int
}

// Key is an entry of PARTITION BY or SUMMARIZE BY. Several expressions are a list in parentheses.
type Key struct {
	Exprs []*pg.Node
	Alias string
	// text is the key as it was written, less its alias.
	text     string
	Position int
}

// Position finds a node of a key's expressions in the message.
func Position(key Key, node *pg.Node) int {
	at := Statement{Text: key.text, Position: key.Position}.PositionAt(int32(pgtree.Location(node) - len(exprPrefix)))
	return max(at, key.Position)
}

// Target is an expression and the name that it was given, if any.
type Target struct {
	Expr  *pg.Node
	Alias string
}
