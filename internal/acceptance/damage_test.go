package acceptance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

const structureFinely = structureLake + " SUMMARIZE BY sensor WITH (row_group_size = 1000)"

// storedKinds match the keys of each kind of file that a version has.
var storedKinds = []string{
	`/root-`, `/slices-`, `/summaries-0/index-`, `\.cells\.parquet`, `\.blooms\.parquet`, `/layout-0/`, `/index-[a-z2-7]+/`, `/index-top-`,
}

// probes between them read every kind.
var probes = []string{
	"SELECT * FROM dataset_summary('d')",
	"SELECT * FROM dataset_summary('d', level => 'cell')",
	"SELECT sensor, count(*), sum(level) FROM d GROUP BY 1 ORDER BY 1",
	"SELECT count(*), sum(level) FROM d WHERE ts > '2025-02-10 10:30'",
	"SELECT level FROM d WHERE word = md5('77')",
	"SELECT * FROM d WHERE id = 2345",
	"SELECT count(*), sum(id), sum(level) FROM dataset_index('by_id')",
	"SELECT md5(string_agg(concat(id, ts, sensor, word, level), '' ORDER BY id)) FROM d",
}

func (l *lab) answers() (all []string) {
	l.Helper()
	for _, probe := range probes {
		all = append(all, fmt.Sprint(l.weft("%s", probe)))
	}
	return all
}

// added runs some statements, and returns the files that they add to the store.
func (s *site) added(statements ...string) []string {
	s.Helper()
	before := s.keys()
	for _, statement := range statements {
		s.weft("%s", s.spell(statement))
	}
	return slices.DeleteFunc(s.keys(), func(key string) bool { return slices.Contains(before, key) })
}

func (s *site) fileOf(kind string, keys []string) string {
	s.Helper()
	i := slices.IndexFunc(keys, regexp.MustCompile(kind).MatchString)
	if i < 0 {
		s.Fatalf("none of %v is like %s", keys, kind)
	}
	return filepath.Join(s.config.Store, keys[i])
}

func (l *lab) contents(path string) []byte {
	data, err := os.ReadFile(path)
	must.Check(l, err)
	return data
}

// overwrite removes the file if data is nil.
func (l *lab) overwrite(path string, data []byte) {
	if data == nil {
		must.Check(l, os.Remove(path))
		return
	}
	must.Check(l, os.WriteFile(path, data, 0o666))
	// The file system's own clock may not have moved since the last write.
	must.Check(l, os.Chtimes(path, time.Time{}, time.Now()))
}

func flipped(data []byte, bit int) []byte {
	data = slices.Clone(data)
	data[bit/8] ^= 1 << (bit % 8)
	return data
}

func namesDamage(err error, path string) bool {
	return errs.Has(err, errs.DataCorrupted) && strings.Contains(err.Error(), path) && strings.Contains(errs.From(err).Hint, "STRUCTURE")
}

func TestDamageIsNamedAndNeverAnswered(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.arrive(5000, 4000)
	s.restart()
	twins := s.added(structureFinely, indexByID)
	must.Check(s, os.Remove(s.path("lake/5000.parquet")))
	s.arrive(0, 4000)
	keys, want := s.added(structureFinely), s.answers()
	// With no memory for a cache, each query reads the summaries anew.
	s.config.MemoryBytes = 1000
	s.restart()
	random := rand.New(rand.NewPCG(7, 0))
	for _, kind := range storedKinds {
		path := s.fileOf(kind, keys)
		whole := s.contents(path)
		refusals := func(how string, data []byte) (count int) {
			s.overwrite(path, data)
			for i, probe := range probes {
				if rows, err := s.try(probe); namesDamage(err, path) {
					count++
				} else if err != nil || fmt.Sprint(rows) != want[i] {
					s.Errorf("with %s %s, %s\ngave %.200s, %v", kind, how, probe, fmt.Sprint(rows), err)
				}
			}
			return count
		}
		for how, data := range map[string][]byte{"missing": nil, "cut short": whole[:len(whole)/4], "swapped": s.contents(s.fileOf(kind, twins))} {
			if refusals(how, data) == 0 {
				s.Errorf("no query notices %s %s", kind, how)
			}
		}
		// Headers are few among the bytes, so one flip is aimed at the first.
		flips := map[bool]int{false: 6, true: 200}[*everyFault]
		noticed := refusals("flipped in its first header", flipped(whole, 8*7+1))
		for i := range flips {
			bit := (8*len(whole)*i + random.IntN(8*len(whole))) / flips
			noticed += refusals(fmt.Sprint("flipped at bit ", bit), flipped(whole, bit))
		}
		if noticed == 0 || refusals("restored", whole) > 0 {
			s.Errorf("%s is refused after %d flips, and should be after some, but not once it is restored", kind, noticed)
		}
	}
}

func TestAJobDoesNotCopyDamageFromALayout(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.arrive(0, 300)
	s.restart()
	path := s.fileOf("/layout-0/", s.added(structureQuery))
	whole := s.contents(path)
	s.overwrite(path, flipped(whole, 4*len(whole)))
	for _, statement := range []string{"CREATE INDEX ON d (word)", "STRUCTURE DATASET d PARTITION BY id", "STRUCTURE DATASET d PARTITION BY ts"} {
		if _, err := s.try(statement); !errs.Has(err, errs.DataCorrupted) || !strings.Contains(err.Error(), path) {
			s.Errorf("%s gave %v", statement, err)
		}
	}
}
