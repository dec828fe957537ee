package lower

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// named returns the columns that a name means: those spelled just so, or else those that take any case.
func named(columns []column, name string) (found []column) {
	for _, c := range columns {
		if c.name == name {
			found = append(found, c)
		}
	}
	if found == nil {
		for _, c := range columns {
			if c.anyCase && len(c.name) == len(name) && types.FoldName(c.name) == types.FoldName(name) || types.IsCutFrom(name, c.name) {
				found = append(found, c)
			}
		}
	}
	return found
}

func (l *lowerer) oneNamed(columns []column, name string, location int32) *column {
	switch found := named(columns, name); len(found) {
	case 0:
		return nil
	case 1:
		return &found[0]
	}
	l.failAt(location, errs.New(errs.AmbiguousColumn, "column reference %q is ambiguous", name).WithHint("Put its table's name before it."))
	return nil
}

// itemNamed finds the item that a dotted name begins with, and returns the rest of the name.
func (l *lowerer) itemNamed(parts []string) (*item, []string) {
	for s := l.scope; s != nil; s = s.parent {
		for skip := range min(3, len(parts)) {
			for _, it := range s.items {
				if it.name == parts[skip] && (skip == 0 || it.schema == parts[skip-1]) {
					return it, parts[skip+1:]
				}
			}
		}
	}
	return nil, nil
}

// findColumn returns the column that a reference begins with and the struct fields that follow, or nil.
func (l *lowerer) findColumn(ref *pg.ColumnRef) (*column, []string) {
	parts := pgtree.Strings(ref.Fields)
	if it, rest := l.itemNamed(parts); len(rest) > 0 {
		if c := l.oneNamed(it.columns, rest[0], ref.Location); c != nil {
			return c, rest[1:]
		}
	}
	for s := l.scope; s != nil; s = s.parent {
		if c := l.oneNamed(s.visible, parts[0], ref.Location); c != nil && (len(parts) == 1 || c.Type.IsNested()) {
			return c, parts[1:]
		}
	}
	return nil, nil
}

func (l *lowerer) reference(ref *pg.ColumnRef) expr {
	parts := pgtree.Strings(ref.Fields)
	if pgtree.EndsInStar(ref.Fields) {
		if it, rest := l.itemNamed(parts); len(rest) == 1 {
			return l.wholeRow(it)
		}
		return recordOf(l.star(ref))
	}
	if c, fields := l.findColumn(ref); c != nil {
		e := c.value()
		for _, name := range fields {
			e = l.field(e, name)
		}
		return e
	}
	it, rest := l.itemNamed(parts)
	switch {
	case it != nil && len(rest) == 0 && it.scalar:
		return it.columns[0].value()
	case it != nil && len(rest) == 0:
		return l.wholeRow(it)
	case it == nil && len(parts) > 1:
		l.failAt(ref.Location, missingItem(parts[len(parts)-2]))
	}
	l.failAt(ref.Location, l.missingColumn(parts))
	return expr{}
}

// wholeRow takes a row of nothing but NULLs, on the outer side of a join, for one that is missing.
func (l *lowerer) wholeRow(it *item) expr {
	columns := slices.Clone(it.columns)
	for i, c := range columns {
		columns[i].expr = l.asGrouped(c.expr)
	}
	row := recordOf(columns)
	if !it.padded {
		return row
	}
	return l.template("CASE WHEN NOT $1 THEN $2 END", row.Type, l.expand("$1 IS NULL", row), row)
}

func (l *lowerer) star(ref *pg.ColumnRef) []column {
	parts := pgtree.Strings(ref.Fields[:len(ref.Fields)-1])
	if len(parts) == 0 {
		if len(l.scope.items) == 0 {
			l.failAt(ref.Location, errs.New(errs.Syntax, "SELECT * with no tables specified is not valid"))
		}
		return l.scope.visible
	}
	if it, rest := l.itemNamed(parts); it != nil && len(rest) == 0 {
		return it.columns
	}
	if c, _ := l.findColumn(&pg.ColumnRef{Fields: pgtree.Names(parts...)}); c == nil {
		l.failAt(ref.Location, missingItem(parts[len(parts)-1]))
	}
	return l.fieldsOf(l.expr(pgtree.Column(parts...)))
}

func missingItem(name string) *errs.Error {
	return errs.New(errs.UndefinedTable, "missing FROM-clause entry for table %q", name)
}

func (l *lowerer) missingColumn(parts []string) *errs.Error {
	err, name := errs.New(errs.UndefinedColumn, "column %q does not exist", strings.Join(parts, ".")), parts[len(parts)-1]
	var names []string
	for s := l.scope; s != nil; s = s.parent {
		for _, c := range s.visible {
			if strings.EqualFold(c.name, name) && len(parts) == 1 {
				return err.WithHint("Perhaps you meant %s.", types.QuoteName(c.name))
			}
			names = append(names, c.name)
		}
	}
	const mostListed = 20
	if len(names) == 0 || len(names) > mostListed {
		return err
	}
	return err.WithHint("The columns are: %s.", strings.Join(names, ", "))
}
