package acceptance

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/pgwire"
)

// A site is a lab whose engine can be stopped and started, and whose store can be put back as it was.
type site struct {
	*lab
	config engine.Config
	engine *engine.Engine
}

func newSite(t *testing.T) *site {
	s := &site{lab: &lab{T: t, dir: t.TempDir()}}
	s.config = engine.Config{Data: s.path("data"), Store: s.path("store"), AllowAll: true, Threads: 1, MemoryBytes: 2e9, PollInterval: time.Hour}
	s.judge = ducktest.ConnectOneThread(t)
	t.Cleanup(s.stop)
	must.Check(s, os.Mkdir(s.path("lake"), 0o777))
	return s
}

// restart leaves the engine with nothing but what is stored. Between is done while it is stopped.
func (s *site) restart(between ...func()) {
	s.Helper()
	s.stop()
	for _, step := range between {
		step()
	}
	var err error
	s.engine, err = engine.Open(s.config)
	must.Check(s, err)
	s.session, err = s.engine.Connect(s.Context(), pgwire.Client{})
	must.Check(s, err)
}

func (s *site) stop() {
	if s.engine != nil {
		must.Check(s, s.session.Close())
		must.Check(s, s.engine.Close())
		s.engine = nil
	}
}

// keepStore returns what puts the store back as it is now.
func (s *site) keepStore() (restore func()) {
	kept := s.TempDir()
	must.Check(s, os.CopyFS(kept, os.DirFS(s.config.Store)))
	return func() {
		must.Check(s, os.RemoveAll(s.config.Store))
		must.Check(s, os.CopyFS(s.config.Store, os.DirFS(kept)))
	}
}

// keys lists the files in the store, hidden ones too.
func (s *site) keys() (keys []string) {
	must.Check(s, fs.WalkDir(os.DirFS(s.config.Store), ".", func(key string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(key, ".weft-") {
			keys = append(keys, key)
		}
		return err
	}))
	return keys
}

var randomPart = regexp.MustCompile(`^data/[^/]+/[^/]+|-[a-z2-7]{16}\b|-[a-z2-7]{8}\b`)

// holdings are the datasets' files and any unfinished ones, with nothing in their names that is left to chance.
func (s *site) holdings() (names []string) {
	for _, key := range s.keys() {
		if strings.HasPrefix(key, "data/") || strings.HasPrefix(filepath.Base(key), ".") {
			names = append(names, randomPart.ReplaceAllString(key, "*"))
		}
	}
	slices.Sort(names)
	return names
}

// arrive adds a file of readings to the lake.
func (s *site) arrive(first, rows int) {
	s.duck(`COPY (SELECT i AS id, TIMESTAMP '2025-01-01' + to_hours(i) AS ts, 's' || i %% 3 AS sensor, md5(i::VARCHAR) AS word, i * 7 %% 1000 AS level
		FROM range(%d, %d) t(i)) TO '%s'`, first, first+rows, s.path(fmt.Sprintf("lake/%d.parquet", first)))
}

// look describes each dataset. It fails the test unless a scan, the summaries and each index agree on its rows.
func (s *site) look() string {
	s.Helper()
	var seen strings.Builder
	for _, dataset := range s.weft("SELECT name, definition, row_count FROM weft_datasets ORDER BY name") {
		const totals = "SELECT count(*), sum(id), sum(level) FROM %s"
		summarized := fmt.Sprint(s.weft(totals, dataset[0]))
		s.weft("SET weft.summaries = off")
		scanned := fmt.Sprint(s.weft(totals, dataset[0]))
		s.weft("RESET weft.summaries")
		if scanned != summarized {
			s.Fatalf("%s has %s by a scan, but %s by its summaries", dataset[0], scanned, summarized)
		}
		fmt.Fprintln(&seen, dataset, scanned)
		for _, index := range s.weft("SELECT indexname FROM pg_indexes WHERE tablename = '%s' ORDER BY 1", dataset[0]) {
			if indexed := fmt.Sprint(s.weft(totals, fmt.Sprintf("dataset_index('%s')", index[0]))); indexed != scanned {
				s.Fatalf("%s has %s by a scan, but %s by the index %s", dataset[0], scanned, indexed, index[0])
			}
			fmt.Fprintln(&seen, index, s.weft("SELECT word FROM %s WHERE id = 77", dataset[0]))
		}
	}
	return seen.String()
}

func (s *site) spell(statement string) string {
	return strings.ReplaceAll(statement, "$LAKE", s.path("lake"))
}
