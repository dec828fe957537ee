package engine

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/exports"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// growsDataset reports whether an ALTER TABLE only adds columns, to a dataset that was made from a query.
func growsDataset(r *relation, actions []*pg.Node) bool {
	return r.dataset != nil && r.dataset.Source.Owned() &&
		!slices.ContainsFunc(actions, func(n *pg.Node) bool { return n.GetAlterTableCmd().Subtype != pg.AlterTableType_AT_AddColumn })
}

// addDatasetColumns adds them all in one version.
func (x *execution) addDatasetColumns(dataset *relation, actions []*pg.Node) error {
	if err := x.authorizeChange(dataset); err != nil {
		return err
	}
	if err := x.checkNotReplaying(dataset); err != nil {
		return err
	}
	changed := false
	err := x.engine.datasets.AddColumns(x.ctx, dataset.name, func(columns []types.Column) (added []types.Column, _ error) {
		for _, n := range actions {
			action := n.GetAlterTableCmd()
			c, err := x.datasetColumn(action.Def.GetColumnDef())
			if err != nil {
				return nil, err
			}
			message := fmt.Sprintf("column %q of relation %q already exists", c.Name, dataset.name.Name)
			switch {
			case types.Find(slices.Concat(columns, added), c.Name) < 0:
				added, changed = append(added, c), true
				if err := x.warnOfNewColumn(dataset, c.Name); err != nil {
					return nil, err
				}
			case action.MissingOk:
				x.notify(pgwire.Notice{Code: errs.DuplicateColumn, Message: message + ", skipping"})
			default:
				return nil, errs.New(errs.DuplicateColumn, "%s", message)
			}
		}
		return added, nil
	})
	if err == nil && changed {
		x.tookEffect(datasetChange{verb: "ADD COLUMN", name: dataset.name})
	}
	return err
}

func (x *execution) datasetColumn(written *pg.ColumnDef) (c types.Column, err error) {
	c.Name = written.Colname
	if slices.ContainsFunc(written.Constraints, func(n *pg.Node) bool { return n.GetConstraint().Contype != pg.ConstrType_CONSTR_NULL }) {
		return c, errs.New(errs.FeatureNotSupported, "column %q of a dataset cannot have a default or a constraint", c.Name).
			WithHint("Give only its name and type. It is NULL in the rows so far.")
	}
	if c.Type, err = x.declaredType(written); err != nil {
		return c, err
	}
	if isUndeclared(c.Type) {
		if len(written.TypeName.Typmods) > 0 {
			return c, errs.New(errs.FeatureNotSupported, "column %q of a dataset cannot have a precision above %d", c.Name, types.DecimalDigits).
				WithHint("Use a type such as numeric(18, 4), or numeric with no precision.")
		}
		// It starts as narrow as can be, and the first values widen it.
		c.Type = exports.AsUndeclared(c.Type.WithInnermost(types.Of(types.Integer)))
	}
	c.Type, err = storedType(c.Name, c.Type)
	return c, err
}
