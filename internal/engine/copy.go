package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/exports"
	"github.com/weftdb/weft/internal/pgcopy"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/transfer"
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
	if err := x.leaveOutGenerated(c); err != nil {
		return nil, err
	}
	var rows int64
	var err error
	switch own := x.copiesAsPostgres(c); {
	case exports.ParsedOptions(c.Options).IsArrow(c.Filename):
		rows, err = x.copyArrow(c)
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
			return columnRepeated(name)
		}
	}
	options := exports.ParsedOptions(c.Options)
	switch {
	case slices.Contains(options.Names(), "stats") && !options.IsArrow(c.Filename):
		return errs.New(errs.FeatureNotSupported, "STATS is only for Arrow files").WithHint("Add FORMAT arrow.")
	case c.IsProgram:
		return errs.New(errs.FeatureNotSupported, "COPY cannot run a program").WithHint(`Name a file, or use psql's \copy.`)
	case c.Filename == "" && (c.IsFrom && x.client.CopyIn == nil || !c.IsFrom && x.client.CopyOut == nil):
		return errs.New(errs.FeatureNotSupported, "COPY cannot use STDIN or STDOUT here").WithHint("Name a file.")
	}
	return options.CheckFormat(c.Filename, c.IsFrom)
}

// leaveOutGenerated lists a table's other columns if it has generated ones, so that what is copied out can be loaded.
func (x *execution) leaveOutGenerated(c *pg.CopyStmt) error {
	if c.Relation == nil {
		return nil
	}
	table, err := x.need(c.Relation)
	if err != nil || table.kind != kindTable {
		return err
	}
	generated, err := x.generatedColumns(table)
	if len(generated) == 0 {
		return err
	}
	for _, name := range pgtree.Strings(c.Attlist) {
		if slices.Contains(generated, name) {
			return errs.New(errs.InvalidColumnReference, "column %q is a generated column", name).WithHint("Leave it out, or copy a query.")
		}
	}
	if len(c.Attlist) > 0 {
		return nil
	}
	columns, err := x.columnsOf(table)
	for _, column := range columns {
		if !slices.Contains(generated, column.Name) {
			c.Attlist = append(c.Attlist, pg.MakeStrNode(column.Name))
		}
	}
	return err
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
		return pgtree.Select(targets, pgtree.Table(c.Relation)), nil
	}
	if _, returnsRows := verbOf(c.Query); !returnsRows || c.Query.GetSelectStmt().GetIntoClause() != nil {
		return nil, errs.New(errs.FeatureNotSupported, "the query of a COPY must return rows").WithHint("Give it a RETURNING clause, and no INTO.")
	}
	return c.Query, nil
}

func (x *execution) importByDuck(tree *pg.Node) (int64, error) {
	c := tree.GetCopyStmt()
	if err := (&resolver{execution: x}).Write(c.Relation); err != nil {
		return 0, err
	}
	return transfer.Import(x.ctx, x.engine.dir.Spill(), c.Filename, func(_ context.Context, path string) (int64, error) {
		c.Filename = path
		return x.exec(tree)
	})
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
	options := exports.ParsedOptions(c.Options)
	format := options.Format(c.Filename)
	if text, err = x.exporter().Convert(x.ctx, text, format); err != nil {
		return 0, err
	}
	c.Query, c.Relation, c.Attlist = pgtree.RawQuery(text), nil, nil
	return transfer.Export(x.ctx, x.engine.dir.Spill(), c.Filename, format, options.Names(), func(ctx context.Context, path string) (int64, error) {
		c.Filename = path
		if text, err = sql.ToDuck(tree); err != nil {
			return 0, err
		}
		return x.conn.Exec(ctx, text)
	})
}
