package addon

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

const allowUnsigned = "allow_unsigned_extensions"

// Extension is a file that was named with --extension.
type Extension struct {
	Path    string `json:"path"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

func cannotLoad(path string, cause error) error {
	var pathErr *fs.PathError
	if errors.As(cause, &pathErr) {
		cause = pathErr.Err
	}
	// DuckDB gives the reason for a mismatch on further lines.
	failure := errs.From(cause)
	return errs.New(errs.SystemError, "cannot load the extension %q: %s", path, strings.Join(strings.Fields(failure.Message+" "+failure.Hint), " "))
}

// load names the extension as DuckDB does, after its file.
func load(conn *duck.Conn, path string) (e Extension, err error) {
	if e.Path, err = filepath.Abs(path); err != nil {
		return e, err
	}
	if _, err := os.Stat(e.Path); err != nil {
		return e, err
	}
	e.Name, _, _ = strings.Cut(strings.ToLower(filepath.Base(e.Path)), ".")
	if filepath.Ext(e.Path) != ".duckdb_extension" {
		return e, errors.New("its name must end in .duckdb_extension")
	}
	if _, err := conn.Exec(context.Background(), "LOAD "+types.QuoteText(e.Path)); err != nil {
		return e, err
	}
	rows, err := conn.All(context.Background(),
		"SELECT coalesce(nullif(extension_version, ''), 'unknown') FROM duckdb_extensions() WHERE loaded AND install_mode <> 'STATICALLY_LINKED' AND extension_name = "+types.QuoteText(e.Name))
	if err != nil {
		return e, err
	}
	if len(rows) == 0 {
		return e, errors.New("one of that name is built in")
	}
	e.Version = rows[0][0].(string)
	return e, nil
}

func (s Set) loadExtensions(conn *duck.Conn) error {
	if len(s.Extensions) == 0 {
		return nil
	}
	for _, e := range s.Extensions {
		now, err := load(conn, e.Path)
		if err != nil {
			return cannotLoad(e.Path, err)
		}
		if now != e {
			return errs.New(errs.WrongState, "extension %q has changed since Weft started, from version %s to %s", e.Name, e.Version, now.Version).
				WithHint("Put the earlier file back, or restart Weft to use the new one.")
		}
	}
	// DuckDB does not let this be undone.
	_, err := conn.Exec(context.Background(), "SET "+allowUnsigned+" = false")
	return err
}
