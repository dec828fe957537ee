package engine

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

func (v *view) readID(i int) string {
	if i < len(v.ReadIDs) {
		return v.ReadIDs[i]
	}
	return ""
}

// locate finds one of the relations that a view reads, or nil. It goes by id, so a rename writes to
// no view: two transactions can rename what one view reads, and a dataset's rename needs no rollback.
// If nothing has the id any more, it goes by name.
func (x *execution) locate(v *view, i int) (*relation, error) {
	name, id := v.Reads[i], v.readID(i)
	named, err := x.find(name)
	if err != nil || id == "" || named != nil && named.id() == id {
		return named, err
	}
	known, err := x.relations(x.ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range known.byName {
		if r.id() == id {
			return r, nil
		}
	}
	for _, m := range x.engine.datasets.List() {
		if m.ID == id {
			return x.pin(m.Name), nil
		}
	}
	return named, nil
}

// readsOf lists what a view reads directly, as far as it exists. Any other relation reads nothing.
func (x *execution) readsOf(r *relation) (reads []*relation, err error) {
	for i := 0; r.view != nil && i < len(r.view.Reads); i++ {
		read, err := x.locate(r.view, i)
		if err != nil {
			return nil, err
		}
		if read != nil {
			reads = append(reads, read)
		}
	}
	return reads, nil
}

// renameIn changes the names of relations in a view's query. Their columns go on being qualified by the old ones.
func renameIn(query *pg.Node, renamed map[manifest.Name]manifest.Name) error {
	if len(renamed) == 0 {
		return nil
	}
	columns, _ := qualifiedColumns(query)
	for _, column := range columns {
		parts := pgtree.Strings(column.Fields)
		skip := 0
		if len(parts) > 3 && parts[0] == sql.Database {
			skip = 1
		}
		if _, ok := renamed[manifest.Name{Schema: parts[skip], Name: parts[skip+1]}]; ok {
			column.Fields = column.Fields[skip+1:]
		}
	}
	return pgtree.VisitNames(query, &qualifier{rename: func(table *pg.RangeVar) (manifest.Name, error) {
		name, err := nameOf(table)
		return cmp.Or(renamed[name], name), err
	}})
}

// basisOf digests the datasets and views that a view's types follow from.
func (x *execution) basisOf(r *relation) (uint64, error) {
	digest := fnv.New64a()
	err := x.digestReads(digest, r, map[manifest.Name]bool{})
	return digest.Sum64(), err
}

func (x *execution) digestReads(digest io.Writer, r *relation, seen map[manifest.Name]bool) error {
	reads, err := x.readsOf(r)
	for _, read := range reads {
		if err != nil || seen[read.name] {
			continue
		}
		if seen[read.name] = true; read.dataset != nil {
			for _, c := range read.dataset.Columns {
				_, _ = fmt.Fprintln(digest, c.Name, c.Type, c.Type.As, c.Type.Modifiers)
			}
		} else if read.view != nil {
			_, _ = fmt.Fprintln(digest, read.view.Query)
			err = x.digestReads(digest, read, seen)
		}
	}
	return err
}

// viewColumns lists a view's columns, whose types follow a dataset that has been replaced.
func (x *execution) viewColumns(r *relation) ([]types.Column, error) {
	v := r.view
	basis, err := x.basisOf(r)
	if err != nil {
		return nil, err
	}
	if basis != v.Basis || len(v.Types) != len(v.Columns) {
		table := &pg.RangeVar{Schemaname: r.name.Schema, Relname: r.name.Name, Inh: true, Location: -1}
		found, err := x.shapeOf(pgtree.SelectAll(pgtree.Table(table)))
		if err == nil || x.ctx.Err() != nil {
			return found.columns, err
		}
	}
	// A view that cannot be read keeps the types that it had.
	columns := make([]types.Column, len(v.Types))
	for i, t := range v.Types {
		columns[i] = types.Column{Name: v.Columns[i], Type: t}
	}
	return columns, nil
}

// viewsNaming returns the views that read a relation directly and have a column's name in their query.
func (x *execution) viewsNaming(r *relation, column string) ([]*relation, error) {
	above, err := x.dependents(r)
	return slices.DeleteFunc(above, func(reader *relation) bool {
		reads, _ := x.readsOf(reader)
		return !slices.ContainsFunc(reads, func(read *relation) bool { return read.name == r.name }) || !mentions(reader.view.tree(), column)
	}), err
}

func mentions(query *pg.Node, column string) bool {
	return pgtree.Any(query, func(n *pg.Node) bool {
		names := slices.Concat(n.GetColumnRef().GetFields(), n.GetJoinExpr().GetUsingClause())
		return n.GetJoinExpr().GetIsNatural() ||
			slices.ContainsFunc(pgtree.Strings(names), func(name string) bool { return types.FoldName(name) == types.FoldName(column) })
	})
}

// warnOfNewColumn names the views in which a relation's new column may take another's place, since their names are bound when they are read.
func (x *execution) warnOfNewColumn(r *relation, column string) error {
	readers, err := x.viewsNaming(r, column)
	if len(readers) > 0 {
		x.warn(errs.Warning, fmt.Sprintf("the new column %q of %s may change the meaning of %s, where that name or a NATURAL join is used", column, r, listOf(readers)))
	}
	return err
}

// warnOfChangedColumns names the views that a dataset's new version gives a column or leaves without one. They are
// kept, since whoever replaces the dataset is likely to replace them next.
func (x *execution) warnOfChangedColumns(before, after *manifest.Manifest) error {
	dataset := &relation{name: after.Name, kind: kindDataset}
	for _, c := range after.Columns {
		if types.Find(before.Columns, c.Name) >= 0 {
			continue
		}
		if err := x.warnOfNewColumn(dataset, c.Name); err != nil {
			return err
		}
	}
	for _, c := range before.Columns {
		if types.Find(after.Columns, c.Name) >= 0 {
			continue
		}
		readers, err := x.viewsNaming(dataset, c.Name)
		if err != nil {
			return err
		}
		if len(readers) > 0 {
			x.warn(errs.Warning, fmt.Sprintf("dataset %s no longer has the column %q, which is named by %s", spellRelation(after.Name), c.Name, listOf(readers)))
		}
	}
	return nil
}
