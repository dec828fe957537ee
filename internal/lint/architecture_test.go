package lint

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// codeSpan matches what the page quotes, and then any names in that file: `planner/rules.go` (`rewriteSelect`, `rules`).
var (
	codeSpan = regexp.MustCompile("`([^`\\s]+)`((?: \\(`[^)]+`\\))?)")
	word     = regexp.MustCompile(`\w+`)
)

func TestTheArchitecturePageIsAMapOfTheCode(t *testing.T) {
	tree := os.DirFS(testenv.Root(t))
	named := map[string]bool{}
	for _, span := range codeSpan.FindAllStringSubmatch(string(must.Checked(fs.ReadFile(tree, "docs/architecture.md"))(t)), -1) {
		name := span[1]
		if named[name] = true; !strings.Contains(name, "/") {
			continue
		}
		if found, _ := fs.Glob(tree, name); len(found) == 0 {
			t.Errorf("the page names %s, which does not exist", name)
			continue
		}
		for _, function := range word.FindAllString(span[2], -1) {
			if source, _ := fs.ReadFile(tree, name); !regexp.MustCompile(`(?m)^func (\(.*?\) )?` + function + `\(`).Match(source) {
				t.Errorf("the page says that %s has the function %s", name, function)
			}
		}
	}
	// A folder further down is a part of the one above it.
	for _, pattern := range []string{"*/*.go", "cmd/*/*.go", "functions/*/*.go", "internal/*/*.go"} {
		for _, file := range must.Checked(fs.Glob(tree, pattern))(t) {
			if folder := path.Dir(file); !named[folder] && !strings.HasPrefix(folder, ".") {
				t.Errorf("the page does not name %s", folder)
				named[folder] = true
			}
		}
	}
}
