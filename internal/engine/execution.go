package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// execution is one run, or one description, of a statement.
type execution struct {
	*Session
	ctx       context.Context
	statement *statement
	args      []pgwire.Arg
	started   time.Time
	// shapeOnly asks for the result's columns: nothing is planned or read.
	shapeOnly bool
	// planOnly is set by a plain EXPLAIN, whose reads do not happen.
	planOnly bool

	// pinned holds the one version of each dataset that the execution sees; nil for no dataset.
	pinned map[manifest.Name]*relation
	// pinsFor, if set, is the execution that owns those.
	pinsFor *execution
	// expander is nil until a dataset or one of Weft's table functions turns up.
	expander *functions.Query
	// writes is set if the statement changes a table, and writesStored if that is no temporary one.
	writes, writesStored bool
	viewsInlined         int
	// describedParams are the numbers of the parameters that DuckDB is shown as $1, $2 and so on.
	describedParams []int
	// declared has the columns of the relations that the statement names.
	declared map[string]lower.Relation
	// columns are the result's, as PostgreSQL names and types them, and inferred the parameters. Lowering sets both.
	columns  []types.Column
	inferred []lower.Param
	// functionParams are the types of the parameters that Weft's table functions are given, by number.
	functionParams map[int]types.Type
	keyUse         keyUse
	cleanups       []func()
}

func (s *Session) newExecution(ctx context.Context, st *statement) *execution {
	x := &execution{Session: s, ctx: ctx, statement: st, started: time.Now()}
	if s.settings.timeout > 0 {
		var cancel func()
		x.ctx, cancel = context.WithTimeout(ctx, s.settings.timeout)
		x.onClose(cancel)
	}
	return x
}

// dryRun starts an execution of the same statement that only asks for columns.
func (x *execution) dryRun() *execution {
	return &execution{Session: x.Session, ctx: x.ctx, statement: x.statement, args: x.args, started: x.started, shapeOnly: true}
}

// dryRunOnSameVersions is a dryRun within a run, which goes on to read whichever versions of datasets that finds.
func (x *execution) dryRunOnSameVersions() *execution {
	if x.pinned == nil {
		x.pinned = map[manifest.Name]*relation{}
	}
	dry := x.dryRun()
	dry.pinned, dry.pinsFor = x.pinned, x
	return dry
}

func (x *execution) onClose(cleanup func()) { x.cleanups = append(x.cleanups, cleanup) }

func (x *execution) close() {
	for _, cleanup := range slices.Backward(x.cleanups) {
		cleanup()
	}
	x.cleanups = nil
}

// run hands the statement to its handler. A handler that changes the tree clones it first.
func (x *execution) run() (pgwire.Result, error) {
	if err := x.authorize(); err != nil {
		return nil, err
	}
	if x.statement.freesSpace() {
		x.engine.reserves.draw()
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
	}
	return x.runDefinition(tree)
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

// shorten cuts text to about so many bytes.
func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
