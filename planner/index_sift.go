package planner

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// isFlat reports whether the index holds some columns, and Go can read them from it.
func (l *lookup) isFlat(columns []int) bool {
	return l.holds(columns) && !slices.ContainsFunc(columns, func(column int) bool {
		t := l.fields[column].Type
		return t.IsNested() || t.CRS != ""
	})
}

// canApply reports whether a conjunct can be computed from an entry.
func (l *lookup) canApply(c conjunct) bool {
	return c.expr != nil && c.fields != nil && l.isFlat(l.columnsIn(c.expr))
}

func (l *lookup) unappliedConjuncts() (unapplied []conjunct) {
	narrowed := l.keys[:l.depth]
	for _, c := range l.request.filter.conjuncts {
		if c.keys == nil && len(c.fields) > 0 && l.canApply(c) && !narrowed.decide(c.test) ||
			c.keys != nil && l.holds(c.fields) && !slices.Contains(narrowed, c.fields[0]) {
			unapplied = append(unapplied, c)
		}
	}
	return unapplied
}

// eachPosition gives those of the selected entries that may match. DuckDB sifts them, if a condition or a LIMIT can spare
// some rows from being fetched.
func (l *lookup) eachPosition(ctx context.Context, use func(keyindex.Position) error) error {
	limited := l.takesFirst() && (l.ordered || l.estimate.Entries > float64(l.request.first.count))
	if limited || len(l.unapplied) > 0 && l.estimate.Entries >= 2 {
		return l.eachSifted(ctx, use)
	}
	for page, err := range l.reader.Lookup(ctx, l.selection) {
		for i := 0; err == nil && i < page.Len(); i++ {
			err = use(page.Position(i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lookup) eachSifted(ctx context.Context, use func(keyindex.Position) error) error {
	// A failure on the user's connection would abort the transaction.
	conn, err := l.aside(ctx)
	if err != nil {
		return err
	}
	query, read, err := l.siftQuery()
	if err != nil {
		return err
	}
	columns, places := slices.Clone(l.reader.Columns[l.reader.Values:]), []int{l.reader.Values, l.reader.Values + 1, l.reader.Values + 2}
	for _, column := range read {
		columns, places = append(columns, l.fields[column]), append(places, slices.Index(l.held, column))
	}
	var damage atomic.Pointer[error]
	from, release := conn.Feed(ctx, keyindex.Feed(columns, places, func(ctx context.Context, columns []int) iter.Seq2[*keyindex.Entries, error] {
		return func(yield func(*keyindex.Entries, error) bool) {
			l.reader.Read(ctx, l.selection, columns)(func(page *keyindex.Entries, err error) bool {
				if err != nil && ctx.Err() == nil {
					damage.Store(&err)
				}
				return yield(page, err)
			})
		}
	}))
	defer release()
	failed := func() error {
		if err := damage.Load(); err != nil {
			return *err
		}
		return orObstacle(context.Cause(ctx), errNotEvaluated)
	}
	query.FromClause = []*pg.Node{pgtree.Subquery(pgtree.RawQuery("SELECT * FROM "+from), &pg.Alias{Aliasname: l.freeName("entries")})}
	text, err := sql.ToDuck(pgtree.Query(query))
	if err != nil {
		return err
	}
	start := conn.Query
	if l.estimate.Pages <= fewPages {
		start = conn.QueryWhole
	}
	result, err := start(ctx, text)
	if err != nil {
		return failed()
	}
	defer result.Close()
	for {
		chunk, err := result.Next(ctx)
		if err != nil {
			return failed()
		}
		if chunk == nil {
			return nil
		}
		files, blocks, rows := duck.Data[int32](&chunk.Vectors[0], chunk.Len), duck.Data[int64](&chunk.Vectors[1], chunk.Len), duck.Data[int64](&chunk.Vectors[2], chunk.Len)
		for i := range files {
			if err := use(keyindex.Position{File: int(files[i]), Block: blocks[i], Row: rows[i]}); err != nil {
				return err
			}
		}
	}
}

// siftQuery selects positions. It lacks its FROM, which must have those and the columns that are returned.
func (l *lookup) siftQuery() (query *pg.SelectStmt, read []int, err error) {
	var targets, conditions []*pg.Node
	for _, c := range l.reader.Columns[l.reader.Values:] {
		targets = append(targets, pgtree.Target(pgtree.Column(c.Name), ""))
	}
	query = pgtree.Select(targets).GetSelectStmt()
	var sets []*keySet
	for _, c := range l.unapplied {
		if c.keys == nil {
			conditions = append(conditions, c.expr)
		} else if !slices.Contains(sets, c.keys) {
			condition, fields := l.membership(c.keys)
			sets, conditions, read = append(sets, c.keys), append(conditions, condition), append(read, fields...)
		}
	}
	if l.takesFirst() {
		// A row that the query would drop must not take the place of one that it wants.
		conditions, query.LimitCount = l.request.filter.exprs(), pgtree.Int(l.request.first.count)
		if query.LimitOption = pg.LimitOption_LIMIT_OPTION_COUNT; !l.ordered {
			query.SortClause = l.request.first.order
		}
	}
	if len(conditions) > 0 {
		query.WhereClause = pgtree.And(conditions...)
	}
	read = append(read, l.columnsIn(slices.Concat(conditions, query.SortClause)...)...)
	return query, slices.Compact(slices.Sorted(slices.Values(read))), nil
}

// membership is the condition that an entry has one of a set's combinations, in the fields that the index holds.
func (l *lookup) membership(set *keySet) (condition *pg.Node, fields []int) {
	var columns []types.Column
	var names []string
	rows := make([][]any, set.len())
	for i, field := range set.fields {
		if f := l.fields[field]; slices.Contains(l.held, field) {
			fields, columns, names = append(fields, field), append(columns, f), append(names, types.QuoteName(f.Name))
			for row, value := range set.values[i] {
				rows[row] = append(rows[row], ordinal.Decode(f.Type, value))
			}
		}
	}
	return pgtree.RawExpr(fmt.Sprintf("(%s) IN (SELECT * FROM %s)", strings.Join(names, ", "), l.Lend(columns, rows))), fields
}
