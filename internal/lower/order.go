package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// positionIn reads a constant of ORDER BY or GROUP BY as an index of the select list. It is -1 for anything else.
func (l *lowerer) positionIn(n *pg.Node, count int, clause string) int {
	c := n.GetAConst()
	if c == nil {
		return -1
	}
	if c.GetIval() == nil {
		l.failAt(c.Location, errs.New(errs.Syntax, "non-integer constant in %s", clause))
	}
	position := int(c.GetIval().Ival)
	if position < 1 || position > count {
		l.failAt(c.Location, errs.New(errs.InvalidColumnReference, "%s position %d is not in select list", clause, position))
	}
	return position - 1
}

func bareName(n *pg.Node) string {
	if fields := n.GetColumnRef().GetFields(); len(fields) == 1 {
		return pgtree.LastName(fields)
	}
	return ""
}

// outputNamed returns the index of the output that a position or a bare name stands for, or -1.
func (l *lowerer) outputNamed(n *pg.Node, r *result, clause string) int {
	found, name := l.positionIn(n, len(r.outputs), clause), bareName(n)
	for i, o := range r.outputs {
		if o.name != name && (!o.anyCase || types.FoldName(o.name) != types.FoldName(name)) {
			continue
		}
		if found < 0 {
			found = i
		} else if o.Node == nil || !pgtree.Equal(o.Node, r.outputs[found].Node) {
			fail(errs.New(errs.AmbiguousColumn, "%s %q is ambiguous", clause, name))
		}
	}
	return found
}

// sortKey lowers an entry of ORDER BY or DISTINCT ON, and reports whether it is in the select list.
func (l *lowerer) sortKey(n *pg.Node, r *result, clause string) (key *pg.Node, selected bool) {
	var e expr
	i := l.outputNamed(n, r, clause)
	if i < 0 {
		l.setsAllowed = true
		e, l.setsAllowed = l.expr(n), false
		i = slices.IndexFunc(r.outputs, func(o output) bool { return pgtree.Equal(o.Node, e.Node) })
	} else if r.outputs[i].Node == nil {
		return pgtree.Int(int64(i + 1)), true
	} else {
		e = r.outputs[i].value()
	}
	// A volatile output must be sorted by the very value that it shows.
	if compared := l.comparable(e); i < 0 || compared.Node != e.Node && !def.IsVolatile(e.Node) {
		return notPosition(compared), i >= 0
	}
	return pgtree.Int(int64(i + 1)), true
}

// notPosition keeps a constant, such as a parameter's value, from being read as a position.
func notPosition(e expr) *pg.Node {
	if e.Node.GetAConst() != nil {
		return pgtree.Cast(e.Node, string(types.Varchar))
	}
	return e.Node
}

