package planner

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// Dataset plans reads of one version of a dataset.
type Dataset struct {
	*Env
	Manifest *manifest.Manifest
	// Cache is the Env's, in the numbers of this version's fields.
	Cache *tree.Cache
	// segments are those that have rows. For a table of entries, they are those of the dataset that is indexed.
	segments []*manifest.Segment
	// fields have names that differ from each other, so that an expression can refer to a derived key.
	fields []types.Column
	// derived has each derived key's expression, once it is needed.
	derived []*pg.Node
	traffic *traffic
	indexes []heldColumns
	// mayRead has every column that the statement may read through this reference, if it is to stand in FROM.
	mayRead []int
}

// Open starts to plan for a version.
func (e *Env) Open(m *manifest.Manifest) *Dataset {
	d := &Dataset{Env: e, Manifest: m, Cache: e.Cache.For(m), fields: m.Fields(), traffic: new(traffic), indexes: indexesOf(m)}
	for i, all := 0, cmp.Or(e.indexed[m], m).Segments; i < len(all); i++ {
		if slices.ContainsFunc(all[i].Files, func(f manifest.SourceFile) bool { return f.Rows() > 0 }) {
			d.segments = append(d.segments, &all[i])
		}
	}
	for i := len(m.Columns); i < len(d.fields); i++ {
		d.fields[i].Name = d.freeName(fmt.Sprint("key_", i))
	}
	return d
}

// layouts are alike in all segments but for their contents. A dataset has none if it is not structured or has no rows.
func (d *Dataset) layouts() []manifest.Layout {
	if len(d.segments) == 0 {
		return nil
	}
	return d.segments[0].Layouts
}

// freeName returns a name that no column has.
func (d *Dataset) freeName(name string) string {
	for name = "weft_" + name; types.Find(d.Manifest.Columns, name) >= 0; {
		name += "_"
	}
	return name
}

// Resolve copies an expression with its columns spelled as the dataset spells them. They may be
// qualified by the dataset's name. Any other name is left for DuckDB to bind or refuse.
func (d *Dataset) Resolve(expr *pg.Node) *pg.Node {
	resolved, _, _ := resolveColumns(expr, d.Manifest.Columns, d.Manifest.Name.Name)
	return resolved
}

// term is a deterministic expression of some fields.
type term struct {
	expr   *pg.Node
	fields []int
}

// analyze returns a resolved expression as a term, in which derived keys stand for their
// expressions. It returns nil if the expression depends on anything but the row.
func (d *Dataset) analyze(ctx context.Context, expr *pg.Node) (*term, error) {
	if level, _, err := stability.Of(ctx, d.Conn, expr); err != nil || level != stability.Immutable {
		return nil, err
	}
	expr, used, unknown := resolveColumns(expr, d.Manifest.Columns, "")
	if unknown != nil {
		return nil, nil
	}
	if len(d.fields) > len(d.Manifest.Columns) && d.Manifest.Structure.TimeZone == d.Zone.String() {
		d.useDerived(expr)
		expr, used, _ = resolveColumns(expr, d.fields, "")
	}
	return &term{expr, used}, nil
}

// useDerived leaves alone a partitioning that rises with a time, since that column's bounds and slices say more.
func (d *Dataset) useDerived(expr *pg.Node) {
	for _, key := range d.Manifest.Structure.Derived[len(d.derived):] {
		parsed, err := sql.ParseExpr(key.SQL)
		field := len(d.Manifest.Columns) + len(d.derived)
		sliced := slices.ContainsFunc(d.Manifest.Structure.Entries, func(e manifest.Partitioning) bool { return slices.Contains(e.Fields, field) })
		if m := d.monotonic(parsed); err != nil || m != nil && d.fields[m.field].Type.IsCalendar() && !sliced {
			parsed = nil
		}
		d.derived = append(d.derived, parsed)
	}
	pgtree.Walk(expr, func(n *pg.Node) bool {
		i := d.derivedKey(n)
		if i >= 0 {
			n.Node = pgtree.Column(d.fields[len(d.Manifest.Columns)+i].Name).Node
		}
		return i < 0
	})
}

// derivedKey returns the usable key that an expression is, or -1. Printing is slow, so only a node of a key's kind is printed.
func (d *Dataset) derivedKey(n *pg.Node) int {
	if !slices.ContainsFunc(d.derived, func(key *pg.Node) bool { return key != nil && reflect.TypeOf(key.Node) == reflect.TypeOf(n.Node) }) {
		return -1
	}
	text, _ := sql.ToDuck(n)
	i := slices.IndexFunc(d.Manifest.Structure.Derived, func(key manifest.Derived) bool { return key.SQL == text })
	if i >= 0 && d.derived[i] == nil {
		return -1
	}
	return i
}

// fieldOf returns the field that an expression of a term is, or -1.
func (d *Dataset) fieldOf(expr *pg.Node) int {
	if ref := expr.GetColumnRef(); ref != nil && len(ref.Fields) == 1 {
		return types.Find(d.fields, pgtree.LastName(ref.Fields))
	}
	return -1
}

// columnsIn lists the columns that some trees may read: those whose names appear, or all if a star does.
func (d *Dataset) columnsIn(trees ...*pg.Node) (columns []int) {
	named, all := make([]bool, len(d.Manifest.Columns)), false
	mark := func(names []*pg.Node) {
		for _, name := range names {
			all = all || name.GetAStar() != nil
			if column := types.Find(d.Manifest.Columns, name.GetString_().GetSval()); column >= 0 {
				named[column] = true
			}
		}
	}
	for _, root := range trees {
		pgtree.Walk(root, func(n *pg.Node) bool {
			mark(n.GetColumnRef().GetFields())
			mark(n.GetJoinExpr().GetUsingClause())
			return true
		})
	}
	for column := range named {
		if all || named[column] {
			columns = append(columns, column)
		}
	}
	return columns
}
