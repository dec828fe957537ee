package engine_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/testenv/must"
)

var rewrite = flag.Bool("rewrite", false, "write the scripts' actual output as their expected output")

func TestScripts(t *testing.T) {
	paths := must.Checked(filepath.Glob("testdata/*.test"))(t)
	if len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".test"), func(t *testing.T) {
			t.Parallel()
			blocks := parseScript(string(must.Checked(os.ReadFile(path))(t)))
			t.Run("simple", func(t *testing.T) {
				play(t, path, blocks, mode{})
				if *rewrite {
					must.Check(t, os.WriteFile(path, []byte(formatScript(blocks)), 0o666))
				}
			})
			t.Run("extended", func(t *testing.T) { play(t, path, blocks, mode{extended: true}) })
			t.Run("no shortcuts", func(t *testing.T) { play(t, path, blocks, mode{noShortcuts: true}) })
		})
	}
}

// mode is how a script is played. No mode may change an answer.
type mode struct{ extended, noShortcuts bool }

// seesShortcuts matches SQL whose output tells whether summaries and pruning are on.
var seesShortcuts = regexp.MustCompile(`(?i)weft_last_query|weft_queries|\bEXPLAIN\b|weft\.summaries|weft\.pruning|SHOW ALL`)

// player runs one script against a server of its own.
type player struct {
	mode
	t       *testing.T
	dir     string
	server  *server
	session string
	clients map[string]*client
}

func play(t *testing.T, path string, blocks []*block, m mode) {
	p := &player{mode: m, t: t, dir: newFolder(t), session: "main"}
	p.start()
	for _, b := range blocks {
		r := request{sql: p.expand(b.sql), extended: m.extended, seesShortcuts: seesShortcuts.MatchString(b.sql)}
		for _, directive := range b.directives {
			p.obey(p.expand(directive), &r)
		}
		if b.sql == "" {
			continue
		}
		got, failed := p.send(r)
		if m.noShortcuts && r.seesShortcuts {
			continue
		}
		for deadline := time.Now().Add(5 * time.Minute); r.await && !t.Failed() && got != b.want && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
			got, failed = p.send(r)
		}
		switch {
		case !b.checked && failed:
			t.Errorf("%s:%d:\n%s\n%s", path, b.line, b.sql, got)
		case !b.checked:
		case *rewrite && m == (mode{}) && !r.await:
			b.want = got
		case got != b.want:
			t.Errorf("%s:%d:\n%s\n---- got\n%s\n---- want\n%s", path, b.line, b.sql, got, b.want)
		}
	}
}

func (p *player) expand(text string) string { return strings.ReplaceAll(text, "$DIR", p.dir) }

func (p *player) start() {
	p.server, p.clients = startServer(p.t, configIn(p.dir)), map[string]*client{}
}

func (p *player) send(r request) (output string, failed bool) {
	c := p.clients[p.session]
	if c == nil {
		c = &client{}
		options := ""
		if p.noShortcuts {
			options = "&weft.summaries=off&weft.pruning=off"
		}
		c.conn = must.Checked(p.server.connect(p.t, options, c.addNotice))(p.t)
		p.clients[p.session] = c
	}
	output, failed = c.send(p.t, r)
	return strings.ReplaceAll(output, p.dir, "$DIR"), failed
}

func (p *player) obey(directive string, r *request) {
	name, arguments, _ := strings.Cut(directive, " ")
	first, rest, _ := strings.Cut(arguments, " ")
	switch name {
	case "types":
		r.showTypes = true
	case "await":
		r.await = true
	case "shortcuts":
		r.seesShortcuts = true
	case "bind":
		r.params, r.extended = strings.Split(arguments, " | "), true
	case "session":
		p.session = first
	case "restart":
		p.server.stop()
		p.start()
	case "mkdir":
		must.Check(p.t, os.MkdirAll(p.inside(first), 0o777))
	case "write":
		must.Check(p.t, os.WriteFile(p.inside(first), []byte(strings.ReplaceAll(rest, `\n`, "\n")), 0o666))
	case "cut":
		must.Check(p.t, os.Truncate(p.inside(first), must.Checked(os.Stat(first))(p.t).Size()-must.Checked(strconv.ParseInt(rest, 10, 64))(p.t)))
	case "move":
		must.Check(p.t, os.Rename(p.inside(first), p.inside(rest)))
	case "link":
		must.Check(p.t, os.Symlink(first, p.inside(rest)))
	case "remove":
		must.Check(p.t, os.RemoveAll(p.inside(first)))
	default:
		p.t.Fatalf("unknown directive !%s", name)
	}
}

// inside keeps a slip in a script from touching other files.
func (p *player) inside(path string) string {
	if !strings.HasPrefix(filepath.Clean(path), p.dir+"/") {
		p.t.Fatalf("%q is not below $DIR", path)
	}
	return path
}