func (l *lowerer) orderBy(s *pg.SelectStmt, r *result) {
	for _, n := range s.SortClause {
		by := n.GetSortBy()
		key, selected := l.sortKey(by.Node, r, "ORDER BY")
		if by.Node = key; !selected && isPlainDistinct(s) {
			fail(errs.New(errs.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list"))
		}
		l.direction(by)
	}
}

// direction puts NULLs above all values.
func (l *lowerer) direction(by *pg.SortBy) {
	if by.SortbyDir == pg.SortByDir_SORTBY_USING {
		switch op := pgtree.LastName(by.UseOp); op {
		case "<":
			by.SortbyDir, by.UseOp = pg.SortByDir_SORTBY_ASC, nil
		case ">":
			by.SortbyDir, by.UseOp = pg.SortByDir_SORTBY_DESC, nil
		default:
			fail(errs.New(errs.WrongObjectType, "operator %s is not a valid ordering operator", op))
		}
	}
	if by.SortbyDir == pg.SortByDir_SORTBY_DESC && by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_DEFAULT {
		by.SortbyNulls = pg.SortByNulls_SORTBY_NULLS_FIRST
	}
}

// sortBy lowers the ORDER BY of an aggregate or a window, and returns the last key's type.
func (l *lowerer) sortBy(keys []*pg.Node, filter *pg.Node) (last types.Type) {
	for _, n := range keys {
		by := n.GetSortBy()
		e := l.comparable(l.filtered(by.Node, filter))
		by.Node, last = notPosition(e), e.Type
		l.direction(by)
	}
	return last
}

func isPlainDistinct(s *pg.SelectStmt) bool {
	return len(s.DistinctClause) == 1 && s.DistinctClause[0].Node == nil
}

func (l *lowerer) distinct(s *pg.SelectStmt, r *result) {
	if !isPlainDistinct(s) {
		for i, n := range s.DistinctClause {
			s.DistinctClause[i], _ = l.sortKey(n, r, "DISTINCT ON")
		}
		checkDistinctOn(s)
		return
	}
	keys, plain := make([]*pg.Node, len(r.outputs)), true
	for i := range keys {
		keys[i], _ = l.sortKey(pgtree.Int(int64(i+1)), r, "DISTINCT")
		plain = plain && keys[i].GetAConst() != nil
	}
	if !plain {
		s.DistinctClause = keys
	}
}

func checkDistinctOn(s *pg.SelectStmt) {
	unsorted := slices.Clone(s.DistinctClause)
	for _, n := range s.SortClause {
		isKey := func(key *pg.Node) bool { return pgtree.Equal(key, n.GetSortBy().Node) }
		if unsorted = slices.DeleteFunc(unsorted, isKey); len(unsorted) > 0 && !slices.ContainsFunc(s.DistinctClause, isKey) {
			fail(errs.New(errs.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions"))
		}
	}
}

// keepSetsInOrder sorts last by the place in each set, since DuckDB's sort would shuffle the rows of one.
func (l *lowerer) keepSetsInOrder(s *pg.SelectStmt) {
	if len(s.SortClause) == 0 || len(s.DistinctClause)+len(s.GroupClause) > 0 {
		return
	}
	for _, list := range l.scope.sets {
		if !def.IsVolatile(list) {
			s.SortClause = append(s.SortClause, ascending(l.template("unnest(range(len($1)))", int8, expr{Node: list}).Node))
		}
	}
}

func ascending(key *pg.Node) *pg.Node {
	return pg.MakeSortByNode(key, pg.SortByDir_SORTBY_DEFAULT, pg.SortByNulls_SORTBY_NULLS_DEFAULT, -1)
}

// frameRange is the bit of a window's options that says RANGE.
const frameRange = 2

func (l *lowerer) window(w *pg.WindowDef) {
	for i, n := range w.PartitionClause {
		w.PartitionClause[i] = l.comparable(l.known(l.expr(n))).Node
	}
	key := l.sortBy(w.OrderClause, nil)
	for _, offset := range []**pg.Node{&w.StartOffset, &w.EndOffset} {
		if *offset == nil {
			continue
		}
		e, wanted := l.expr(*offset), def.Type("int8")
		if w.FrameOptions&frameRange != 0 {
			if wanted = key; !key.IsNumber() {
				wanted = def.Type("interval")
			}
			// DuckDB adds the offset in the key's own type, where it may overflow.
			if by := w.OrderClause; len(by) == 1 && key.IsInteger() && pgtypes.Name(key) != "numeric" {
				by[0].GetSortBy().Node = def.Held(expr{Node: by[0].GetSortBy().Node, Type: key}, int8).Node
			}
			if key.ID == types.Numeric {
				fail(unsupported("a RANGE offset on a numeric of no fixed scale").WithHint("Cast the key to %s or numeric(p, s).", pgtypes.Shown(def.Type("float8"))))
			}
		}
		if isUnknown(e.Type) {
			e = l.cast(e, wanted, false)
		}
		*offset = e.Node
	}
}
