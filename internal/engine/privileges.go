package engine

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/internal/users"
	"github.com/weftdb/weft/sql"
)

// authorize refuses a statement that the user may not run. What a query writes is known only once
// its names are resolved, and so is left to authorizeWrite.
func (x *execution) authorize() error {
	if err := x.checkCopy(x.statement.Tree.GetCopyStmt()); err != nil {
		return err
	}
	if x.isSuperuser() || x.statement.written != nil || x.cancelsOwnJob() || x.isForAnyUser(x.statement.Tree) {
		return nil
	}
	return x.authorizeWrite("this statement")
}

// authorizeWrite refuses a change to anything but temporary relations, unless the user may make it.
func (x *execution) authorizeWrite(what string) error {
	if x.isSuperuser() {
		return nil
	}
	return errs.New(errs.InsufficientPrivilege, "permission denied for %s: role %q is read-only", what, x.client.User).
		WithHint("Use a temporary table, or have a superuser run ALTER USER %s SUPERUSER.", types.SpellName(x.client.User))
}

func (x *execution) cancelsOwnJob() bool {
	cancel, ok := x.statement.Command.(*sql.CancelJob)
	return ok && slices.ContainsFunc(x.engine.datasets.Jobs(), func(j datasets.Job) bool {
		return strconv.FormatInt(j.ID, 10) == cancel.ID && j.Owner == x.userID
	})
}

// isForAnyUser lists what a read-only user may run, so a new kind of statement starts out refused.
func (x *execution) isForAnyUser(tree *pg.Node) bool {
	switch n := tree.GetNode().(type) {
	case *pg.Node_SelectStmt, *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt,
		*pg.Node_TransactionStmt, *pg.Node_VariableSetStmt, *pg.Node_VariableShowStmt, *pg.Node_DeclareCursorStmt,
		*pg.Node_FetchStmt, *pg.Node_ClosePortalStmt, *pg.Node_PrepareStmt, *pg.Node_ExecuteStmt, *pg.Node_DeallocateStmt,
		*pg.Node_DiscardStmt, *pg.Node_ListenStmt, *pg.Node_UnlistenStmt, *pg.Node_LockStmt, *pg.Node_ConstraintsSetStmt:
		return true
	case *pg.Node_ExplainStmt:
		return x.isForAnyUser(n.ExplainStmt.Query)
	case *pg.Node_CopyStmt:
		if n.CopyStmt.IsFrom {
			return x.isTemporary(n.CopyStmt.Relation)
		}
		return n.CopyStmt.Filename == ""
	case *pg.Node_AlterRoleStmt:
		return users.SetsOwnPassword(x.user(), n.AlterRoleStmt)
	case *pg.Node_CreateStmt:
		return asksForTemporary(n.CreateStmt.Relation)
	case *pg.Node_CreateTableAsStmt:
		return asksForTemporary(n.CreateTableAsStmt.Into.Rel)
	case *pg.Node_ViewStmt:
		return asksForTemporary(n.ViewStmt.View)
	case *pg.Node_CommentStmt:
		// changeNotes knows what it is on, but for a constraint or a schema.
		kind := n.CommentStmt.Objtype
		return relationKinds[kind] != "" || kind == pg.ObjectType_OBJECT_COLUMN
	case *pg.Node_IndexStmt:
		return x.isTemporary(n.IndexStmt.Relation)
	case *pg.Node_AlterTableStmt:
		return x.isTemporary(n.AlterTableStmt.Relation)
	case *pg.Node_RenameStmt:
		return n.RenameStmt.Relation != nil && x.isTemporary(n.RenameStmt.Relation)
	case *pg.Node_TruncateStmt:
		return x.areTemporary(n.TruncateStmt.Relations, (*pg.Node).GetRangeVar)
	case *pg.Node_VacuumStmt:
		return x.areTemporary(n.VacuumStmt.Rels, func(n *pg.Node) *pg.RangeVar { return n.GetVacuumRelation().GetRelation() })
	case *pg.Node_DropStmt:
		return x.dropsOnlyTemporaries(n.DropStmt)
	}
	return false
}

func asksForTemporary(table *pg.RangeVar) bool {
	return table.Relpersistence == "t" || table.Schemaname == tempSchema
}

func (x *execution) isTemporary(table *pg.RangeVar) bool {
	r, _ := x.findTable(table)
	return r != nil && r.name.Schema == tempSchema
}

// dropsOnlyTemporaries also confines a name that means nothing to the temporary schema, or it
// could mean a stored relation by the time that it is dropped.
func (x *execution) dropsOnlyTemporaries(d *pg.DropStmt) bool {
	if _, ofRelations := relationKinds[d.RemoveType]; !ofRelations {
		return false
	}
	confined := *x.statement
	confined.Tree = pgtree.Clone(confined.Tree)
	for _, object := range confined.Tree.GetDropStmt().Objects {
		table := dottedName(pgtree.Strings(object.GetList().GetItems()))
		if r, err := x.findTable(table); err != nil || r != nil && r.name.Schema != tempSchema {
			return false
		}
		object.GetList().Items = pgtree.Names(tempSchema, table.Relname)
	}
	x.statement = &confined
	return true
}

func (x *execution) areTemporary(list []*pg.Node, nameIn func(*pg.Node) *pg.RangeVar) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(n *pg.Node) bool { return !x.isTemporary(nameIn(n)) })
}
