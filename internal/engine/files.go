package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// readableFunction gives back a path, or a list of paths, that may be read, and otherwise fails.
// Put around a reader's first argument, it sees the value that DuckDB will use, however that is computed.
const readableFunction = "weft_readable"

// fences are the limits on what SQL reads. They do not apply under AllowAll.
type fences struct {
	whole source.Fence
	// private keeps only Weft's own files out of reach.
	private source.Fence
}

func (e *Engine) databasePath() string { return filepath.Join(e.config.Data, sql.Database+".duckdb") }

func (e *Engine) raiseFences() (err error) {
	// The environment, with its password and keys, is a file in /proc.
	private := append([]string{e.usersPath(), e.tempDir(), "/proc"}, e.config.Private...)
	for _, suffix := range []string{"", ".wal", ".wal.checkpoint", ".wal.recovery"} {
		private = append(private, e.databasePath()+suffix)
	}
	if e.fences.whole, err = source.NewFence(append(slices.Clone(e.config.Allow), e.config.Store), private); err == nil {
		e.fences.private, err = source.NewFence([]string{"/"}, private)
	}
	return err
}

func (e *Engine) checkReadable(ctx context.Context, pattern string) error {
	if _, err := localPath(pattern); err != nil || e.config.AllowAll {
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

// openToRead opens a file that a client has named.
func (x *execution) openToRead(path string) (*os.File, error) {
	if err := x.checkReadable(path); err != nil {
		return nil, err
	}
	return os.Open(path)
}
