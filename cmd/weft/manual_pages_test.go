package main

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// manualPage is one Markdown file of the manual.
type manualPage struct {
	// path is from the repository's root.
	path    string
	blocks  []block
	links   []link
	anchors map[string]bool
	// code is what the page has in backticks.
	code []string
}

type block struct {
	language, text string
	line           int
}

type link struct {
	target  string
	inTable bool
}

// name is README, keys for docs/keys.md, and examples-dbt for examples/dbt/README.md.
func (p *manualPage) name() string {
	name := strings.TrimSuffix(strings.TrimSuffix(p.path, ".md"), "/README")
	return strings.ReplaceAll(strings.TrimPrefix(name, "docs/"), "/", "-")
}

func readManual(t *testing.T) []*manualPage {
	root := os.DirFS(testenv.Root(t))
	paths, err := fs.Glob(root, "docs/*.md")
	must.Check(t, err)
	must.Check(t, fs.WalkDir(root, "examples", func(name string, _ fs.DirEntry, err error) error {
		if path.Base(name) == "README.md" {
			paths = append(paths, name)
		}
		return err
	}))
	var pages []*manualPage
	for _, name := range append(paths, "README.md") {
		source, err := fs.ReadFile(root, name)
		must.Check(t, err)
		pages = append(pages, parsePage(name, source))
	}
	return pages
}

func parsePage(name string, source []byte) *manualPage {
	p := &manualPage{path: name, anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			p.addBlock(string(node.Language(source)), node.Lines(), source)
		case *ast.CodeBlock:
			p.addBlock("", node.Lines(), source)
		case *ast.Link:
			p.links = append(p.links, link{string(node.Destination), node.Parent().Kind().String() == "TableCell"})
		case *ast.Image:
			p.links = append(p.links, link{target: string(node.Destination)})
		case *ast.CodeSpan:
			p.code = append(p.code, textOf(node, source))
		case *ast.Heading:
			p.addAnchor(textOf(node, source))
		}
	})
	return p
}

func (p *manualPage) addBlock(language string, lines *text.Segments, source []byte) {
	if lines.Len() > 0 {
		p.blocks = append(p.blocks, block{language, string(lines.Value(source)), bytes.Count(source[:lines.At(0).Start], []byte("\n"))})
	}
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// addAnchor names a heading as GitHub does.
func (p *manualPage) addAnchor(heading string) {
	first := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := first
	for n := 1; p.anchors[anchor]; n++ {
		anchor = first + "-" + strconv.Itoa(n)
	}
	p.anchors[anchor] = true
}

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

func textOf(node ast.Node, source []byte) string {
	var all strings.Builder
	walk(node, func(node ast.Node) {
		if piece, ok := node.(*ast.Text); ok {
			all.Write(piece.Value(source))
		}
	})
	return all.String()
}
