package cli

import (
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/testenv"
)

func TestTheDemoEndsWithCommandsThatFindItsData(t *testing.T) {
	const inWork = "/tmp/go-build123/b001/exe/weft"
	inCache, root, elsewhere := "/cache/0a/"+strings.Repeat("0a", 32)+"-d/weft", testenv.Root(t), t.TempDir()
	for _, c := range []struct{ dir, self, data, want string }{
		{root, "weft", DefaultData, "weft serve"},
		{root, "weft", DefaultData, "weft serve --allow . --allow /your/folder"},
		{root, "/opt/go-builds/Ann's/weft", DefaultData, `'/opt/go-builds/Ann'\''s/weft' serve`},
		{root, "./weft", "/a b/data", "./weft serve --data '/a b/data' --allow '/a b/rides'"},
		{root, "./weft", "/a b/data", "./weft sql --data '/a b/data' -c 'SELECT name, row_count FROM weft_datasets'"},
		{root, inWork, DefaultData, "go run ./cmd/weft serve"},
		{root, inCache, DefaultData, "go run ./cmd/weft serve"},
		{elsewhere, inWork, DefaultData, "go run github.com/weftdb/weft/cmd/weft serve"},
	} {
		t.Chdir(c.dir)
		if got := nextSteps(c.self, engine.Config{Data: c.data}, "/a b/rides"); !strings.Contains(got, "    "+c.want+"\n") {
			t.Errorf("%s is missing from:%s", c.want, got)
		}
	}
}
