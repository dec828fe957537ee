package engine

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const (
	viewFormat = 1
	// Views can nest, and each can read the one below it twice.
	maxViewDepth, maxViewsInlined = 100, 10_000
)

// view is kept as JSON in the comment of a DuckDB view, so it is created, dropped and rolled back
// with the rest of the catalog. DuckDB's view has the same columns, but fails if it is ever read.
type view struct {
	Format int `json:"format"`
	// Query is PostgreSQL's SQL, with each relation's schema spelled out. DuckDB says that it has DuckDB's meaning.
	Query   string   `json:"query"`
	DuckDB  bool     `json:"duckdb,omitempty"`
	Columns []string `json:"columns"`
	// Types are the columns' for as long as Basis is the digest of what the view reads.
	Types []types.Type `json:"types,omitempty"`
	Basis uint64       `json:"basis,omitempty"`
	// Reads are the relations by the names that Query has for them, and ReadIDs by what outlasts a rename.
	Reads   []manifest.Name `json:"reads"`
	ReadIDs []string        `json:"read_ids,omitempty"`
	Notes   notes           `json:"notes,omitzero"`

	tree func() *pg.Node
}

// decodeView gives a view with no query if the comment is not one of this format.
func decodeView(comment string) *view {
	v := &view{}
	if json.Unmarshal([]byte(comment), v) != nil || v.Format != viewFormat {
		v = &view{}
	}
	v.tree = sync.OnceValue(func() *pg.Node {
		statements, err := sql.Parse(v.Query)
		if err != nil || len(statements) != 1 {
			return nil
		}
		forgetLocations(statements[0].Tree)
		return statements[0].Tree
	})
	return v
}

// queryOf returns a copy of a view's query, with the names that its relations have now.
func (x *execution) queryOf(r *relation) (*pg.Node, error) {
	tree := r.view.tree()
	if tree.GetSelectStmt() == nil {
		return nil, errs.New(errs.DataCorrupted, "the definition of %s cannot be read", r).
			WithHint("Define it again with CREATE OR REPLACE VIEW.")
	}
	renamed := map[manifest.Name]manifest.Name{}
	for i, name := range r.view.Reads {
		read, err := x.locate(r.view, i)
		if err != nil {
			return nil, err
		}
		if read != nil && read.name != name {
			renamed[name] = read.name
		}
	}
	query := pgtree.Clone(tree)
	return query, renameIn(query, renamed)
}

// definitionOf spells a view's query.
func (x *execution) definitionOf(r *relation) (string, error) {
	query, err := x.queryOf(r)
	if err != nil {
		return "", err
	}
	return sql.ToPostgres(query)
}

// forgetLocations keeps an error inside a view from pointing into the client's text.
func forgetLocations(tree *pg.Node) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if table := n.GetRangeVar(); table != nil {
			table.Location = -1
		}
		return true
	})
}

// inline replaces a view's name by its query. Since that names schemas, no CTE around it can capture a name.
func (r *resolver) inline(n *pg.Node, found *relation, alias *pg.Alias) error {
	if r.viewsInlined++; r.depth >= maxViewDepth || r.viewsInlined > maxViewsInlined {
		return errs.New(errs.TooComplex, "the statement reads views nested over %d deep, or over %d in all", maxViewDepth, maxViewsInlined).
			WithHint("Store an inner view with CREATE TABLE ... AS.")
	}
	query, err := r.queryOf(found)
	if err != nil {
		return err
	}
	if err := r.resolveView(found.view, query); err != nil {
		if failure := errs.From(err); failure.Detail == "" {
			return failure.WithDetail("It is read by %s.", found)
		}
		return err
	}
	if named := len(alias.Colnames); named < len(found.view.Columns) {
		alias.Colnames = append(alias.Colnames, pgtree.Names(found.view.Columns[named:]...)...)
	}
	n.Node = pgtree.Subquery(query, alias).Node
	return nil
}

// resolveView gives a view's query the meaning of the dialect that it was written in, whatever that of the text around it.
func (r *resolver) resolveView(v *view, query *pg.Node) error {
	inner := &resolver{execution: r.execution, depth: r.depth + 1}
	if v.DuckDB == r.speaksDuckDB() {
		return inner.resolve(query)
	}
	around, within := r.statement, *r.statement
	defer func() { r.statement = around }()
	if r.statement, within.dialect = &within, postgresDialect; v.DuckDB {
		within.dialect = duckDialect
	}
	if err := inner.resolve(query); err != nil {
		return err
	}
	if v.DuckDB {
		defer markReady(query)
		return r.answerSessionFunctions(query)
	}
	_, err := lower.Statement(r.meaningEnv(), query, false)
	return err
}

// storeView creates or replaces a view whose columns have these types.
func (x *execution) storeView(r *relation, v *view, columns []types.Column) error {
	list := make([]string, len(columns))
	for i, c := range columns {
		if duck.Opaque(c) {
			c.Type = types.Of(types.JSON)
		}
		list[i] = fmt.Sprintf("NULL::%s AS %s", c.Type, types.QuoteName(v.Columns[i]))
	}
	temporary := ""
	if r.name.Schema == tempSchema {
		temporary = "TEMPORARY "
	}
	_, err := x.conn.Exec(x.ctx, fmt.Sprintf("CREATE OR REPLACE %sVIEW %s AS SELECT %s WHERE error('only Weft can read this view')",
		temporary, r.duckName(), strings.Join(list, ", ")))
	if err != nil {
		return err
	}
	return x.storeDefinition(r, v)
}

func (x *execution) storeDefinition(r *relation, v *view) error {
	comment, err := json.Marshal(v)
	if err != nil {
		return err
	}
	_, err = x.conn.Exec(x.ctx, "COMMENT ON VIEW "+r.duckName()+" IS "+types.QuoteText(string(comment)))
	return err
}
