package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestAllThatIsLinkedCanBeShipped(t *testing.T) {
	notices, err := makeNotices("../weft")
	must.Check(t, err)
	for _, want := range []string{
		"The Go Authors", "Stichting DuckDB Foundation", "Inside DuckDB", "PostgreSQL Global Development Group",
		"---- NOTICE.txt\n\nApache Arrow", "---- ZSTD_LICENSE", "Mozilla Public License", "pkg.go.dev/github.com/hashicorp/go-plugin@v",
		// One is in the folder of a package, and the others in comments of C code.
		"---- simplelru/LICENSE_list", "the protobuf-c authors", "Yuta Mori",
	} {
		if !strings.Contains(notices, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	for _, unlinked := range []string{"pgregory.net/rapid", "go-nvml", "dart/LICENSE"} {
		if strings.Contains(notices, unlinked) {
			t.Errorf("the notices have %s, which is not in the program", unlinked)
		}
	}
}

func TestADoubtfulModuleStopsTheRelease(t *testing.T) {
	apache := string(must.Value(os.ReadFile(filepath.Join(testenv.Root(t), "LICENSE"))))
	for _, c := range []struct{ path, file, text, want string }{
		{"example.com/m", "NOTICE", apache, "has no licence file"},
		{"example.com/m", "part/LICENSE", apache, "has no licence file"},
		{"example.com/m", "LICENSE", "All rights reserved.", "unknown licence in LICENSE"},
		{"example.com/m", "COPYING", "See https://www.gnu.org/licenses/agpl.txt", "has the licence AGPL-3.0"},
		{duckDBModules + "linux-amd64", "LICENSE", apache, "check the list"},
	} {
		m := &module{Path: c.path, Version: "v9.0.0", Dir: t.TempDir()}
		m.addPackage("part", nil)
		must.Check(t, os.Mkdir(filepath.Join(m.Dir, "part"), 0o777))
		must.Check(t, os.WriteFile(filepath.Join(m.Dir, c.file), []byte(c.text), 0o666))
		if _, err := noticesOf([]*module{m}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s, got %v, want %q", c.file, err, c.want)
		}
	}
}

func TestTheArchiveUnpacksIntoOneFolderAndMatchesItsChecksum(t *testing.T) {
	dir := t.TempDir()
	must.Check(t, os.WriteFile(filepath.Join(dir, "built"), []byte("code"), 0o700))
	entries := []entry{{name: "weft", path: filepath.Join(dir, "built")}, {name: "docs/page.md", text: "words"}}
	path := must.Value(writeArchive(filepath.Join(dir, "dist"), "weft-v1", time.Unix(1e9, 0), entries))
	packed := must.Value(os.ReadFile(path))
	if got, want := string(must.Value(os.ReadFile(path+".sha256"))), fmt.Sprintf("%x  weft-v1.tar.gz\n", sha256.Sum256(packed)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	archive := tar.NewReader(must.Value(gzip.NewReader(bytes.NewReader(packed))))
	for _, want := range []string{"weft-v1/weft 755 1000000000 code", "weft-v1/docs/page.md 644 1000000000 words"} {
		header := must.Value(archive.Next())
		if got := fmt.Sprintf("%s %o %d %s", header.Name, header.Mode, header.ModTime.Unix(), must.Value(io.ReadAll(archive))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSymbolVersionsCompareAsNumbers(t *testing.T) {
	got := newestOfEach(strings.Fields("GLIBCXX_3.4.9 CXXABI_1.3.13 GLIBCXX_3.4.30 GLIBCXX_3.4 CXXABI_1.3.9"))
	if want := []string{"CXXABI_1.3.13", "GLIBCXX_3.4.30"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
