package sql_test

import (
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/sql"
)

func TestCommonSlipsGetAHint(t *testing.T) {
	for text, want := range map[string]string{
		"STRUCTURE DATASET d PARTITION BY Event Time":       "double quotes",
		"STRUCTURE DATASET d PARTITION BY order":            "double quotes",
		"STRUCTURE DATASET d PARTITION BY a SUMMARISE BY b": "SUMMARIZE BY key",
		"DESCRIBE d":  `\d name`,
		"summarize d": "dataset_summary",
	} {
		if _, err := sql.Parse(text); !errs.Has(err, errs.Syntax) || !strings.Contains(errs.From(err).Hint, want) {
			t.Errorf("%s gave %#v", text, err)
		}
	}
}
