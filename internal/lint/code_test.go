package lint

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// productCode parses every Go file of the repository but the tests, by folder.
func productCode(t *testing.T) map[string][]*ast.File {
	root, code := testenv.Root(t), map[string][]*ast.File{}
	must.Check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.ContainsAny(entry.Name()[:1], "._") || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		code[path.Dir(name)] = append(code[path.Dir(name)], file)
		return err
	}))
	return code
}

func TestEachPackageSaysWhatItIsFor(t *testing.T) {
	for folder, files := range productCode(t) {
		if !slices.ContainsFunc(files, func(file *ast.File) bool { return file.Doc != nil }) {
			t.Errorf("%s has no doc comment", folder)
		}
	}
}
