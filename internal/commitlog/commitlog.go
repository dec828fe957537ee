// Package commitlog is what a server's transactions know of each other: which relations the latest commits changed.
package commitlog

import (
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// mostCommitsKept bounds the commit log, and mostNamesKept one entry of it.
const mostCommitsKept, mostNamesKept = 4096, 1024

// Footprint is what some writes may have changed. It goes by names with no schema, so that it also
// covers a new relation which hides another on the search path.
type Footprint struct {
	// rows names the tables whose rows changed, and definitions the relations that were made, altered or dropped.
	rows, definitions []string
	everything        bool
}

var relationTypes = []pg.ObjectType{pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_INDEX, pg.ObjectType_OBJECT_SEQUENCE}

// Defining is the footprint of making, altering or dropping some relations.
func Defining(names ...string) Footprint { return Footprint{definitions: names} }

// FootprintOf takes a statement that writes.
func FootprintOf(tree *pg.Node) (f Footprint) {
	switch n := tree.GetNode().(type) {
	case *pg.Node_CreateStmt:
		return Defining(n.CreateStmt.Relation.Relname)
	case *pg.Node_CreateTableAsStmt:
		return Defining(n.CreateTableAsStmt.Into.Rel.Relname)
	case *pg.Node_ViewStmt:
		return Defining(n.ViewStmt.View.Relname)
	case *pg.Node_IndexStmt:
		return Defining(n.IndexStmt.Relation.Relname)
	case *pg.Node_AlterTableStmt:
		return Defining(n.AlterTableStmt.Relation.Relname)
	case *pg.Node_CreateSeqStmt:
		return Defining(n.CreateSeqStmt.Sequence.Relname)
	case *pg.Node_CreateSchemaStmt:
		return Defining(n.CreateSchemaStmt.Schemaname)
	case *pg.Node_RenameStmt:
		if r := n.RenameStmt; r.Relation != nil {
			return Defining(r.Relation.Relname, r.Newname)
		}
	case *pg.Node_CommentStmt, *pg.Node_DiscardStmt:
		return f
	case *pg.Node_DropStmt:
		// What CASCADE reaches is added as it is dropped.
		f.everything = !slices.Contains(relationTypes, n.DropStmt.RemoveType)
		for _, object := range n.DropStmt.Objects {
			f.definitions = append(f.definitions, pgtree.LastName(object.GetList().GetItems()))
		}
		return f
	case *pg.Node_TruncateStmt:
		f.everything = n.TruncateStmt.Behavior == pg.DropBehavior_DROP_CASCADE
		for _, table := range n.TruncateStmt.Relations {
			f.rows = append(f.rows, table.GetRangeVar().Relname)
		}
		return f
	}
	target := pgtree.ChangedTable(tree)
	return Footprint{rows: []string{target.GetRelname()}, everything: target == nil}
}

// Add widens the footprint to cover another.
func (f *Footprint) Add(other Footprint) {
	union := func(names, more []string) []string {
		for _, name := range more {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return names
	}
	f.rows, f.definitions = union(f.rows, other.rows), union(f.definitions, other.definitions)
	if f.everything || other.everything || len(f.rows)+len(f.definitions) > mostNamesKept {
		*f = Footprint{everything: true}
	}
}

// Names lists the relations that it names.
func (f Footprint) Names() []string { return slices.Concat(f.rows, f.definitions) }

// Redefines reports whether a relation of some name may have been made, altered or dropped.
func (f Footprint) Redefines(name string) bool {
	return f.everything || slices.Contains(f.definitions, name)
}

// Changes reports whether its rows or its definition may have changed.
func (f Footprint) Changes(name string) bool {
	return f.Redefines(name) || slices.Contains(f.rows, name)
}

// Log is safe for concurrent use. Its zero value is empty.
type Log struct {
	mu sync.Mutex
	// ended counts the commits. The latest are in a ring, at their number.
	ended    uint64
	latest   [mostCommitsKept]Footprint
	underWay map[*Footprint]bool
}

// Now is a reading of the log's clock, which is never 0.
func (l *Log) Now() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ended + 1
}

// Start precedes a commit, and the function that it returns follows it. In between, the commit may be visible.
func (l *Log) Start(f Footprint) (end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.underWay == nil {
		l.underWay = map[*Footprint]bool{}
	}
	l.underWay[&f] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.underWay, &f)
		l.ended++
		l.latest[l.ended%mostCommitsKept] = f
	}
}

// AnySince reports whether a commit that matters may have come after a reading of the clock.
func (l *Log) AnySince(since uint64, matters func(Footprint) bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for f := range l.underWay {
		if matters(*f) {
			return true
		}
	}
	for number := since; number <= l.ended; number++ {
		if l.ended-number >= mostCommitsKept || matters(l.latest[number%mostCommitsKept]) {
			return true
		}
	}
	return false
}
