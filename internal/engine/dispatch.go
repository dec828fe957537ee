package engine

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// run hands the statement to its handler. A handler that changes the tree clones it first.
func (x *execution) run() (pgwire.Result, error) {
	if err := x.authorize(); err != nil {
		return nil, err
	}
	if x.statement.freesSpace() {
		x.engine.dir.DrawReserve()
	}
	if x.datasetAddedTo() != nil {
		// A statement that leaves out the rows which the dataset has must see those that came through another server.
		x.catchUp()
		x.pinned = nil
	}
	if dataset := x.datasetAddedTo(); dataset != nil {
		return x.insertInto(dataset)
	}
	return x.dispatch()
}

func (x *execution) dispatch() (pgwire.Result, error) {
	if x.statement.Command != nil {
		if _, cancels := x.statement.Command.(*sql.CancelJob); !cancels {
			x.catchUp()
		}
		return x.runCommand(x.statement.Command)
	}
	tree := x.statement.Tree
	if tree == nil {
		return x.runAsWritten()
	}
	switch n := tree.Node.(type) {
	case *pg.Node_SelectStmt, *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return x.query(tree)
	case *pg.Node_ExplainStmt:
		return x.explain(n.ExplainStmt)
	case *pg.Node_CopyStmt:
		return x.copy(tree)
	case *pg.Node_TransactionStmt:
		return x.control(n.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		return x.set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return x.show(n.VariableShowStmt.Name)
	case *pg.Node_DeclareCursorStmt, *pg.Node_FetchStmt, *pg.Node_ClosePortalStmt, *pg.Node_PrepareStmt, *pg.Node_ExecuteStmt,
		*pg.Node_DeallocateStmt, *pg.Node_DiscardStmt, *pg.Node_ListenStmt, *pg.Node_UnlistenStmt, *pg.Node_NotifyStmt:
		return x.runOnConnection(tree)
	case *pg.Node_CreateRoleStmt, *pg.Node_AlterRoleStmt, *pg.Node_AlterRoleSetStmt, *pg.Node_DropRoleStmt, *pg.Node_GrantStmt,
		*pg.Node_GrantRoleStmt, *pg.Node_AlterDefaultPrivilegesStmt, *pg.Node_AlterSystemStmt:
		return x.runOnUsers(tree)
	case *pg.Node_CreateStmt:
		return x.createTable(tree)
	case *pg.Node_CreateTableAsStmt:
		return x.createTableAs(tree)
	case *pg.Node_IndexStmt:
		return x.createIndex(tree)
	case *pg.Node_AlterTableStmt:
		return x.alterTable(tree)
	case *pg.Node_TruncateStmt:
		return x.truncate(n.TruncateStmt)
	case *pg.Node_RenameStmt:
		if n.RenameStmt.RenameType == pg.ObjectType_OBJECT_ROLE {
			return x.runOnUsers(tree)
		}
		return x.rename(n.RenameStmt)
	case *pg.Node_ViewStmt:
		return x.createView(n.ViewStmt)
	case *pg.Node_CreateSchemaStmt:
		return x.createSchema(n.CreateSchemaStmt)
	case *pg.Node_DropStmt:
		return x.drop(n.DropStmt)
	case *pg.Node_CommentStmt:
		return x.comment(n.CommentStmt)
	case *pg.Node_CreateSeqStmt:
		return x.createSequence(n.CreateSeqStmt)
	case *pg.Node_VacuumStmt:
		return x.vacuum(n.VacuumStmt)
	case *pg.Node_LockStmt:
		return x.lockTables(n.LockStmt)
	case *pg.Node_ConstraintsSetStmt:
		return x.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_AlterOwnerStmt:
		if a := n.AlterOwnerStmt; a.ObjectType == pg.ObjectType_OBJECT_SCHEMA {
			if err := x.needSchema(a.Object.GetString_().GetSval()); err != nil {
				return nil, err
			}
			return done("ALTER SCHEMA"), x.checkOwner(a.Newowner)
		}
	}
	return nil, x.unsupported()
}

// unsupported refuses the statement, naming it by its first words.
func (x *execution) unsupported() error {
	words := strings.Fields(strings.ToUpper(shorten(x.statement.Text, 64)))
	count := 1
	if slices.Contains([]string{"CREATE", "ALTER", "DROP", "COMMENT"}, words[0]) {
		count = 2
	}
	if len(words) > 3 && words[1] == "OR" {
		count = 4
	}
	return errs.New(errs.FeatureNotSupported, "this %s statement is not supported", strings.Join(words[:min(count, len(words))], " ")).
		At(x.statement.Position)
}
