package engine

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// generating returns a table's definition if it has a column that is GENERATED ALWAYS, and otherwise nil.
func generating(table *relation) *definition {
	if table == nil || !strings.Contains(table.comment, `"identity":"a"`) && !strings.Contains(table.comment, `"generated":true`) {
		return nil
	}
	return decodeDefinition(table.comment)
}

// generatedColumns names the columns that DuckDB computes, and to which no row gives a value.
func (x *execution) generatedColumns(table *relation) (names []string, _ error) {
	d := generating(table)
	if d == nil && table.id() == "" {
		// DuckDB made the table, and alone knows.
		var err error
		if d, err = x.defineTable(table); err != nil {
			return nil, err
		}
	}
	if d == nil {
		return nil, nil
	}
	for _, c := range d.Columns {
		if c.Generated {
			names = append(names, c.Name)
		}
	}
	return names, nil
}

// checkGenerated refuses a value for a column that is GENERATED ALWAYS. It comes before names are resolved.
func (x *execution) checkGenerated(tree *pg.Node) error {
	for _, cte := range pgtree.WithClauseOf(tree).GetCtes() {
		if err := x.checkGenerated(cte.GetCommonTableExpr().Ctequery); err != nil {
			return err
		}
	}
	if merge := tree.GetMergeStmt(); merge != nil {
		return x.checkMerged(merge)
	}
	insert, update := tree.GetInsertStmt(), tree.GetUpdateStmt()
	if insert == nil && update == nil {
		return nil
	}
	name, assignments, override := update.GetRelation(), update.GetTargetList(), insert.GetOverride()
	if insert != nil {
		name, assignments, insert.Override = insert.Relation, insert.OnConflictClause.GetTargetList(), pg.OverridingKind_OVERRIDING_NOT_SET
	}
	if override == pg.OverridingKind_OVERRIDING_USER_VALUE {
		return notInTables("OVERRIDING USER VALUE")
	}
	table, err := x.findTable(name)
	d := generating(table)
	if d == nil {
		return err
	}
	if err := d.checkAssigned(assignments); err != nil || insert.GetSelectStmt() == nil {
		return err
	}
	return x.checkInserted(insert, d, override == pg.OverridingKind_OVERRIDING_SYSTEM_VALUE)
}

func (d *definition) checkAssigned(assignments []*pg.Node) error {
	for _, n := range assignments {
		if set := n.GetResTarget(); d.isAlways(set.Name, false) && set.Val.GetSetToDefault() == nil {
			return errs.New(errs.GeneratedAlways, "column %q can only be updated to DEFAULT", set.Name)
		}
	}
	return nil
}

func (x *execution) checkMerged(merge *pg.MergeStmt) error {
	table, err := x.findTable(merge.Relation)
	d := generating(table)
	for _, n := range merge.MergeWhenClauses {
		switch when := n.GetMergeWhenClause(); {
		case d == nil || err != nil:
		case len(when.Values) == 0:
			err = d.checkAssigned(when.TargetList)
		default:
			row := pg.MakeListNode(when.Values)
			values := &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{ValuesLists: []*pg.Node{row}}}}
			insert := &pg.InsertStmt{Cols: when.TargetList, SelectStmt: values}
			err = x.checkInserted(insert, d, when.Override == pg.OverridingKind_OVERRIDING_SYSTEM_VALUE)
			when.TargetList, when.Values, when.Override = insert.Cols, row.GetList().Items, pg.OverridingKind_OVERRIDING_NOT_SET
		}
	}
	return err
}

func (d *definition) isAlways(column string, overriding bool) bool {
	c := d.column(column)
	return c != nil && (c.Generated || c.Identity == "a" && !overriding)
}

func (x *execution) checkInserted(insert *pg.InsertStmt, d *definition, overriding bool) error {
	rows := insert.SelectStmt.GetSelectStmt().GetValuesLists()
	if len(insert.Cols) == 0 {
		width, err := x.widthOf(insert)
		if err != nil {
			return err
		}
		for _, c := range d.Columns[:min(width, len(d.Columns))] {
			insert.Cols = append(insert.Cols, pgtree.Target(nil, c.Name))
		}
	}
	for i := len(insert.Cols) - 1; i >= 0; i-- {
		name := insert.Cols[i].GetResTarget().Name
		if !d.isAlways(name, overriding) {
			continue
		}
		givesValue := func(row *pg.Node) bool {
			return i >= len(row.GetList().Items) || row.GetList().Items[i].GetSetToDefault() == nil
		}
		if len(rows) == 0 || slices.ContainsFunc(rows, givesValue) {
			return errs.New(errs.GeneratedAlways, "cannot insert a non-DEFAULT value into column %q", name).
				WithHint("Leave the column out, or for an identity column use OVERRIDING SYSTEM VALUE.")
		}
		// DuckDB takes not even DEFAULT for a generated column.
		if d.column(name).Generated {
			insert.Cols = slices.Delete(insert.Cols, i, i+1)
			for _, row := range rows {
				row.GetList().Items = slices.Delete(row.GetList().Items, i, i+1)
			}
		}
	}
	return nil
}

// widthOf counts the values that an INSERT gives for each row.
func (x *execution) widthOf(insert *pg.InsertStmt) (int, error) {
	if rows := insert.SelectStmt.GetSelectStmt().GetValuesLists(); len(rows) > 0 {
		return len(rows[0].GetList().Items), nil
	}
	query := pgtree.SelectAll(pgtree.Subquery(insert.SelectStmt, &pg.Alias{Aliasname: "source"}))
	query.GetSelectStmt().WithClause = insert.WithClause
	found, err := x.shapeOf(query)
	return len(found.columns), err
}
