package main

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestManualLinksResolve(t *testing.T) {
	pages := readManual(t)
	for _, p := range pages {
		for _, l := range p.links {
			if strings.Contains(l.target, "://") {
				continue
			}
			name, anchor, hasAnchor := strings.Cut(l.target, "#")
			target := p.path
			if name != "" {
				target = path.Join(path.Dir(p.path), name)
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(t), target)); err != nil {
				t.Errorf("%s links to %s, which is not there", p.path, l.target)
			} else if hasAnchor && !slices.ContainsFunc(pages, func(p *manualPage) bool { return p.path == target && p.anchors[anchor] }) {
				t.Errorf("%s links to %s, which has no such heading", p.path, l.target)
			}
		}
	}
}

func TestManualPagesAreListedInTheReadme(t *testing.T) {
	pages := readManual(t)
	readme := pages[slices.IndexFunc(pages, func(p *manualPage) bool { return p.path == "README.md" })]
	for _, p := range pages {
		if path.Dir(p.path) == "docs" && !slices.Contains(readme.links, link{target: p.path, inTable: true}) {
			t.Errorf("%s is not in the README's table", p.path)
		}
	}
}

// TestManualSetUpsHavePages keeps a script from outliving its page.
func TestManualSetUpsHavePages(t *testing.T) {
	pages := readManual(t)
	scripts, err := filepath.Glob(filepath.Join("testdata", "manual", "*.sql"))
	must.Check(t, err)
	for _, script := range scripts {
		if !slices.ContainsFunc(pages, func(p *manualPage) bool { return p.name()+".sql" == filepath.Base(script) }) {
			t.Errorf("%s belongs to no page", script)
		}
	}
}

// expectInDocs looks for each name among the words that docs/ has in backticks.
func expectInDocs(t *testing.T, kind string, names []string) {
	t.Helper()
	var words []string
	for _, p := range readManual(t) {
		if path.Dir(p.path) == "docs" {
			words = append(words, regexp.MustCompile(`(weft\.)?[\w-]+`).FindAllString(strings.Join(p.code, " "), -1)...)
		}
	}
	if len(names) == 0 {
		t.Errorf("the program has no %s", kind)
	}
	for _, name := range names {
		if !slices.Contains(words, name) {
			t.Errorf("the %s %s is not in the manual", kind, name)
		}
	}
}

func TestManualNamesEveryFlag(t *testing.T) {
	var names []string
	var collect func(*cobra.Command)
	collect = func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				names = append(names, "--"+flag.Name)
			}
		})
		for _, sub := range cmd.Commands() {
			collect(sub)
		}
	}
	collect(newRootCommand(cli.Streams{Out: io.Discard, Err: io.Discard}))
	expectInDocs(t, "flag", names)
}

func TestManualNamesEveryViewFunctionAndSetting(t *testing.T) {
	conn := serve(t, t.TempDir()).connect()
	const ofViews = ` FROM information_schema.columns WHERE table_name LIKE 'weft\_%'`
	for kind, query := range map[string]string{
		"view":           "SELECT DISTINCT table_name::text" + ofViews,
		"view's column":  "SELECT DISTINCT column_name::text" + ofViews,
		"table function": `SELECT DISTINCT proname::text FROM pg_proc WHERE proname LIKE 'dataset\_%'`,
		"setting":        "SELECT name FROM pg_settings WHERE name LIKE 'weft.%'",
	} {
		rows, _ := conn.Query(t.Context(), query)
		names, err := pgx.CollectRows(rows, pgx.RowTo[string])
		must.Check(t, err)
		expectInDocs(t, kind, names)
	}
}
