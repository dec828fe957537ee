package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const (
	// The other side of a join is small if it has at most this many rows, and scans at most that many for them.
	mostJoinedRows     = 10_000
	mostScannedForJoin = 1 << 20
	// If an index serves the join, it may have a row for every so many of the dataset's, up to a limit.
	rowsPerKey, mostKeys = 64, 1 << 20
	mostJoinedBytes      = 256 << 20
)

// smallSide is rows that were computed while planning. The query reads these very rows, so they cannot change in between.
type smallSide struct {
	columns []types.Column
	rows    [][]any
	from    string
}

// within puts a query in reach of the CTEs around it. Those of a dependent scope cannot be run by themselves.
func (sc scope) within(query *pg.Node) (string, error) {
	for _, with := range slices.Backward(sc.with) {
		if len(with.Ctes) > 0 && !sc.dependent {
			query = pgtree.SelectAll(pgtree.Subquery(query, &pg.Alias{Aliasname: "weft_inner"}))
			query.GetSelectStmt().WithClause = with
		}
	}
	return sql.ToDuck(query)
}

// reaches reports whether a query means the same within the scope as where it stands.
func (sc scope) reaches(query *pg.Node) bool {
	return !sc.dependent || !slices.ContainsFunc(tablesIn(query), func(table *pg.RangeVar) bool { return table.Schemaname == "" })
}

func tablesIn(tree *pg.Node) (tables []*pg.RangeVar) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if table := n.GetRangeVar(); table != nil {
			tables = append(tables, table)
		}
		return true
	})
	return tables
}

// columnsOf binds a query by itself, and returns nil if that fails, as it does if the query refers to an outer row.
// A failure on Conn would abort the user's transaction, so only a query of one whole table is bound there.
func (e *Env) columnsOf(ctx context.Context, query *pg.Node, sc scope) ([]types.Column, error) {
	text, err := sc.within(query)
	if err != nil || !sc.reaches(query) {
		return nil, err
	}
	conn, s := e.Conn, query.GetSelectStmt()
	if len(s.FromClause) != 1 || s.FromClause[0].GetRangeVar() == nil || !pgtree.Equal(query, pgtree.SelectAll(s.FromClause[0])) {
		if conn, err = e.aside(ctx); err != nil {
			return nil, err
		}
	}
	described, err := conn.Describe(ctx, text)
	switch {
	case conn == e.Conn:
	case err != nil:
		return nil, context.Cause(ctx)
	case pgtree.Contains[*pg.Node_RangeVar](query):
		// The transaction may have changed a table.
		described, err = e.Conn.Describe(ctx, text)
	}
	return described.Columns, err
}

// materializeItem computes the rows of an item that meet its own conditions, and puts them in its place. It returns nil if they are many.
func (e *Env) materializeItem(ctx context.Context, s *pg.SelectStmt, item *fromItem, most int, sc scope) (*smallSide, error) {
	if item.alias == "" || item.node.GetRangeSubselect().GetLateral() || len(e.boundIn(item.node)) > 0 ||
		item.node.GetRangeFunction() != nil && pgtree.Contains[*pg.Node_ColumnRef](item.node) {
		return nil, nil
	}
	query := pgtree.SelectAll(item.node)
	columns, err := e.columnsOf(ctx, query, sc)
	if columns == nil {
		return nil, err
	}
	var own []*pg.Node
	for _, condition := range item.conditions {
		restated := item.substitute(condition, func(name string) bool { return types.Find(columns, name) >= 0 }, func(parts []string) *pg.Node {
			if len(parts) > 1 {
				return nil
			}
			return pgtree.Column(item.alias, parts[0])
		})
		if restated == nil {
			continue
		}
		if level, _, err := stability.Of(ctx, e.Conn, restated); err == nil && level == stability.Immutable {
			// A row on which a condition fails to compute stays, for the query to judge.
			own = append(own, pgtree.Call("ifnull", pgtree.Call("try", pgtree.Call("ifnull", restated, pgtree.Bool(false))), pgtree.Bool(true)))
		}
	}
	// A column that the query does not read must not be computed, since that might fail.
	if columns = readBy(s, item, columns); len(columns) == 0 {
		return nil, nil
	}
	query.GetSelectStmt().WhereClause, query.GetSelectStmt().TargetList = pgtree.And(own...), nil
	for _, c := range columns {
		query.GetSelectStmt().TargetList = append(query.GetSelectStmt().TargetList, pgtree.Target(pgtree.Column(item.alias, c.Name), ""))
	}
	side, err := e.materialize(ctx, query, columns, most, sc)
	if side != nil {
		e.replace(item.node, &pg.Alias{Aliasname: item.alias}, "SELECT * FROM "+side.from)
	}
	return side, err
}

// readBy keeps the columns of an item that a query may read.
func readBy(s *pg.SelectStmt, item *fromItem, columns []types.Column) (read []types.Column) {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	for _, i := range item.readBy(s, names) {
		read = append(read, columns[i])
	}
	return read
}

// foldSubqueries writes the value of each subquery that gives one number or time into a condition, which can then prune.
func (e *Env) foldSubqueries(ctx context.Context, condition *pg.Node, sc scope) (err error) {
	pgtree.Walk(condition, func(n *pg.Node) bool {
		link := n.GetSubLink()
		if link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK && err == nil {
			var side *smallSide
			if side, err = e.materializeSubquery(ctx, link, 1, mostJoinedRows, sc); side != nil {
				err = e.foldValue(ctx, n, side)
			}
		}
		return link == nil && err == nil
	})
	return err
}

