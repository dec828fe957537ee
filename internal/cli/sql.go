package cli

import (
	"context"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

// SQL runs scripts in order on one session, up to the first error.
// Each statement commits by itself, unless the script begins a transaction.
func SQL(ctx context.Context, config engine.Config, scripts []Script, csv bool, streams Streams) error {
	readsInput := false
	for i := range scripts {
		readsInput = readsInput || scripts[i].Path == StandardInput
		if err := scripts[i].load(streams); err != nil {
			return err
		}
	}
	if readsInput {
		streams.In = nil
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	return withShell(ctx, config, streams, func(sh *shell) error {
		var out output = &table{w: streams.Out}
		if csv {
			out = &csvOutput{w: streams.Out}
		}
		for _, script := range scripts {
			if err := sh.run(ctx, script, out); err != nil {
				return err
			}
		}
		if sh.session.Status() != pgwire.Idle {
			return errs.New(errs.ActiveTransaction, "the input ended inside a transaction, which is rolled back").
				WithHint("End it with COMMIT or ROLLBACK.")
		}
		if config.Cluster.Address != "" {
			// Under Temporal, a job outlives this process.
			return nil
		}
		return sh.awaitJobs(ctx)
	})
}
