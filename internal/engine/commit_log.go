package engine

import (
	"cmp"
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// mostCommitsKept bounds the commit log, and mostNamesKept one entry of it.
const mostCommitsKept, mostNamesKept = 4096, 1024

// footprint is what some writes may have changed. It goes by names with no schema, so that it also
// covers a new relation which hides another on the search path.
type footprint struct {
	// rows names the tables whose rows changed, and definitions the relations that were made, altered or dropped.
	rows, definitions []string
	everything        bool
}

// footprintOf takes a statement that writes.
func footprintOf(tree *pg.Node) (f footprint) {
	define := func(names ...string) footprint { return footprint{definitions: names} }
	switch n := tree.GetNode().(type) {
	case *pg.Node_CreateStmt:
		return define(n.CreateStmt.Relation.Relname)
	case *pg.Node_CreateTableAsStmt:
		return define(n.CreateTableAsStmt.Into.Rel.Relname)
	case *pg.Node_ViewStmt:
		return define(n.ViewStmt.View.Relname)
	case *pg.Node_IndexStmt:
		return define(n.IndexStmt.Relation.Relname)
	case *pg.Node_AlterTableStmt:
		return define(n.AlterTableStmt.Relation.Relname)
	case *pg.Node_CreateSeqStmt:
		return define(n.CreateSeqStmt.Sequence.Relname)
	case *pg.Node_CreateSchemaStmt:
		return define(n.CreateSchemaStmt.Schemaname)
	case *pg.Node_RenameStmt:
		if r := n.RenameStmt; r.Relation != nil {
			return define(r.Relation.Relname, r.Newname)
		}
	case *pg.Node_CommentStmt, *pg.Node_DiscardStmt:
		return f
	case *pg.Node_DropStmt:
		// What CASCADE reaches is added as it is dropped.
		f.everything = droppable[n.DropStmt.RemoveType] == ""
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
	target := changedTable(tree)
	return footprint{rows: []string{target.GetRelname()}, everything: target == nil}
}

// changedTable returns the one table whose rows a statement changes, or nil if it is not that simple.
func changedTable(tree *pg.Node) *pg.RangeVar {
	if slices.ContainsFunc(withClauseOf(tree).GetCtes(), func(cte *pg.Node) bool { return cte.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil }) {
		return nil
	}
	return cmp.Or(tree.GetInsertStmt().GetRelation(), tree.GetUpdateStmt().GetRelation(), tree.GetDeleteStmt().GetRelation(),
		tree.GetMergeStmt().GetRelation(), tree.GetCopyStmt().GetRelation())
}

func withClauseOf(tree *pg.Node) *pg.WithClause {
	return cmp.Or(tree.GetSelectStmt().GetWithClause(), tree.GetInsertStmt().GetWithClause(), tree.GetUpdateStmt().GetWithClause(),
		tree.GetDeleteStmt().GetWithClause(), tree.GetMergeStmt().GetWithClause())
}

func (f *footprint) add(other footprint) {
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
		*f = footprint{everything: true}
	}
}

func (f footprint) redefines(name string) bool {
	return f.everything || slices.Contains(f.definitions, name)
}

func (f footprint) changes(name string) bool {
	return f.redefines(name) || slices.Contains(f.rows, name)
}

// commitLog is what an engine's transactions know of each other: what the latest commits changed.
type commitLog struct {
	mu sync.Mutex
	// ended counts the commits. The latest are in a ring, at their number.
	ended    uint64
	latest   [mostCommitsKept]footprint
	underWay map[*footprint]bool
}

// now is a reading of the log's clock, which is never 0.
func (l *commitLog) now() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ended + 1
}

// start precedes a commit, and the function that it returns follows it. In between, the commit may be visible.
func (l *commitLog) start(f footprint) (end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.underWay == nil {
		l.underWay = map[*footprint]bool{}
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

// anySince reports whether a commit that matters may have come after a reading of the clock.
func (l *commitLog) anySince(since uint64, matters func(footprint) bool) bool {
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
