package acceptance

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/errs"
)

func TestADamagedSummaryFileIsNamed(t *testing.T) {
	t.Parallel()
	const structure = "STRUCTURE DATASET d FROM '%s' PARTITION BY id"
	l := newLab(t, inMemory)
	source := l.write("source", 4000, "i AS id, md5(i::VARCHAR) AS word")
	for pattern, query := range map[string]string{
		"root-*":           "SELECT * FROM dataset_summary('d')",
		"index-*":          "SELECT * FROM dataset_summary('d', 'id > 5')",
		"*.cells.parquet":  "SELECT * FROM dataset_summary('d', level => 'cell')",
		"*.blooms.parquet": "SELECT * FROM dataset_summary('d', 'word = ''8''')",
	} {
		l.weft(structure, source)
		want := l.weft("%s", query)
		for name, damage := range map[string]func([]byte) []byte{
			"missing":   nil,
			"cut short": func(data []byte) []byte { return data[:len(data)-9] },
			"footer":    func(data []byte) []byte { data[len(data)-20] ^= 1; return data },
			"pages": func(data []byte) []byte {
				footer := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
				return slices.Concat(bytes.ReplaceAll(data[:footer], []byte{0}, []byte{1}), data[footer:])
			},
		} {
			l.run(pattern+" "+name, func(l *lab) {
				// A new version has files that no query has cached.
				l.weft("DROP DATASET d")
				before := l.storedFiles(pattern)
				l.weft(structure, source)
				files := slices.DeleteFunc(l.storedFiles(pattern), func(file string) bool { return slices.Contains(before, file) })
				if len(files) == 0 {
					l.Fatal("there is no such file")
				}
				file := files[0]
				data, err := os.ReadFile(file)
				l.check(err)
				if l.check(os.Remove(file)); damage != nil {
					l.check(os.WriteFile(file, damage(data), 0o666))
				}
				if _, err := l.try(query); !errs.Has(err, errs.DataCorrupted) || !strings.Contains(err.Error(), filepath.Base(file)) {
					l.Errorf("got %v, want an error that names %s", err, file)
				}
				// The error's hint is to structure it again.
				l.weft(structure, source)
				if got := l.weft("%s", query); !reflect.DeepEqual(got, want) {
					l.Errorf("after the repair, got %v, want %v", got, want)
				}
			})
		}
	}
}

func (l *lab) storedFiles(pattern string) (files []string) {
	l.check(filepath.WalkDir(l.path("data"), func(path string, entry fs.DirEntry, err error) error {
		if matches, _ := filepath.Match(pattern, filepath.Base(path)); matches && err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}
