package scan

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

func TestAScanThatIsTooLargeToVerifyAheadIsNotFedForGood(t *testing.T) {
	const chunkBytes, groups = 1 << 20, mostVerifiedAhead>>20 + 8
	// The file is a hole, whose chunks are listed by hand.
	path := filepath.Join(t.TempDir(), "layout")
	must.Check(t, os.WriteFile(path, nil, 0o600))
	must.Check(t, os.Truncate(path, groups*chunkBytes))
	info, err := os.Stat(path)
	must.Check(t, err)
	list := &chunkList{columns: []parquet.TopColumn{{Name: "a", Leaves: 1}}}
	zeros := crc32.Checksum(make([]byte, chunkBytes), crc32.MakeTable(crc32.Castagnoli))
	for g := range int64(groups) {
		list.groups = append(list.groups, []listedChunk{{Range: files.Range{Offset: g * chunkBytes, Length: chunkBytes}, checksum: zeros}})
	}
	s := New(Config{Dir: t.TempDir()})
	defer s.Close()
	_, err = s.chunkLists.Get(t.Context(), diskState{path, info.ModTime().UnixNano(), 1}, func() (*chunkList, int, error) { return list, 1, nil })
	must.Check(t, err)

	conn := ducktest.Connect(t)
	r := Request{
		Manifest: &manifest.Manifest{Columns: []types.Column{{Name: "a", Type: types.Of(types.BigInt)}}}, Stored: true, Needed: []int{0},
		Files: []File{{SourceFile: manifest.SourceFile{Path: path, Size: info.Size(), FooterChecksum: 1}}},
	}
	for _, wantPlain := range []bool{false, true} {
		query, release := s.Open(t.Context(), conn, r)
		release()
		s.background.Wait()
		if strings.Contains(query, "read_parquet") != wantPlain {
			t.Errorf("got %s, want that DuckDB reads the file by itself to be %t", query, wantPlain)
		}
	}
	if left := list.unverified(nil, r.Manifest.Columns); left != nil {
		t.Errorf("%d chunks are not verified", len(left))
	}
}
