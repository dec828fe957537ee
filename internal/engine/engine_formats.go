package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/weftdb/weft/internal/errs"
)

// checkDefinitionFormats refuses a database with definitions that this Weft would misread, and overwrite at the next change.
func (e *Engine) checkDefinitionFormats() error {
	rows, err := e.db.All(context.Background(), listRelations)
	for _, row := range rows {
		var stored struct{ Format int }
		kind, name, known := relationKind(row[0].(string)), nameInDuck(row[1:]), definitionFormat
		if kind == kindView && name.Schema != notesSchema {
			known = viewFormat
		}
		// A comment that is no JSON has no format.
		if _ = json.Unmarshal([]byte(row[4].(string)), &stored); stored.Format > known {
			return errs.NewerFormat(fmt.Sprintf("the definition of %s %s in %q", kind, spellRelation(name), e.dir.Database()), stored.Format, known)
		}
	}
	return err
}
