package engine

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// readableFunction gives back a path, or a list of paths, that may be read, and otherwise fails.
// Put around a reader's first argument, it sees the value that DuckDB will use, however that is computed.
const readableFunction = "weft_readable"

// fences are the limits on what SQL reads and writes. They do not apply under AllowAll.
type fences struct {
	whole source.Fence
	// private keeps only Weft's own files out of reach.
	private source.Fence
	// allowed judges one location, local or on S3. scannable lets the store pass too.
	allowed, scannable func(location string) error
}

func (e *Engine) databasePath() string { return filepath.Join(e.config.Data, sql.Database+".duckdb") }

func (e *Engine) raiseFences() (err error) {
	allow := e.config.Allow
	if e.config.AllowAll {
		allow = source.Everywhere()
	}
	withStore := append(slices.Clone(allow), e.config.Store)
	if e.fences.allowed, err = source.Guard(allow, nil); err != nil {
		return err
	}
	if e.fences.scannable, err = source.Guard(withStore, nil); err != nil {
		return err
	}
	// The environment, with its password and keys, is a file in /proc.
	private := append([]string{e.usersPath(), e.tempDir(), e.cacheDir(), "/proc"}, e.config.Private...)
	for _, suffix := range []string{"", ".wal", ".wal.checkpoint", ".wal.recovery"} {
		private = append(private, e.databasePath()+suffix)
	}
	if e.fences.whole, err = source.NewFence(slices.DeleteFunc(withStore, files.IsRemote), private); err == nil {
		e.fences.private, err = source.NewFence([]string{"/"}, private)
	}
	return err
}

func (e *Engine) checkReadable(ctx context.Context, pattern string) error {
	if files.IsRemote(pattern) {
		return errs.New(errs.FeatureNotSupported, "DuckDB's file functions cannot read %q: they take only local paths", pattern).
			WithHint("Run CREATE DATASET name FROM %s, and query the dataset. COPY … FROM loads CSV or JSON from S3 into a table.", types.QuoteText(pattern))
	}
	if err := source.CheckLocation(pattern); err != nil || e.config.AllowAll {
		return err
	}
	return e.fences.whole.Check(ctx, pattern)
}

// checkReadable refuses a path or a glob that SQL may not read.
func (x *execution) checkReadable(pattern string) error {
	return x.engine.checkReadable(x.ctx, pattern)
}

func (e *Engine) registerReadable(conn *duck.Conn) error {
	text := types.Of(types.Varchar)
	for _, t := range []types.Type{text, {ID: types.List, Fields: []types.Column{{Type: text}}}} {
		err := conn.RegisterScalar(duck.Scalar{Name: readableFunction, Params: []types.Type{t}, Result: t, Row: func(args []any) (any, error) {
			paths, isList := args[0].([]any)
			if !isList {
				paths = args
			}
			for _, path := range paths {
				if path, ok := path.(string); ok {
					if err := e.checkReadable(context.Background(), path); err != nil {
						return nil, err
					}
				}
			}
			return args[0], nil
		}})
		if err != nil {
			return err
		}
	}
	return nil
}
