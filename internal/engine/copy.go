package engine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcopy"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// copy runs a COPY, whose file and options authorize has already checked.
func (x *execution) copy(tree *pg.Node) (pgwire.Result, error) {
	tree = pgtree.Clone(tree)
	c := tree.GetCopyStmt()
	if err := x.checkCopyForm(c); err != nil {
		return nil, err
	}
	var rows int64
	var err error
	switch own := x.copiesAsPostgres(c); {
	case own && c.IsFrom:
		rows, err = x.copyFrom(c)
	case own:
		rows, err = x.copyTo(c)
	case c.IsFrom:
		rows, err = x.importByDuck(tree)
	default:
		rows, err = x.exportByDuck(tree)
	}
	return done(fmt.Sprint("COPY ", rows)), err
}

func (x *execution) checkCopyForm(c *pg.CopyStmt) error {
	columns := pgtree.Strings(c.Attlist)
	for i, name := range columns {
		if slices.Contains(columns[:i], name) {
			return errs.New(errs.DuplicateColumn, "column %q specified more than once", name)
		}
	}
	switch {
	case c.IsProgram:
		return errs.New(errs.FeatureNotSupported, "COPY cannot run a program").WithHint(`Name a file, or use psql's \copy.`)
	case c.Filename == "" && (c.IsFrom && x.client.CopyIn == nil || !c.IsFrom && x.client.CopyOut == nil):
		return errs.New(errs.FeatureNotSupported, "COPY cannot use STDIN or STDOUT here").WithHint("Name a file.")
	}
	return nil
}

// copiesAsPostgres is false for a file in a format, or with an option, that only DuckDB has.
func (x *execution) copiesAsPostgres(c *pg.CopyStmt) bool {
	return c.Filename == "" || !x.speaksDuckDB() && pgcopy.Knows(c.Options) &&
		(pgcopy.FormatIn(c.Options) != "" || !strings.EqualFold(filepath.Ext(c.Filename), ".parquet"))
}

// copiedQuery returns what a COPY TO reads.
func copiedQuery(c *pg.CopyStmt) (*pg.Node, error) {
	if c.Query == nil {
		targets := []*pg.Node{pgtree.Target(pgtree.Star(), "")}
		for i, name := range pgtree.Strings(c.Attlist) {
			targets = append(targets[:i], pgtree.Target(pgtree.Column(name), name))
		}
		return pgtree.Select(targets, &pg.Node{Node: &pg.Node_RangeVar{RangeVar: c.Relation}}), nil
	}
	if _, returnsRows := verbOf(c.Query); !returnsRows || c.Query.GetSelectStmt().GetIntoClause() != nil {
		return nil, errs.New(errs.FeatureNotSupported, "the query of a COPY must return rows").WithHint("Give it a RETURNING clause, and no INTO.")
	}
	return c.Query, nil
}

func (x *execution) importByDuck(tree *pg.Node) (int64, error) {
	c := tree.GetCopyStmt()
	if err := (&resolver{execution: x}).write(c.Relation); err != nil {
		return 0, err
	}
	return x.exec(tree)
}

func (x *execution) exportByDuck(tree *pg.Node) (int64, error) {
	c := tree.GetCopyStmt()
	query, err := copiedQuery(c)
	if err != nil {
		return 0, err
	}
	if c.Filename, err = x.exportPath(c.Filename); err != nil {
		return 0, err
	}
	text, err := x.translate(query)
	if err != nil {
		return 0, err
	}
	if text, err = x.withoutNumerics(text, pgcopy.FormatIn(c.Options)); err != nil {
		return 0, err
	}
	c.Query, c.Relation, c.Attlist = pgtree.RawQuery(text), nil, nil
	if text, err = sql.ToDuck(tree); err != nil {
		return 0, err
	}
	return x.conn.Exec(x.ctx, text)
}

// withoutNumerics converts the columns of Weft's own numeric type, of which DuckDB's writers see only bytes.
func (x *execution) withoutNumerics(query, format string) (string, error) {
	described, err := x.conn.Describe(x.ctx, query)
	if err != nil {
		return "", err
	}
	substitute := cmp.Or(map[string]types.ID{"csv": types.Varchar, "json": types.JSON}[format], types.Double)
	list, converted := make([]string, len(described.Columns)), false
	for i, c := range described.Columns {
		list[i] = fmt.Sprint("#", i+1)
		if t := replaceNumerics(c.Type, substitute); !t.Equal(c.Type) {
			if list[i], converted = fmt.Sprintf("CAST(%s AS %s)", list[i], t), true; substitute == types.Double {
				x.notify(pgwire.Notice{
					Message: fmt.Sprintf("column %q is a numeric of no fixed scale, and is written as double precision", c.Name),
					Hint:    "Cast it to numeric(precision, scale) to keep it exact.",
				})
			}
		}
		list[i] += " AS " + types.QuoteName(c.Name)
	}
	if !converted {
		return query, nil
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM (" + query + ")", nil
}

func replaceNumerics(t types.Type, with types.ID) types.Type {
	if t.ID == types.Numeric {
		return types.Of(with)
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = replaceNumerics(t.Fields[i].Type, with)
	}
	return t
}
