package engine

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/pgwire"
)

var droppable = map[pg.ObjectType]relationKind{
	pg.ObjectType_OBJECT_TABLE: kindTable, pg.ObjectType_OBJECT_VIEW: kindView, pg.ObjectType_OBJECT_INDEX: kindIndex,
}

func (x *execution) drop(d *pg.DropStmt) (pgwire.Result, error) {
	cascade := d.Behavior == pg.DropBehavior_DROP_CASCADE
	if d.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
		return x.dropSchemas(pgtree.Strings(d.Objects), d.MissingOk, cascade)
	}
	kind, ok := droppable[d.RemoveType]
	if !ok {
		return nil, x.unsupported()
	}
	return x.changeCatalog("DROP "+strings.ToUpper(string(kind)), func() error {
		var doomed []*relation
		for _, object := range d.Objects {
			r, err := x.findToDrop(pgtree.Strings(object.GetList().GetItems()), kind, d.MissingOk)
			if err != nil {
				return err
			}
			if r != nil {
				doomed = append(doomed, r)
			}
		}
		above, err := x.checkDependents(cascade, doomed...)
		if err != nil {
			return err
		}
		x.announceCascade(above)
		return x.dropAll(append(above, doomed...))
	})
}

// findToDrop returns nil if IF EXISTS leaves nothing to do.
func (x *execution) findToDrop(parts []string, kind relationKind, ifExists bool) (*relation, error) {
	name := strings.Join(parts, ".")
	if len(parts) > 3 {
		return nil, errs.New(errs.Syntax, "improper relation name (too many dotted names): %s", name).WithHint("Write schema.name.")
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	r, err := x.findTable(&pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2]})
	switch {
	case err != nil:
		return nil, err
	case r == nil && ifExists:
		x.notice(fmt.Sprintf("%s %q does not exist, skipping", kind, name))
	case r == nil:
		return nil, errs.New(errs.UndefinedTable, "%s %q does not exist", kind, name)
	case r.kind == kindSystem:
		return nil, errs.New(errs.InsufficientPrivilege, "cannot drop system view %q", r.name.Name)
	case r.kind != kind:
		return nil, wrongKind(r, kind).WithHint("Use DROP %s.", strings.ToUpper(string(r.kind)))
	}
	return r, nil
}

// dependents returns the views that read any of these relations, however indirectly, but for those among them.
func (x *execution) dependents(roots ...*relation) ([]*relation, error) {
	known, err := x.relations(x.ctx)
	if err != nil {
		return nil, err
	}
	reached := map[manifest.Name]bool{}
	for _, r := range roots {
		reached[r.name] = true
	}
	var found []*relation
	for grew := true; grew; {
		grew = false
		for name, r := range known.byName {
			if r.view != nil && !reached[name] && slices.ContainsFunc(r.view.Reads, func(n manifest.Name) bool { return reached[n] }) {
				reached[name], found, grew = true, append(found, r), true
			}
		}
	}
	sortByName(found)
	return found, nil
}

func sortByName(list []*relation) {
	slices.SortFunc(list, func(a, b *relation) int { return strings.Compare(a.name.String(), b.name.String()) })
}

// checkDependents returns the views that must go with these relations, which takes CASCADE.
func (x *execution) checkDependents(cascade bool, doomed ...*relation) ([]*relation, error) {
	above, err := x.dependents(doomed...)
	if err != nil || len(above) == 0 || cascade {
		return above, err
	}
	return nil, stillNeeded(listOf(doomed), above)
}

func stillNeeded(what string, by []*relation) *errs.Error {
	return errs.New(errs.DependentObjectsExist, "cannot drop %s because other objects depend on it", what).
		WithDetail("It is needed by %s.", listOf(by)).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

func listOf(list []*relation) string {
	names := make([]string, len(list))
	for i, r := range list {
		names[i] = r.String()
	}
	return strings.Join(names, ", ")
}

func (x *execution) announceCascade(list []*relation) {
	if len(list) > 0 {
		x.notice("drop cascades to " + listOf(list))
	}
}

func (x *execution) dropAll(list []*relation) error {
	for _, r := range list {
		if _, err := x.conn.Exec(x.ctx, "DROP "+string(r.kind)+" IF EXISTS "+r.duckName()); err != nil {
			return err
		}
	}
	return nil
}
