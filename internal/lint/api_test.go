package lint

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

const apiFile = "testdata/api.txt"

var rewrite = flag.Bool("rewrite", false, "write the exported names to "+apiFile)

// api is what one package promises.
type api struct {
	// lines have a declaration each, and undocumented the names that have no comment.
	lines, undocumented []string
	// embedded are the types that are part of an exported struct, whose members show even if they themselves are not exported.
	embedded map[string]bool
}

func apiOf(files []*ast.File) *api {
	a := &api{embedded: map[string]bool{}}
	for known := -1; known < len(a.embedded); {
		known, a.lines, a.undocumented = len(a.embedded), nil, nil
		for _, file := range files {
			for _, declaration := range file.Decls {
				a.addDeclaration(declaration)
			}
		}
	}
	slices.Sort(a.lines)
	return a
}

func (a *api) add(name, kind string) { a.lines = append(a.lines, strings.TrimSpace(name+" "+kind)) }

func (a *api) addDocumented(name, kind string, comments ...*ast.CommentGroup) {
	if a.add(name, kind); !slices.ContainsFunc(comments, func(c *ast.CommentGroup) bool { return c != nil }) {
		a.undocumented = append(a.undocumented, name)
	}
}

func (a *api) shows(typeName string) bool { return token.IsExported(typeName) || a.embedded[typeName] }

func (a *api) addDeclaration(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		switch {
		case !d.Name.IsExported():
		case d.Recv == nil:
			a.addDocumented(d.Name.Name, spell(d.Type), d.Doc)
		case a.shows(nameOf(d.Recv.List[0].Type)):
			a.addDocumented(nameOf(d.Recv.List[0].Type)+"."+d.Name.Name, spell(d.Type), d.Doc)
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				a.addType(s, d.Doc)
			case *ast.ValueSpec:
				for _, name := range s.Names {
					if name.IsExported() {
						a.addDocumented(name.Name, d.Tok.String()+" "+spell(s.Type), s.Doc, d.Doc)
					}
				}
			}
		}
	}
}

func (a *api) addType(s *ast.TypeSpec, above *ast.CommentGroup) {
	if !a.shows(s.Name.Name) {
		return
	}
	var members []*ast.Field
	kind := spell(s.Type)
	switch t := s.Type.(type) {
	case *ast.StructType:
		kind, members = "struct", t.Fields.List
	case *ast.InterfaceType:
		kind, members = "interface", t.Methods.List
	}
	if s.Assign.IsValid() {
		kind = "= " + kind
	}
	if s.Name.IsExported() {
		a.addDocumented(s.Name.Name, "type "+kind, s.Doc, above)
	}
	for _, member := range members {
		if member.Names == nil {
			a.embedded[nameOf(member.Type)] = true
			a.add(s.Name.Name, "embeds "+spell(member.Type))
		}
		for _, name := range member.Names {
			if name.IsExported() {
				a.add(s.Name.Name+"."+name.Name, spell(member.Type))
			}
		}
	}
}

// nameOf is that of a receiver's type, or of an embedded one.
func nameOf(t ast.Expr) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(spell(t), "*"), "[")
	return name
}

// spell leaves out the names of a function's parameters and results, which promise nothing.
func spell(t ast.Expr) string {
	function, isFunction := t.(*ast.FuncType)
	if t == nil {
		return ""
	} else if !isFunction {
		return types.ExprString(t)
	}
	list := func(fields *ast.FieldList) string {
		var all []string
		for i := 0; fields != nil && i < len(fields.List); i++ {
			all = append(all, slices.Repeat([]string{spell(fields.List[i].Type)}, max(1, len(fields.List[i].Names)))...)
		}
		return strings.Join(all, ", ")
	}
	results := list(function.Results)
	if function.Results.NumFields() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(fmt.Sprintf("func(%s) %s", list(function.Params), results))
}

func isPublic(folder string, files []*ast.File) bool {
	return files[0].Name.Name != "main" && !slices.Contains(strings.Split(folder, "/"), "internal")
}

func TestExportedNamesAreListedAndDocumented(t *testing.T) {
	var found []string
	for folder, files := range productCode(t) {
		if !isPublic(folder, files) {
			continue
		}
		promised := apiOf(files)
		for _, line := range promised.lines {
			found = append(found, folder+"."+line)
		}
		for _, name := range promised.undocumented {
			t.Errorf("%s.%s has no doc comment", path.Base(folder), name)
		}
	}
	if slices.Sort(found); *rewrite {
		must.Check(t, os.WriteFile(apiFile, []byte(strings.Join(found, "\n")+"\n"), 0o666))
	}
	listed := strings.Split(strings.TrimSpace(string(must.Checked(os.ReadFile(apiFile))(t))), "\n")
	for _, line := range found {
		if !slices.Contains(listed, line) {
			t.Errorf("a new promise, if it is meant, needs -rewrite: %s", line)
		}
	}
	for _, line := range listed {
		if !slices.Contains(found, line) {
			t.Errorf("a broken promise, if it is meant, needs -rewrite: %s", line)
		}
	}
}

func TestPromotedMembersArePromisesToo(t *testing.T) {
	const source = `package p
		type inner struct{ Shown, hidden int }
		func (*inner) Promoted(a, b int) (n int, err error)
		type apart struct{ Unseen int }
		func (apart) Unreached()
		// Outer is documented.
		type Outer struct{ *inner }`
	got := apiOf([]*ast.File{must.Checked(parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments))(t)})
	want := []string{"Outer embeds *inner", "Outer type struct", "inner.Promoted func(int, int) (int, error)", "inner.Shown int"}
	if !slices.Equal(got.lines, want) || !slices.Equal(got.undocumented, []string{"inner.Promoted"}) {
		t.Errorf("found %q, with no comment on %q", got.lines, got.undocumented)
	}
}
