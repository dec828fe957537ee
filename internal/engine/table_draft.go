package engine

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// draft is the definition of a table that a statement is making or changing.
type draft struct {
	*execution
	*definition
	table *relation
	// known is the catalog as the statement found it, and chosen has the names that it has taken since.
	known  *relations
	chosen []string
	// indexes are the table's own, while they are set aside.
	indexes map[*relation]*definition
}

func (x *execution) draftOf(table *relation, d *definition) (*draft, error) {
	known, err := x.relations(x.ctx)
	return &draft{execution: x, definition: d, table: table, known: known}, err
}

// redraft starts to change a table that exists.
func (x *execution) redraft(table *relation) (*draft, error) {
	if err := x.checkChange(table); err != nil {
		return nil, err
	}
	d, err := x.defineTable(table)
	if err != nil {
		return nil, err
	}
	return x.draftOf(table, d)
}

// checkChange refuses to change anything but a table, or one that the user may not.
func (x *execution) checkChange(table *relation) error {
	if err := checkIsTable(table); err != nil {
		return err
	}
	return x.authorizeChange(table)
}

func (x *execution) authorizeChange(r *relation) error {
	if r.name.Schema == tempSchema {
		return nil
	}
	return x.authorizeWrite(r.String())
}

// store keeps the definition, and brings back the indexes that were set aside.
func (t *draft) store() error {
	if err := t.keep(t.table, t.definition); err != nil {
		return err
	}
	for index, d := range t.indexes {
		if err := t.buildIndex(index, d); err != nil {
			return err
		}
	}
	return t.buildGuards()
}

func (t *draft) alter(action string) error {
	return t.define("ALTER TABLE " + t.table.duckName() + " " + action)
}

// beside is a name in the table's schema.
func (t *draft) beside(name string) manifest.Name {
	return manifest.Name{Schema: t.table.name.Schema, Name: name}
}

// isTaken reports whether a relation in the table's schema has a name, counting the indexes that keys stand for.
func (t *draft) isTaken(name string) bool {
	return slices.Contains(t.chosen, name) || t.pin(t.beside(name)) != nil || t.known.byName[t.beside(name)] != nil ||
		t.known.keyedBy(t.beside(name)) != nil || t.pinIndex(t.beside(name)) != nil || t.engine.datasets.IndexInProgress(t.beside(name))
}

// keyedBy returns the table that has a primary key or a unique constraint of some name, or nil.
func (known *relations) keyedBy(name manifest.Name) *relation {
	mention := `{"name":` + jsonText(name.Name) + `,"kind":`
	for _, r := range known.byName {
		if r.kind == kindTable && r.name.Schema == name.Schema && strings.Contains(r.comment, mention) {
			if c := decodeDefinition(r.comment).constraint(name.Name); c != nil && c.HasIndex() {
				return r
			}
		}
	}
	return nil
}

// chooseName makes a name such as towns_area_key, which is short enough and free.
func (t *draft) chooseName(columns []string, label string) string {
	for n := 0; ; n++ {
		first, second, last := t.table.name.Name, strings.Join(append([]string{""}, columns...), "_"), "_"+label
		if n > 0 {
			last += fmt.Sprint(n)
		}
		for len(first)+len(second)+len(last) > types.MostNameBytes {
			if len(first) >= len(second) {
				first = first[:len(first)-1]
			} else {
				second = second[:len(second)-1]
			}
		}
		if name := strings.ToValidUTF8(first+second, "") + last; !t.isTaken(name) && t.constraint(name) == nil {
			t.chosen = append(t.chosen, name)
			return name
		}
	}
}

// columnsIn lists the table's columns that an expression names.
func (t *draft) columnsIn(expr *pg.Node) (names []string) {
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if name := pgtree.LastName(n.GetColumnRef().GetFields()); t.column(name) != nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return true
	})
	return names
}

// textOf spells an expression of the table's columns, which it leaves unqualified so that the table can be renamed.
func (t *draft) textOf(expr *pg.Node) (string, error) {
	var err error
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if column := n.GetColumnRef(); len(column.GetFields()) == 2 && pgtree.Strings(column.Fields)[0] == t.table.name.Name {
			column.Fields = column.Fields[1:]
		}
		if n.GetSubLink() != nil || n.GetParamRef() != nil {
			err = errs.New(errs.FeatureNotSupported, "a table's definition cannot have a subquery or a parameter")
		}
		return true
	})
	if err != nil {
		return "", err
	}
	return sql.ToPostgres(expr)
}

// lowerKept gives DuckDB's SQL for an expression that the table is to keep, perhaps as the value of a column.
func (t *draft) lowerKept(text string, seesColumns bool, target *pgcatalog.Column) (string, error) {
	expr, err := sql.ParseExpr(text)
	if err != nil {
		return "", err
	}
	if !seesColumns && len(t.columnsIn(expr)) > 0 {
		return "", errs.New(errs.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	t.catalog.storing = true
	defer func() { t.catalog.storing = false }()
	lowered, err := t.lowerFor(expr, target)
	switch {
	case err != nil:
		// The position is in the text that was kept, not in the client's.
		return "", errs.From(err).At(0)
	case pgcatalog.NeedsSession(expr):
		return "", dependsOnSession(text)
	case hasLambda(expr):
		return "", errs.New(errs.FeatureNotSupported, "a table's definition cannot use %s", text).
			WithDetail("DuckDB cannot keep an expression that goes through an array, or that uses a random value twice.")
	}
	return lowered, nil
}

func hasLambda(expr *pg.Node) bool {
	return pgtree.Any(expr, func(n *pg.Node) bool {
		return pgtree.IsLambda(n.GetFuncCall())
	})
}

func (t *draft) lowerFor(expr *pg.Node, target *pgcatalog.Column) (_ string, err error) {
	if target == nil || t.speaksDuckDB() {
		err = t.lowerKey(expr, t.typedColumns())
	} else {
		_, err = t.lowerScalar(expr, t.typedColumns(), &target.Type)
	}
	if err != nil {
		return "", err
	}
	text, err := sql.ToDuck(expr)
	return "(" + text + ")", err
}

func dependsOnSession(what string) error {
	return errs.New(errs.FeatureNotSupported, "a table's definition cannot use %s, which depends on the session", what).
		WithHint("Give the value in each INSERT instead.")
}

func notInTables(what string) *errs.Error {
	return errs.New(errs.FeatureNotSupported, "%s is not supported", what)
}
