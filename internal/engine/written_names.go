package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/sandbox"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// spliceMark is in each query that Weft puts in the place of a name.
const spliceMark = "weft_spliced"

// hideSplices renames the columns that DuckDB has named after a subquery of Weft's.
func hideSplices(fields []pgwire.Field) {
	for i := range fields {
		if strings.Contains(fields[i].Name, spliceMark) {
			fields[i].Name = "?column?"
		}
	}
}

func (x *execution) relationNames() ([]manifest.Name, error) {
	known, err := x.relations(x.ctx)
	if err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(known.byName))
	for _, m := range x.engine.datasets.List() {
		names = append(names, m.Name)
	}
	slices.SortFunc(names, func(a, b manifest.Name) int { return strings.Compare(a.String(), b.String()) })
	return names, nil
}

// findWritten is find by DuckDB's rules: case does not count, and a catalog can stand for its schema.
func (x *execution) findWritten(parts []string) (*relation, error) {
	if len(parts) == 0 || len(parts) > 3 {
		return nil, nil
	}
	table := dottedName(parts)
	catalog, name := types.FoldName(table.Catalogname), manifest.Name{Schema: table.Schemaname, Name: table.Relname}
	switch first := types.FoldName(parts[0]); {
	case len(parts) > 1 && first == "temp":
		name.Schema = tempSchema
	case catalog != "" && catalog != sql.Database:
		return nil, nil
	}
	folded := manifest.Name{Schema: types.FoldName(name.Schema), Name: types.FoldName(name.Name)}
	for _, spelling := range []manifest.Name{name, folded} {
		if r, err := x.find(spelling); r != nil || err != nil {
			return r, err
		}
	}
	names, err := x.relationNames()
	for _, other := range names {
		if folded.Schema == "" {
			other.Schema = ""
		}
		if types.FoldName(other.Name) == folded.Name && types.FoldName(other.Schema) == folded.Schema {
			if r, err := x.find(other); r != nil || err != nil {
				return r, err
			}
		}
	}
	if catalog == "" && folded.Schema == sql.Database {
		return x.findWritten(parts[1:])
	}
	return nil, err
}

// writtenTarget finds the table that a statement changes, if the user may change it.
func (x *execution) writtenTarget(parts []string, verb string) (*relation, error) {
	r, err := x.findWritten(parts)
	switch r = x.standIn(r); {
	case err != nil:
		return nil, err
	case r == nil:
		return nil, errs.New(errs.UndefinedTable, "relation %q does not exist", strings.Join(parts, "."))
	case r.name.Schema != tempSchema && !x.shapeOnly:
		err = cmp.Or(x.authorizeWrite(verb), x.checkWritable(verb))
	}
	return r, cmp.Or(err, checkIsTable(r))
}

// isKeptByWeft reports whether a reference is to something that DuckDB cannot read by its name.
func (x *execution) isKeptByWeft(ref ducksql.Reference) bool {
	if ref.Use == ducksql.Call {
		return len(ref.Name) == 1 && functions.Has(types.FoldName(ref.Name[0]))
	}
	r, _ := x.findWritten(ref.Name)
	if ref.Use == ducksql.Write || r == nil {
		return false
	}
	isDucks := r.kind == kindTable || r.duckCatalog == "system" && r.duckSchema == "main"
	return !isDucks
}

// respell returns what is to stand in the place of a reference, or "" if that can stay.
func (x *execution) respell(tokens ducksql.Tokens, ref ducksql.Reference) (string, error) {
	switch {
	case ref.Use == ducksql.Copy:
		return "", errs.New(errs.FeatureNotSupported, "COPY must be a statement by itself").At(tokens[ref.Start].Position)
	case ref.Use == ducksql.Write:
		r, err := x.writtenTarget(ref.Name, "a change to a stored table")
		if err != nil {
			return "", err
		}
		return r.duckName(), nil
	case x.isKeptByWeft(ref):
		return x.splice(tokens, ref)
	case ref.Use == ducksql.Call:
		return "", nil
	}
	r, err := x.findWritten(ref.Name)
	switch name := strings.Join(ref.Name, "."); {
	case r == nil && err == nil && sandbox.NamesFile.MatchString(name):
		return "", x.engine.sandbox.CheckRead(x.ctx, name)
	case r == nil || r.kind != kindTable || len(ref.Name) == 1 && r.name.Schema == defaultSchema:
		return "", err
	}
	return r.duckName(), nil
}

// splice takes a dataset, a view or one of Weft's table functions through the pipeline by itself.
func (x *execution) splice(tokens ducksql.Tokens, ref ducksql.Reference) (string, error) {
	from, dialect, err := x.itemOfFrom(tokens, ref)
	if err != nil {
		return "", err
	}
	outer, inner := x.statement, *x.statement
	inner.dialect, x.statement = dialect, &inner
	defer func() { x.statement, x.columns = outer, nil }()
	text, err := x.translate(pgtree.SelectAll(pgtree.Subquery(pgtree.SelectAll(from), &pg.Alias{Aliasname: spliceMark})))
	if text = "(" + text + ")"; !ref.Aliased {
		text += " AS " + types.QuoteName(ref.Name[len(ref.Name)-1])
	}
	if ref.Use == ducksql.Whole {
		text = "FROM " + text
	}
	return text, err
}

// itemOfFrom returns a reference as a tree, and the dialect in which to read it.
func (x *execution) itemOfFrom(tokens ducksql.Tokens, ref ducksql.Reference) (*pg.Node, string, error) {
	if ref.Use == ducksql.Call {
		statements, err := sql.Parse("SELECT FROM " + tokens[ref.Start:ref.End].Spell())
		if err != nil {
			return nil, "", errs.From(err).At(tokens[ref.Start].Position).WithHint("The arguments of %s have PostgreSQL's syntax.", ref.Name[0])
		}
		return statements[0].Tree.GetSelectStmt().FromClause[0], duckDialect, nil
	}
	r, err := x.findWritten(ref.Name)
	if r == nil {
		return nil, "", cmp.Or[error](err, errs.New(errs.UndefinedTable, "relation %q does not exist", strings.Join(ref.Name, ".")))
	}
	dialect := postgresDialect
	if r.kind == kindDataset {
		dialect = duckDialect
	}
	table := dottedName([]string{r.name.Schema, r.name.Name})
	table.Inh = true
	return pgtree.Table(table), dialect, nil
}
