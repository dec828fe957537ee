package engine

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

func (x *execution) drop(d *pg.DropStmt) (pgwire.Result, error) {
	cascade := d.Behavior == pg.DropBehavior_DROP_CASCADE
	if d.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
		return x.dropSchemas(pgtree.Strings(d.Objects), d.MissingOk, cascade)
	}
	kind, ok := relationKinds[d.RemoveType]
	if !ok {
		return nil, x.unsupported()
	}
	tag := "DROP " + strings.ToUpper(string(kind))
	if err := x.checkWritable(tag); err != nil {
		return nil, err
	}
	var doomed []*relation
	for _, object := range d.Objects {
		r, err := x.findToDrop(pgtree.Strings(object.GetList().GetItems()), kind, d.MissingOk)
		if err != nil {
			return nil, err
		}
		if r != nil && !slices.Contains(doomed, r) {
			doomed = append(doomed, r)
		}
	}
	return done(tag), x.dropRelations(tag, cascade, doomed...)
}

func (x *execution) dropRelations(verb string, cascade bool, doomed ...*relation) error {
	above, err := x.checkDependents(cascade, doomed...)
	if err != nil {
		return err
	}
	all := slices.Concat(above, doomed)
	if !slices.ContainsFunc(all, isStored) {
		return x.dropDatasets(verb, all)
	}
	if err := x.redefine(func() error { return x.dropAs(verb, all) }); err != nil {
		return err
	}
	x.announceCascade(above)
	return nil
}

func isStored(r *relation) bool { return r.kind != kindDataset && r.index == nil }

// findToDrop returns nil if IF EXISTS leaves nothing to do.
func (x *execution) findToDrop(parts []string, kind relationKind, ifExists bool) (*relation, error) {
	name := strings.Join(parts, ".")
	if len(parts) > 3 {
		return nil, errs.New(errs.Syntax, "improper relation name (too many dotted names): %s", name).WithHint("Write schema.name.")
	}
	r, err := x.findTable(dottedName(parts))
	switch {
	case err != nil:
		return nil, err
	case r == nil && ifExists:
		x.notice(fmt.Sprintf("%s %q does not exist, skipping", kind, name))
	case r == nil:
		return nil, errs.New(errs.UndefinedTable, "%s %q does not exist", kind, name)
	case r.kind == kindSystem:
		return nil, errs.New(errs.InsufficientPrivilege, "cannot drop system view %q", r.name.Name)
	case r.kind != kind && (r.kind != kindDataset || kind != kindTable):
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
	readers := map[manifest.Name][]*relation{}
	for _, r := range known.byName {
		reads, err := x.readsOf(r)
		if err != nil {
			return nil, err
		}
		for _, read := range reads {
			if readers[read.name] = append(readers[read.name], r); read.index != nil {
				readers[read.index.of.Name] = append(readers[read.index.of.Name], r)
			}
		}
	}
	reached := map[manifest.Name]bool{}
	for _, r := range roots {
		reached[r.name] = true
	}
	found := slices.Clone(roots)
	for i := 0; i < len(found); i++ {
		for _, reader := range readers[found[i].name] {
			if !reached[reader.name] {
				reached[reader.name], found = true, append(found, reader)
			}
		}
	}
	found = found[len(roots):]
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

// dropAll drops what a schema holds.
func (x *execution) dropAll(list []*relation) error { return x.dropAs("DROP SCHEMA", list) }

// dropAs leaves the datasets until last, since all else comes back if one of them cannot be dropped.
func (x *execution) dropAs(verb string, list []*relation) error {
	for _, r := range list {
		x.txn.footprint.Add(commitlog.Defining(r.name.Name))
	}
	if err := x.dropStored(slices.DeleteFunc(slices.Clone(list), func(r *relation) bool { return !isStored(r) })); err != nil {
		return err
	}
	return x.dropDatasets(verb, slices.DeleteFunc(slices.Clone(list), isStored))
}

func (x *execution) dropDatasets(verb string, list []*relation) error {
	for _, r := range list {
		if err := x.checkNotReplaying(r); err != nil {
			return err
		}
		if r.index != nil {
			if err := x.dropDatasetIndex(r); err != nil {
				return err
			}
			continue
		}
		if err := x.engine.datasets.Drop(x.ctx, &sql.DropDataset{Name: r.name}, x.caller()); err != nil {
			return err
		}
		x.tookEffect(datasetChange{verb: verb, name: r.name})
	}
	return nil
}

// dropTemporaries is DISCARD TEMP.
func (x *execution) dropTemporaries() error {
	if !x.hasTemporaries {
		return nil
	}
	known, err := x.relations(x.ctx)
	if err != nil {
		return err
	}
	var doomed []*relation
	for name, r := range known.byName {
		if name.Schema == tempSchema && r.kind != kindIndex {
			doomed = append(doomed, r)
		}
	}
	sortByName(doomed)
	return x.redefine(func() error {
		if err := x.dropStored(doomed); err != nil {
			return err
		}
		return x.dropTemporaryRoutines()
	})
}
