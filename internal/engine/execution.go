package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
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
	// unplanned is set if a query of DuckDB's dialect did not go through the planner.
	unplanned bool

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
	if s.settings.Timeout > 0 {
		var cancel func()
		x.ctx, cancel = context.WithTimeout(ctx, s.settings.Timeout)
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

// shorten cuts text to about so many bytes.
func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
