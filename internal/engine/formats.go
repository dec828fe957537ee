package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
)

func (e *Engine) identityPath() string { return filepath.Join(e.config.Data, "server-id") }

// checkFolderFormat precedes any change to the data folder, which may be a newer Weft's.
func (e *Engine) checkFolderFormat() error {
	_, err := datasets.ServerID(e.identityPath())
	return err
}

// checkDefinitionFormats refuses a database with definitions that this Weft would misread, and overwrite at the next change.
func (e *Engine) checkDefinitionFormats() error {
	conn, err := e.db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	rows, err := conn.All(context.Background(), listRelations)
	for _, row := range rows {
		var stored struct{ Format int }
		kind, name, known := relationKind(row[0].(string)), nameInDuck(row[1:]), definitionFormat
		if kind == kindView && name.Schema != notesSchema {
			known = viewFormat
		}
		// A comment that is no JSON has no format.
		if _ = json.Unmarshal([]byte(row[4].(string)), &stored); stored.Format > known {
			return errs.NewerFormat(fmt.Sprintf("the definition of %s %s in %q", kind, spellRelation(name), e.databasePath()), stored.Format, known)
		}
	}
	return err
}
