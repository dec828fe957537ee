package engine

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// indexDefinition reads DuckDB's own statement for an index that has no definition.
func indexDefinition(r *relation) *definition {
	d := decodeDefinition(r.comment)
	if d.Index == nil {
		var written *pg.IndexStmt
		if statements, _ := sql.Parse(r.comment); len(statements) == 1 {
			written = statements[0].Tree.GetIndexStmt()
		}
		d.Index, _ = indexOf(written, sql.ToPostgres)
	}
	d.Index.Table = r.table
	return d
}

func indexOf(written *pg.IndexStmt, spell func(*pg.Node) (string, error)) (*pgcatalog.Index, error) {
	index := &pgcatalog.Index{Unique: written.GetUnique()}
	var failure error
	text := func(expr *pg.Node) string {
		if expr == nil {
			return ""
		}
		text, err := spell(expr)
		failure = cmp.Or(failure, err)
		return text
	}
	for _, param := range written.GetIndexParams() {
		e := param.GetIndexElem()
		key := pgcatalog.IndexKey{Column: cmp.Or(e.Name, pgtree.LastName(e.Expr.GetColumnRef().GetFields())), Descending: e.Ordering == pg.SortByDir_SORTBY_DESC}
		if key.Column == "" {
			key.Expression, key.Type = text(e.Expr), types.Of(types.Varchar)
		}
		key.NullsFirst = e.NullsOrdering == pg.SortByNulls_SORTBY_NULLS_FIRST || key.Descending && e.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_LAST
		index.Keys = append(index.Keys, key)
	}
	for _, param := range written.GetIndexIncludingParams() {
		index.Include = append(index.Include, param.GetIndexElem().Name)
	}
	index.Predicate = text(written.GetWhereClause())
	return index, failure
}

func expressionsOf(index *pgcatalog.Index) (texts []*string) {
	for i, key := range index.Keys {
		if key.Column == "" {
			texts = append(texts, &index.Keys[i].Expression)
		}
	}
	if index.Predicate != "" {
		texts = append(texts, &index.Predicate)
	}
	return texts
}

func (known *relations) indexesOf(table *relation) []*relation {
	return known.where(func(r *relation) bool { return r.isIndexOf(table) })
}

func (r *relation) isIndexOf(table *relation) bool {
	return r.table == table.name.Name && r.name.Schema == table.name.Schema
}

// createIndex makes DuckDB's one kind of index, whatever method is named. Only a unique one can change an answer.
func (x *execution) createIndex(tree *pg.Node) (pgwire.Result, error) {
	c := pgtree.Clone(tree).GetIndexStmt()
	if dataset, _ := x.findTable(c.Relation); dataset != nil && dataset.kind == kindDataset {
		return x.createDatasetIndex(c, dataset)
	}
	if c.Unique && (c.WhereClause != nil || c.NullsNotDistinct) {
		return nil, notInTables("a unique index with WHERE or NULLS NOT DISTINCT")
	}
	return x.changeCatalog("CREATE INDEX", func() error {
		table, err := x.need(c.Relation)
		if err != nil {
			return err
		}
		t, err := x.redraft(table)
		if err != nil {
			return err
		}
		if indexFields(c) != nil {
			return errs.New(errs.InvalidParameter, "only an index on a dataset is built by a job").WithHint("Leave out the option wait.")
		}
		d := &definition{}
		if d.Index, err = indexOf(c, t.textOf); err != nil {
			return err
		}
		if c.Idxname == "" {
			c.Idxname = t.nameForIndex(d.Index)
		}
		index, err := x.claimAs(kindIndex, &pg.RangeVar{Schemaname: table.name.Schema, Relname: c.Idxname}, c.IfNotExists)
		if index == nil {
			return err
		}
		return t.buildIndex(index, d)
	})
}

func (t *draft) nameForIndex(index *pgcatalog.Index) string {
	var names []string
	for _, key := range index.Keys {
		if expr, err := sql.ParseExpr(key.Expression); err == nil {
			key.Column = strings.Replace(sql.ColumnName(expr), "?column?", "expr", 1)
		}
		names = append(names, key.Column)
	}
	return t.chooseName(append(names, index.Include...), "idx")
}

func (t *draft) buildIndex(index *relation, d *definition) (err error) {
	keys := make([]string, len(d.Index.Keys))
	for i := range keys {
		if keys[i], err = t.duckKey(&d.Index.Keys[i], d.Index.Unique); err != nil {
			return err
		}
	}
	for _, name := range d.Index.Include {
		if t.column(name) == nil {
			return noColumn(name)
		}
	}
	kind := "INDEX "
	if d.Index.Unique {
		kind = "UNIQUE INDEX "
	}
	if err := t.define("CREATE " + kind + types.QuoteName(index.name.Name) + " ON " + t.table.duckName() + " (" + strings.Join(keys, ", ") + ")"); err != nil {
		return err
	}
	return t.keep(index, d)
}

// rebuildIndex puts another index of the same table in an index's place.
func (x *execution) rebuildIndex(index, successor *relation, d *definition) error {
	table, err := x.need(&pg.RangeVar{Schemaname: index.name.Schema, Relname: index.table})
	if err != nil {
		return err
	}
	t, err := x.redraft(table)
	if err != nil {
		return err
	}
	if err := x.dropOne(index); err != nil {
		return err
	}
	return t.buildIndex(successor, d)
}

// duckKey also finds the type of an expression.
func (t *draft) duckKey(key *pgcatalog.IndexKey, unique bool) (text string, err error) {
	var of types.Type
	value := pgtree.Column(key.Column)
	switch c := t.column(key.Column); {
	case key.Column == "":
		if text, err = t.lowerKept(key.Expression, true, nil); err != nil || t.speaksDuckDB() {
			return text, err
		}
		value, _ = sql.ParseExpr(key.Expression)
		key.Type, err = t.lowerScalar(value, t.typedColumns(), nil)
		of = key.Type
	case c == nil:
		return "", noColumn(key.Column)
	case c.Type.IsNested() || c.Type.ID == types.Interval:
		// DuckDB cannot index these.
		text, of = "(CAST("+types.QuoteName(key.Column)+" AS VARCHAR))", c.Type
	default:
		text, of = types.QuoteName(key.Column), c.Type
	}
	if err != nil || !unique {
		return text, err
	}
	exact, err := t.uniqueKey(value, of)
	return cmp.Or(exact, text), err
}

// setAside has an index built when the table's definition is stored.
func (t *draft) setAside(index *relation, d *definition) {
	if t.indexes == nil {
		t.indexes = map[*relation]*definition{}
	}
	t.indexes[index] = d
}

func (t *draft) setIndexesAside() error {
	if err := t.dropGuards(); err != nil || t.indexes != nil {
		return err
	}
	for _, index := range t.known.indexesOf(t.table) {
		t.setAside(index, indexDefinition(index))
		if err := t.dropOne(index); err != nil {
			return err
		}
	}
	return nil
}
