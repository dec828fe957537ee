package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/sql"
)

// resolveNames gives each relation's name its meaning. A table gets its full name in DuckDB, a view
// or a system view becomes a subquery, and a dataset is pinned and left for expandDatasets.
func (x *execution) resolveNames(tree *pg.Node) error {
	return (&resolver{execution: x}).resolve(tree)
}

// resolveDefinition is resolveNames for the body of one of Weft's own functions.
func (x *execution) resolveDefinition(tree *pg.Node) error {
	return pgtree.VisitNames(tree, &resolver{execution: x, trusted: true})
}

// resolver resolves one text: a statement, or the query of one view.
type resolver struct {
	*execution
	// depth counts the views that the text lies within.
	depth int
	// inString means that the text is an argument of a table function.
	inString bool
	// trusted means that no client wrote the text.
	trusted bool
	// unaliased are the relations that the text may refer to as schema.name.column.
	unaliased []manifest.Name
}

func (r *resolver) resolve(tree *pg.Node) error {
	qualified, aliases := qualifiedColumns(tree)
	if err := pgtree.VisitNames(tree, r); err != nil {
		return err
	}
	for _, column := range qualified {
		if err := r.dropSchema(column, aliases); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolver) Read(n *pg.Node) error {
	table := n.GetRangeVar()
	found, err := r.need(table)
	if err != nil {
		return err
	}
	alias := table.Alias
	if alias == nil {
		alias = &pg.Alias{Aliasname: table.Relname}
		r.unaliased = append(r.unaliased, found.name)
	}
	switch {
	case found.damage != nil:
		return found.damage
	case found.kind == kindIndex:
		return wrongKind(found, kindTable)
	case found.kind == kindView:
		return r.inline(n, found, alias)
	case found.system != nil:
		return r.readSystemView(n, found.system, alias)
	case found.kind == kindSystem:
		return r.readCatalog(n, found, alias)
	case found.dataset != nil:
		table.Alias = alias
		return r.markDataset(table, found)
	default:
		point(table, found)
		return r.declareTable(table, found)
	}
}

func (r *resolver) Write(target *pg.RangeVar) error {
	if r.inString {
		return errs.New(errs.FeatureNotSupported, "an argument of a table function cannot change a table")
	}
	found, err := r.need(target)
	if err != nil {
		return err
	}
	found = r.standIn(found)
	if target.Relname = found.name.Name; target.Alias == nil {
		r.unaliased = append(r.unaliased, found.name)
	}
	r.writes, r.writesStored = true, r.writesStored || found.name.Schema != tempSchema
	point(target, found)
	if err := checkIsTable(found); err != nil {
		return err
	}
	return r.declareTable(target, found)
}

func (r *resolver) Call(function *pg.FuncCall) error {
	if functions.Has(pgtree.FuncName(function)) {
		r.startExpander()
	}
	if r.trusted {
		return nil
	}
	return r.checkCall(function)
}

// qualifiedColumns returns the references that may begin with a schema, and the names given with AS or WITH.
func qualifiedColumns(tree *pg.Node) (columns []*pg.ColumnRef, aliases []string) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if column := n.GetColumnRef(); len(column.GetFields()) > 2 {
			columns = append(columns, column)
		}
		alias := n.GetRangeVar().GetAlias().GetAliasname() + n.GetRangeSubselect().GetAlias().GetAliasname() +
			n.GetRangeFunction().GetAlias().GetAliasname() + n.GetJoinExpr().GetAlias().GetAliasname() +
			n.GetCommonTableExpr().GetCtename()
		if alias != "" {
			aliases = append(aliases, alias)
		}
		return true
	})
	return columns, aliases
}

// dropSchema turns [weft.]schema.name.column into name.column, since a subquery has no schema.
// That is safe only if nothing else in the text goes by the name. If something does, DuckDB can
// still tell stored tables apart.
func (r *resolver) dropSchema(column *pg.ColumnRef, aliases []string) error {
	parts := pgtree.Strings(column.Fields)
	for skip := range 2 {
		if len(parts) < skip+3 || skip == 1 && parts[0] != sql.Database {
			break
		}
		name := manifest.Name{Schema: parts[skip], Name: parts[skip+1]}
		if !slices.Contains(r.unaliased, name) {
			continue
		}
		isNamesake := func(other manifest.Name) bool { return other.Name == name.Name && other != name }
		if !slices.Contains(aliases, name.Name) && !slices.ContainsFunc(r.unaliased, isNamesake) {
			column.Fields = column.Fields[skip+1:]
			return nil
		}
		if found, err := r.find(name); err != nil || found.kind == kindTable {
			return err
		}
		return errs.New(errs.FeatureNotSupported, "more than one relation in the statement goes by the name %q", name.Name).
			WithHint("Give %s an alias.", name)
	}
	return nil
}
