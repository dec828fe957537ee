package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// SelectIndex returns a query of an index as a table. That is planned as a dataset of the index's columns would be,
// so conditions and joins narrow it in the same ways.
func (e *Env) SelectIndex(of *manifest.Manifest, index *manifest.Index) (*pg.Node, error) {
	shape, err := keyindex.NewShape(of.Columns, index)
	if err != nil {
		return nil, err
	}
	table := &manifest.Manifest{Name: of.Name, Source: of.Source, Columns: slices.Clone(shape.Columns), Indexes: []manifest.Index{*index}}
	position := table.Columns[shape.Values:]
	for i, name := range []string{keyindex.FileColumn: "file", keyindex.BlockColumn: "block", keyindex.RowColumn: "block_row"} {
		for position[i].Name = name; types.Find(of.Columns, position[i].Name) >= 0; {
			position[i].Name += "_"
		}
	}
	position[keyindex.FileColumn].Type = types.Of(types.Varchar)
	for _, segment := range of.Segments {
		table.Segments = append(table.Segments, manifest.Segment{Files: segment.Files})
	}
	if e.indexed == nil {
		e.indexed = map[*manifest.Manifest]*manifest.Manifest{}
	}
	e.indexed[table] = of
	relation := pgtree.Table(&pg.RangeVar{Schemaname: of.Name.Schema, Relname: index.Name, Inh: true})
	e.Bind(relation, table)
	return pgtree.SelectAll(relation), nil
}

// addIndexTable plans the entries of one segment of the dataset that is indexed.
func (p *Plan) addIndexTable(ctx context.Context, segment *manifest.Segment, r *request) error {
	l := p.d.newLookup(p.d.indexes[0], segment, r, nil)
	if segment.Built(l.index) == nil {
		return errs.New(errs.WrongState, "index %q is not built for all of the dataset's rows", l.index.Name).WithHint("Drop it and create it again.")
	}
	cases := l.keys.anything()
	if !l.NoPruning {
		cases = l.keys.casesOf(r.filter)
	}
	if err := l.selectKeys(ctx, cases); err != nil {
		return err
	}
	l.account(p)
	if err := l.addEntries(ctx, p); err != nil {
		return err
	}
	file := len(l.held) + keyindex.FileColumn
	if !slices.Contains(slices.Concat(r.columns, l.mayRead), file) {
		return nil
	}
	paths, err := l.pathsSQL(ctx)
	entries := &p.entries[len(p.entries)-1]
	*entries = fmt.Sprintf("SELECT * REPLACE ((%s)[%s + 1] AS %[2]s) FROM (%s)", paths, types.QuoteName(l.fields[file].Name), *entries)
	return err
}

// pathsSQL lists the files that positions number.
func (l *lookup) pathsSQL(ctx context.Context) (string, error) {
	paths := make([]string, len(l.segment.Files))
	if l.structured() {
		paths = make([]string, l.segment.Layouts[manifest.IndexedLayout].Partitions)
	}
	for number := range paths {
		file, err := l.locate(ctx, number)
		if err != nil {
			return "", err
		}
		paths[number] = types.QuoteText(file.Path)
	}
	return "CAST([" + strings.Join(paths, ", ") + "] AS VARCHAR[])", nil
}