func (e *Env) foldValue(ctx context.Context, n *pg.Node, side *smallSide) error {
	c := side.columns[0]
	if !c.Type.IsNumber() && c.Type.ID != types.Numeric && !c.Type.IsCalendar() {
		return nil
	}
	_, rows, err := e.evaluate(ctx, fmt.Sprintf("SELECT CAST(%s AS VARCHAR), CAST(CAST(%[1]s AS VARCHAR) AS %s) = %[1]s FROM %[3]s", types.QuoteName(c.Name), c.Type, side.from))
	if len(rows) == 1 && rows[0][1] == true {
		n.Node = pgtree.Cast(pgtree.Text(rows[0][0].(string)), c.Type.String()).Node
	}
	return err
}

// materializeSubquery does as materializeItem for a subquery of so many columns.
func (e *Env) materializeSubquery(ctx context.Context, link *pg.SubLink, width, most int, sc scope) (*smallSide, error) {
	if err := e.rewriteBelow(ctx, link.Subselect, link.Subselect, scope{with: sc.with, dependent: true}); err != nil {
		return nil, err
	}
	query := pgtree.SelectAll(pgtree.Subquery(link.Subselect, &pg.Alias{Aliasname: "weft_keys"}))
	columns, err := e.columnsOf(ctx, query, sc)
	// A temporary table can be seen only from the user's connection.
	if s := link.Subselect.GetSelectStmt(); columns == nil && err == nil && sc.reaches(query) && s.WithClause == nil && len(s.FromClause) == 1 && s.FromClause[0].GetRangeVar() != nil {
		var all []types.Column
		all, err = e.columnsOf(ctx, pgtree.SelectAll(s.FromClause[0]), sc)
		has := func(name string) bool { return types.Find(all, name) >= 0 }
		if itemsOf(s, nil)[0].substitute(link.Subselect, has, func([]string) *pg.Node { return pgtree.Null() }) != nil {
			text, _ := sc.within(query)
			described, failure := e.Conn.Describe(ctx, text)
			columns, err = described.Columns, failure
		}
	}
	if len(columns) != width || err != nil {
		return nil, err
	}
	side, err := e.materialize(ctx, query, columns, most, sc)
	if side != nil {
		link.Subselect = pgtree.RawQuery("SELECT * FROM " + side.from)
	}
	return side, err
}

// materialize returns nil if the rows are many, or if lending them would lose something of their types.
func (e *Env) materialize(ctx context.Context, query *pg.Node, columns []types.Column, most int, sc scope) (*smallSide, error) {
	// A collation is not part of a type, but shows in how the column compares two texts.
	collated := []string{"false"}
	for _, c := range columns {
		if c.Type.IsNested() || slices.Contains([]types.ID{types.Bit, types.BigNum, types.Geometry, types.Null, types.Unknown, types.Enum}, c.Type.ID) {
			return nil, nil
		}
		if c.Type.ID == types.Varchar {
			collated = append(collated, fmt.Sprintf("CASE WHEN false THEN %s ELSE 'e\u0301' END NOT BETWEEN 'ez' AND 'f' OR CASE WHEN false THEN %[1]s ELSE 'a' END < 'B'", types.QuoteName(c.Name)))
		}
	}
	text, err := sc.within(query)
	consistent := true
	if err == nil && pgtree.Contains[*pg.Node_RangeVar](query) {
		consistent, err = e.seesSameTables(query)
	}
	if err != nil || !consistent {
		return nil, err
	}
	rows, few, err := e.rowsIfFew(ctx, fmt.Sprintf("SELECT *, %s FROM (%s) LIMIT %d", strings.Join(collated, " OR "), text, most+1), most)
	if !few || len(rows) > 0 && rows[0][len(columns)] != false {
		return nil, err
	}
	return &smallSide{columns, rows, e.Lend(columns, rows)}, nil
}

// seesSameTables reports whether a part of the statement, run now, agrees with the rest on what the tables hold. A write
// that stands alone has no snapshot to share, and needs none if this part is all that reads a table.
func (e *Env) seesSameTables(query *pg.Node) (bool, error) {
	if shared, err := e.Snapshot(); shared || err != nil {
		return shared, err
	}
	return standsAlone(e.root) && e.tablesRead == len(tablesIn(query)), nil
}

func (e *Env) rowsIfFew(ctx context.Context, query string, most int) (rows [][]any, few bool, err error) {
	result, err := e.Conn.QueryWhole(ctx, query)
	if err != nil {
		return nil, false, err
	}
	defer result.Close()
	for bytes := 0; len(rows) <= most && bytes <= mostJoinedBytes; {
		chunk, err := result.Next(ctx)
		if chunk == nil {
			return rows, err == nil, err
		}
		for i := range chunk.Vectors {
			const boxedBytes = 32
			bytes += boxedBytes * chunk.Len
			for v, row := &chunk.Vectors[i], 0; duck.Width(v.Type) == 0 && row < chunk.Len; row++ {
				if !v.IsNull(row) {
					bytes += len(v.Bytes(row))
				}
			}
		}
		rows = append(rows, chunk.Rows()...)
	}
	return nil, false, nil
}
