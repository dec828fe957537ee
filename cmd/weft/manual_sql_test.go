package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// example is an sql block, and the output that the page shows for it.
type example struct {
	block
	shown string
}

const (
	structureTrips = "STRUCTURE DATASET trips FROM '/data/trips/' PARTITION BY pickup_at, (lat, lon) SUMMARIZE BY payment;\n"
	endOfExample   = "<end of the example>"
)

var (
	startsAsSQL = regexp.MustCompile(`(?m)^(\w*=[>#] |(SELECT|WITH|CREATE|STRUCTURE|REFRESH|VACUUM|DROP|ALTER|INSERT|COPY|EXPLAIN|SET) .*[a-z])`)
	namesTrips  = regexp.MustCompile(`\btrips\b`)
)

// examples fails for SQL that is fenced so that it would not run.
func (p *manualPage) examples(t *testing.T) (examples []example) {
	for i, b := range p.blocks {
		switch {
		case b.language == "sql":
			examples = append(examples, example{b, ellipsis})
		case b.language == "output" && i > 0 && p.blocks[i-1].language == "sql":
			examples[len(examples)-1].shown = b.text
		case b.language == "output":
			t.Errorf("%s:%d: an output block must follow an sql block", p.path, b.line)
		case b.language == "":
			t.Errorf("%s:%d: the block names no language", p.path, b.line)
		case b.language == "syntax" && !strings.ContainsAny(b.text, "[{|"+ellipsis) && startsAsSQL.MatchString(b.text),
			!slices.Contains([]string{"syntax", "sh", "console", "jinja"}, b.language) && startsAsSQL.MatchString(b.text):
			t.Errorf("%s:%d: SQL belongs in an sql block, where it is run", p.path, b.line)
		}
	}
	return examples
}

// TestManualSQL gives each page a server and one session of psql. docs/contributing.md has the rules.
func TestManualSQL(t *testing.T) {
	t.Parallel()
	trips := writeTrips(t)
	for _, p := range readManual(t) {
		t.Run(p.name(), func(t *testing.T) {
			examples := p.examples(t)
			if len(examples) == 0 {
				return
			}
			t.Parallel()
			scripts := []string{setUpOf(t, p)}
			for _, e := range examples {
				scripts = append(scripts, e.text)
			}
			printed := runInPsql(t, trips, scripts)
			if failure.MatchString(printed[0]) {
				t.Fatalf("the set-up of %s failed:\n%s", p.path, printed[0])
			}
			for i, e := range examples {
				if !shows(e.shown, printed[i+1]) {
					t.Errorf("%s:%d:\n%sprinted:\n%sbut the page shows:\n%s", p.path, e.line, e.text, printed[i+1], e.shown)
				} else if testing.Verbose() {
					t.Logf("%s:%d printed:\n%.4000s", p.path, e.line, printed[i+1])
				}
			}
		})
	}
}

func setUpOf(t *testing.T, p *manualPage) string {
	script, err := os.ReadFile(filepath.Join("testdata", "manual", p.name()+".sql"))
	if !errors.Is(err, fs.ErrNotExist) {
		must.Check(t, err)
	}
	return string(script)
}

// writeTrips returns a folder of the benchmark's trips. One thread writes them, so that the files are the same each time.
func writeTrips(t *testing.T) string {
	script, err := os.ReadFile(filepath.Join(testenv.Root(t), "internal", "bench", "scripts", "trips.sql"))
	must.Check(t, err)
	db, err := duck.Open("", map[string]string{"threads": "1"})
	must.Check(t, err)
	defer db.Close()
	conn, err := db.Connect()
	must.Check(t, err)
	defer conn.Close()
	dir := filepath.Join(t.TempDir(), "trips")
	text := "SET VARIABLE n = 100000;\n" + strings.Replace(string(script), "TO 'trips'", "TO "+types.QuoteText(dir), 1)
	for statement := range strings.SplitSeq(strings.TrimSpace(text), ";\n") {
		_, err := conn.Exec(t.Context(), statement)
		must.Check(t, err)
	}
	return dir
}

// runInPsql returns what each script printed. It makes /data and s3://lake the test's own, and prepares only what the scripts name.
func runInPsql(t *testing.T, trips string, scripts []string) []string {
	input := strings.Join(append(scripts, ""), "\n;\n\\echo "+endOfExample+"\n")
	data, lake := t.TempDir(), "s3://lake"
	args := []string{"--data", t.TempDir(), "--allow", data, "--threads", "2", "--memory-limit", "2GB"}
	if namesTrips.MatchString(input) {
		must.Check(t, os.CopyFS(filepath.Join(data, "trips"), os.DirFS(trips)))
		input = structureTrips + input
	}
	if strings.Contains(input, lake) {
		lake = lakeWith(t, trips).URL
		args = append(args, "--allow", lake)
	}
	if strings.Contains(input, "geohash(") {
		args = append(args, "--plugin", testenv.Build(t, "examples/geohash"))
	}
	cmd := serve(t, data, args...).psql(t, "-q", "-v", "ON_ERROR_STOP=0")
	cmd.Stdin = strings.NewReader(strings.NewReplacer("'/data/", "'"+data+"/", "s3://lake", lake).Replace(input))
	output, err := cmd.CombinedOutput()
	printed := strings.Split(strings.NewReplacer(data, "/data", lake, "s3://lake").Replace(string(output)), endOfExample+"\n")
	if err != nil || len(printed) != len(scripts)+1 {
		t.Fatalf("psql did not run every block (%v):\n%s", err, output)
	}
	return printed
}

func lakeWith(t *testing.T, trips string) *testenv.Bucket {
	bucket := testenv.S3(t)
	names, err := fs.Glob(os.DirFS(trips), "*/*.parquet")
	must.Check(t, err)
	for _, name := range names {
		bucket.PutFile("trips/"+name, filepath.Join(trips, name))
	}
	return bucket
}
