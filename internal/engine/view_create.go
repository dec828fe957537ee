package engine

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

func (x *execution) createView(c *pg.ViewStmt) (pgwire.Result, error) {
	if len(c.Options) > 0 || c.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION {
		return nil, errs.New(errs.FeatureNotSupported, "a view takes no options")
	}
	return x.changeCatalog("CREATE VIEW", func() error {
		v, columns, err := x.defineView(c)
		if err != nil {
			return err
		}
		target := &pg.RangeVar{Catalogname: c.View.Catalogname, Schemaname: c.View.Schemaname, Relname: c.View.Relname, Relpersistence: c.View.Relpersistence}
		if target.Relpersistence != "t" && slices.ContainsFunc(v.Reads, func(n manifest.Name) bool { return n.Schema == tempSchema }) {
			target.Relpersistence = "t"
			x.notice("view " + types.QuoteName(target.Relname) + " will be a temporary view")
		}
		name, existing, err := x.placeTable(target)
		if err == nil && existing != nil {
			if err = x.checkReplaceable(existing, v, c.Replace); err == nil && existing.view.Notes.ID != "" {
				v.Notes = existing.view.Notes
			}
		}
		if err != nil {
			return err
		}
		return x.storeView(placed(name, kindView), v, columns)
	})
}

func (x *execution) checkReplaceable(existing *relation, v *view, replace bool) error {
	if !replace {
		return alreadyExists(existing)
	}
	if existing.kind != kindView {
		return wrongKind(existing, kindView)
	}
	above, err := x.dependents(existing)
	if err != nil {
		return err
	}
	for _, r := range append(above, existing) {
		if slices.Contains(v.Reads, r.name) {
			return errs.New(errs.InvalidDefinition, "%s would read itself", existing).WithHint("Use WITH RECURSIVE inside the view.")
		}
	}
	if old := existing.view.Columns; len(above) > 0 && !slices.Equal(old, v.Columns[:min(len(old), len(v.Columns))]) {
		return errs.New(errs.InvalidTableDefinition, "cannot drop or rename the columns of %s", existing).
			WithDetail("It is needed by %s.", listOf(above)).WithHint("Add new columns at the end, or use DROP VIEW ... CASCADE.")
	}
	return nil
}

func (x *execution) defineView(c *pg.ViewStmt) (*view, []types.Column, error) {
	query := pgtree.Clone(c.Query)
	q := &qualifier{rename: x.fullName}
	if err := pgtree.VisitNames(query, q); err != nil {
		return nil, nil, err
	}
	found, err := x.shapeOf(query)
	if err != nil {
		return nil, nil, err
	}
	v := &view{Format: viewFormat, DuckDB: x.speaksDuckDB(), Columns: pgtree.Strings(c.Aliases), Notes: newNotes()}
	if len(v.Columns) > len(found.columns) {
		return nil, nil, errs.New(errs.Syntax, "CREATE VIEW specifies more column names than columns").WithHint("Name fewer columns.")
	}
	for _, column := range found.columns[len(v.Columns):] {
		v.Columns = append(v.Columns, column.Name)
	}
	for i, name := range v.Columns {
		v.Types = append(v.Types, found.columns[i].Type)
		if slices.ContainsFunc(v.Columns[:i], func(other string) bool { return types.FoldName(other) == types.FoldName(name) }) {
			return nil, nil, duplicateColumn(name)
		}
	}
	if query, err = x.fixColumns(query); err != nil {
		return nil, nil, err
	}
	if err := x.setQuery(v, query, q.reads); err != nil {
		return nil, nil, err
	}
	v.Basis, err = x.basisOf(&relation{view: v})
	return v, found.columns, err
}

func duplicateColumn(name string) error {
	return columnRepeated(name).WithHint("Rename one with AS.")
}

// setQuery gives a view a query and the relations that it names.
func (x *execution) setQuery(v *view, query *pg.Node, reads []manifest.Name) (err error) {
	v.Reads, v.ReadIDs = reads, make([]string, len(reads))
	for i, name := range reads {
		read, err := x.find(name)
		if err != nil {
			return err
		}
		if read != nil {
			v.ReadIDs[i] = read.id()
		}
	}
	v.Query, err = sql.ToPostgres(query)
	return err
}

// fixColumns makes a * go on meaning the columns that it means now, whatever is added or reordered.
func (x *execution) fixColumns(query *pg.Node) (*pg.Node, error) {
	hasStar := false
	pgtree.Walk(query, func(n *pg.Node) bool {
		hasStar = hasStar || n.GetAStar() != nil
		return n.GetSubLink() == nil
	})
	if !hasStar {
		return query, nil
	}
	from := pgtree.Subquery(query, &pg.Alias{Aliasname: "source"})
	found, err := x.shapeOf(pgtree.SelectAll(from))
	targets, names := make([]*pg.Node, len(found.columns)), make([]string, len(found.columns))
	repeats := false
	for i, column := range found.columns {
		if names[i] = column.Name; types.Find(found.columns[:i], column.Name) >= 0 {
			names[i], repeats = fmt.Sprint(column.Name, ":", i), true
		}
		targets[i] = pgtree.Target(pgtree.Column(names[i]), "")
	}
	if repeats {
		// Only their places tell such columns apart.
		from.GetRangeSubselect().Alias.Colnames = pgtree.Names(names...)
	}
	return pgtree.Select(targets, from), err
}

func (x *execution) fullName(table *pg.RangeVar) (manifest.Name, error) {
	r, err := x.need(table)
	if err != nil {
		return manifest.Name{}, err
	}
	return r.name, nil
}

// qualifier rewrites the names of relations in a view's query, and lists them.
type qualifier struct {
	rename func(*pg.RangeVar) (manifest.Name, error)
	reads  []manifest.Name
}

func (q *qualifier) qualify(table *pg.RangeVar) (manifest.Name, error) {
	name, err := q.rename(table)
	if !slices.Contains(q.reads, name) {
		q.reads = append(q.reads, name)
	}
	return name, err
}

func (q *qualifier) Read(n *pg.Node) error {
	table := n.GetRangeVar()
	name, err := q.qualify(table)
	if name.Name != table.Relname && table.Alias == nil {
		table.Alias = &pg.Alias{Aliasname: table.Relname}
	}
	table.Catalogname, table.Schemaname, table.Relname = "", name.Schema, name.Name
	return err
}

func (q *qualifier) Write(*pg.RangeVar) error {
	return errs.New(errs.FeatureNotSupported, "the query of a view or a dataset must not have data-modifying statements in WITH")
}

// Call qualifies the dataset or index that one of Weft's table functions names in a string.
func (q *qualifier) Call(function *pg.FuncCall) error {
	if !functions.Has(pgtree.FuncName(function)) {
		return nil
	}
	for i, arg := range function.Args {
		if named := arg.GetNamedArgExpr(); named.GetName() == "dataset" || named.GetName() == "index_name" {
			arg = named.Arg
		} else if i > 0 {
			continue
		}
		for arg.GetTypeCast() != nil {
			arg = arg.GetTypeCast().Arg
		}
		text := arg.GetAConst().GetSval()
		if text == nil {
			continue
		}
		name, err := sql.ParseName(text.Sval)
		if err != nil {
			return err
		}
		if name, err = q.qualify(&pg.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: -1}); err != nil {
			return err
		}
		text.Sval = types.QuoteName(name.Schema) + "." + types.QuoteName(name.Name)
	}
	return nil
}
