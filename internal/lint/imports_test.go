// Package lint holds the rules about the repository that no linter knows.
package lint

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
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
	"internal/datasets": {"internal/lower", "executor", "planner", "catalog", "sql"},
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
	root, checked := testenv.Root(t), 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.ContainsAny(entry.Name()[:1], "._") || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go":
			return nil
		case partOf(path.Dir(name)) == "":
			t.Errorf("%s is in a folder that mayImport does not know", name)
			return nil
		case strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, module); ours {
				checked++
				if !permitted(path.Dir(name), folder) {
					t.Errorf("%s may not import %s", name, folder)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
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
