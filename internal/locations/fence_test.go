package locations_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/types"
)

// DuckDB, with no limits of its own, is the judge of what a glob finds.
func TestAGlobThatPassesTheFenceFindsOnlyOpenFiles(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{"in/a/open", "in/a/b/open", "in/c/open", "in/d/open", "in/d/secret", "in/d/tmp/secret", "out/secret"} {
		path := filepath.Join(root, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(filepath.Base(file)), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"in/c/far": "../../out", "in/c/near": "../d/tmp", "in/c/alias": "../d/secret", "in/a/loop": "."} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	fence, err := locations.NewFence([]string{root + "/in"}, []string{root + "/in/d/secret", root + "/in/d/tmp"})
	if err != nil {
		t.Fatal(err)
	}
	conn := ducktest.Connect(t)

	names := strings.Fields("a b c d tmp out far near alias loop open secret . .. * * ** ? [a-d] [!a] s* *t o?e? [s]ecre[t] a*s */")
	random, found := rand.New(rand.NewPCG(1, 2)), 0
	for range 600 {
		pattern := root + "/in"
		for range 1 + random.IntN(4) {
			pattern += "/" + names[random.IntN(len(names))]
		}
		if fence.Check(t.Context(), pattern) != nil {
			continue
		}
		// DuckDB refuses some patterns, such as those with two **.
		rows, _ := conn.All(t.Context(), "SELECT filename, content FROM read_text("+types.QuoteText(pattern)+")")
		for _, row := range rows {
			if found++; row[1] != "open" {
				t.Errorf("%s passed, and found %s", pattern, row[0])
			}
		}
	}
	if found < 10 {
		t.Errorf("only %d files were found", found)
	}
}
