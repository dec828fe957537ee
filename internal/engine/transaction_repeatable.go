package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// repeatableFunctions give the same for the same rows in any order, within one transaction.
var repeatableFunctions = strings.Fields(`abs age array_append array_cat array_length array_remove bool_and bool_or btrim cardinality
	ceil ceiling char_length concat concat_ws count date_part date_trunc extract floor format generate_series initcap json_build_array
	json_build_object jsonb_build_array jsonb_build_object jsonb_set left length like_escape lower lpad ltrim make_date make_interval max md5 min
	mod now position power regexp_replace repeat replace right round rpad rtrim sign similar_to_escape split_part sqrt strpos substr substring
	timezone to_char to_date to_json to_jsonb to_timestamp transaction_timestamp trunc unnest upper`)

var (
	// fillsColumn matches what an ALTER TABLE could fill a column with that is not the same each time.
	fillsColumn = regexp.MustCompile(`(?i)serial|identity|now|current_|local|transaction_timestamp`)
	readsClock  = regexp.MustCompile(`(?i)^\s*(now|today|tomorrow|yesterday)\b`)
)

// inputsOf names the relations that a write's outcome follows from. It fails if that may follow from anything else.
func (x *execution) inputsOf(w *write) ([]string, error) {
	tree := w.statement.Tree
	in := &inputs{execution: x, datasets: w.datasets}
	f := commitlog.FootprintOf(tree)
	// A new schema on the path would change where a relation is created.
	in.names = append(f.Names(), x.searchPath()...)
	// IF NOT EXISTS may have met a dataset that has since gone.
	if (tree.GetCreateStmt().GetIfNotExists() || tree.GetCreateTableAsStmt().GetIfNotExists()) && x.engine.datasets.Generation() != w.datasets {
		return nil, in.refuse()
	}
	switch n := tree.GetNode().(type) {
	case *pg.Node_CreateStmt, *pg.Node_CreateSchemaStmt, *pg.Node_IndexStmt, *pg.Node_CommentStmt, *pg.Node_DropStmt, *pg.Node_RenameStmt:
		return in.names, nil
	case *pg.Node_ViewStmt:
		in.definesOnly, tree = true, n.ViewStmt.Query
	case *pg.Node_CreateTableAsStmt:
		tree = n.CreateTableAsStmt.Query
	case *pg.Node_AlterTableStmt:
		if fillsColumn.MatchString(w.statement.Text) {
			return nil, in.refuse()
		}
	case *pg.Node_UpdateStmt:
		// Of several rows that match, any one may be used.
		if len(n.UpdateStmt.FromClause) > 0 {
			return nil, in.refuse()
		}
	case *pg.Node_InsertStmt:
		if err := in.checkDefaults(n.InsertStmt); err != nil {
			return nil, err
		}
	case *pg.Node_DeleteStmt, *pg.Node_TruncateStmt:
	default:
		return nil, in.refuse()
	}
	err := in.check(tree, x.speaksDuckDB())
	return in.names, err
}

// inputs is the pgtree.NameVisitor of inputsOf.
type inputs struct {
	*execution
	datasets uint64
	// definesOnly means that the query is not run.
	definesOnly bool
	names       []string
}

func (in *inputs) refuse() error {
	return obstacle(fmt.Sprintf("This statement before it might not do the same twice: %s", shorten(in.statement.Text, 200)))
}

func (in *inputs) check(tree *pg.Node, inDuckDialect bool) error {
	repeatable := !inDuckDialect
	pgtree.Walk(tree, func(n *pg.Node) bool {
		repeatable = repeatable && isRepeatable(n)
		return repeatable
	})
	if !repeatable && !in.definesOnly {
		return in.refuse()
	}
	return pgtree.VisitNames(pgtree.Clone(tree), in)
}

func isRepeatable(n *pg.Node) bool {
	switch t := n.Node.(type) {
	case *pg.Node_FuncCall:
		return t.FuncCall.Over == nil && slices.Contains(repeatableFunctions, pgtree.FuncName(t.FuncCall))
	case *pg.Node_SelectStmt:
		return picksNoRows(t.SelectStmt)
	case *pg.Node_AConst:
		return !readsClock.MatchString(t.AConst.GetSval().GetSval())
	case *pg.Node_SubLink:
		return t.SubLink.SubLinkType != pg.SubLinkType_ARRAY_SUBLINK
	case *pg.Node_SetToDefault, *pg.Node_RangeTableSample:
		return false
	}
	return true
}

// picksNoRows is false for a query whose rows depend on the order that they are found in.
func picksNoRows(s *pg.SelectStmt) bool {
	return s == nil || s.LimitCount == nil && s.LimitOffset == nil && picksNoRows(s.Larg) && picksNoRows(s.Rarg) &&
		!slices.ContainsFunc(s.DistinctClause, func(on *pg.Node) bool { return on.GetNode() != nil })
}

// checkDefaults refuses an INSERT that may leave a column to a default that is computed.
func (in *inputs) checkDefaults(insert *pg.InsertStmt) error {
	table, err := in.need(insert.Relation)
	if err != nil {
		return err
	}
	computed, err := in.conn.All(in.ctx, fmt.Sprintf(`SELECT column_name FROM system.main.duckdb_columns()
		WHERE database_name = %s AND schema_name = %s AND table_name = %s
		AND regexp_matches(column_default, 'now|next|random|uuid|current|local|today|clock|statement_|transaction_', 'i')`,
		types.QuoteText(table.duckCatalog), types.QuoteText(table.duckSchema), types.QuoteText(table.name.Name)))
	for _, row := range computed {
		if !slices.ContainsFunc(insert.Cols, func(given *pg.Node) bool { return given.GetResTarget().Name == row[0] }) {
			return in.refuse()
		}
	}
	return err
}

func (in *inputs) Call(*pg.FuncCall) error { return nil }

func (in *inputs) Read(n *pg.Node) error { return in.Write(n.GetRangeVar()) }

func (in *inputs) Write(table *pg.RangeVar) error {
	r, err := in.need(table)
	if err != nil {
		return err
	}
	in.names = append(in.names, r.name.Name)
	switch {
	case r.kind == kindTable, r.kind == kindDataset && in.engine.datasets.Generation() == in.datasets:
		return nil
	case r.kind != kindView:
		return in.refuse()
	}
	query, err := in.queryOf(r)
	if err != nil {
		return err
	}
	return in.check(query, r.view.DuckDB)
}
