package lint

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module = "github.com/weftdb/weft/"
	// leaves is every folder of internal that has no entry of its own in mayImport.
	leaves = "internal"
)

// mayImport says which other parts each part may use, besides the leaves. Tests are free of it.
var mayImport = map[string][]string{
	leaves:      {},
	"pgwire":    {},
	"sql":       {},
	"catalog":   {},
	"planner":   {"sql", "catalog"},
	"functions": {"planner", "sql"},
	"executor":  {"functions", "functions/plugin", "planner", "catalog"},

	// A plugin links no more than it must.
	"functions/plugin": {},

	"internal/lower":    {"sql"},
	"internal/vacuum":   {"catalog"},
	"internal/datasets": {"internal/vacuum", "internal/lower", "executor", "planner", "catalog", "sql"},
	"internal/engine":   {"internal/datasets", "internal/lower", "executor", "functions", "planner", "catalog", "sql", "pgwire"},
	"internal/cli":      {"internal/engine", "internal/datasets", "executor", "sql", "pgwire"},
	"internal/bench":    {"catalog"},
	"cmd":               {"internal/cli", "internal/bench", "internal/engine", "executor", "pgwire", "functions/plugin"},

	"internal/testenv": {},
	"examples":         {"functions/plugin"},
	"docs":             {},
}

// partOf returns the entry of mayImport that a folder belongs to, or "".
func partOf(folder string) string {
	for ; folder != "."; folder = path.Dir(folder) {
		if _, known := mayImport[folder]; known {
			return folder
		}
	}
	return ""
}

func permitted(from, to string) bool {
	from, to = partOf(from), partOf(to)
	return to == leaves || to == from || slices.Contains(mayImport[from], to)
}

func TestImportsPointDownwards(t *testing.T) {
	checked := 0
	for from, files := range productCode(t) {
		if partOf(from) == "" {
			t.Errorf("%s is a folder that mayImport does not know", from)
		}
		for _, file := range files {
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				if to, ours := strings.CutPrefix(imported, module); ours {
					if checked++; !permitted(from, to) {
						t.Errorf("%s may not import %s", from, to)
					}
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no import was checked")
	}
}

func TestTheRulesRefuse(t *testing.T) {
	for _, edge := range [][2]string{
		{"functions", "catalog"}, {"internal/store", "sql"}, {"planner/internal/rules", "executor"},
		{"pgwire", "internal/engine"}, {"catalog", "internal/testenv"}, {"sql", "unheard/of"},
	} {
		if permitted(edge[0], edge[1]) {
			t.Errorf("%s may import %s", edge[0], edge[1])
		}
	}
}
