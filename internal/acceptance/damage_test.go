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
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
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
	l.check(err)
	return data
}

// overwrite removes the file if data is nil.
func (l *lab) overwrite(path string, data []byte) {
	if data == nil {
		l.check(os.Remove(path))
		return
	}
	l.check(os.WriteFile(path, data, 0o666))
	// The file system's own clock may not have moved since the last write.
	l.check(os.Chtimes(path, time.Time{}, time.Now()))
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
	s.check(os.Remove(s.path("lake/5000.parquet")))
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

func TestStructureMendsEachKindOfFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.arrive(0, 4000)
	s.restart()
	keys, want := s.added(structureFinely, indexByID), s.answers()
	for i, kind := range storedKinds {
		path := s.fileOf(kind, keys)
		whole := s.contents(path)
		s.overwrite(path, [][]byte{nil, whole[:len(whole)-1], flipped(whole, 4*len(whole))}[i%3])
		if keys = s.added(structureFinely); len(keys) == 0 {
			s.Fatalf("STRUCTURE did not notice the damage to %s", path)
		}
	}
	if s.restart(); !slices.Equal(s.answers(), want) || len(s.added(structureFinely)) > 0 {
		s.Error("the mended dataset is not as it was, or is built again")
	}
}

func TestADamagedManifestIsNamedAndMended(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.arrive(0, 300)
	s.restart()
	first := s.contents(s.fileOf("^catalog/", s.added("CREATE DATASET d FROM '$LAKE'")))
	s.added(indexByID)
	keys, want := s.added(structureLake), s.look()
	for how, damage := range map[string]func([]byte) []byte{
		"cut short": func(data []byte) []byte { return data[:len(data)/2] },
		"missing":   func([]byte) []byte { return nil },
		"swapped":   func([]byte) []byte { return first },
		"flipped":   func(data []byte) []byte { return flipped(data, 4*len(data)) },
	} {
		path := s.fileOf("^catalog/", keys)
		s.restart(func() { s.overwrite(path, damage(s.contents(path))) })
		if _, err := s.try("SELECT count(*) FROM d"); !namesDamage(err, path) {
			s.Fatalf("a manifest that is %s gave %v", how, err)
		}
		if keys = s.added("STRUCTURE DATASET d PARTITION BY ts"); s.look() != want {
			s.Errorf("after a manifest was %s, the dataset is %s", how, s.look())
		}
	}
}

func TestStructureMendsADatasetThatWasNotStructuredFromFiles(t *testing.T) {
	t.Parallel()
	for kind, create := range map[string]string{`/index-top-`: "CREATE DATASET d FROM '$LAKE'", `/summaries-0/index-`: structureQuery} {
		s := newSite(t)
		s.arrive(0, 300)
		s.restart()
		path := s.fileOf(kind, s.added(create, indexByID))
		s.restart(func() { s.overwrite(path, nil) })
		if _, err := s.try("SELECT sum(level), (SELECT count(*) FROM dataset_index('by_id') WHERE id > 5) FROM d WHERE level > 5"); !namesDamage(err, path) {
			s.Errorf("without %s, got %v", kind, err)
		}
		s.weft("STRUCTURE DATASET d PARTITION BY ts")
		if seen := s.look(); !strings.Contains(seen, "[[300 44850 142950]]") || !strings.Contains(seen, "by_id") {
			s.Errorf("after the loss of %s, the dataset is %s", kind, seen)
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

func TestOnS3TheCacheHealsAndKeepsNoDamage(t *testing.T) {
	t.Parallel()
	s, bucket := newSite(t), testenv.S3(t)
	s.config.Store = bucket.URL + "/store"
	s.arrive(0, 4000)
	s.restart()
	s.weft("%s", s.spell(structureFinely))
	s.weft(indexByID)
	want, cache := s.answers(), s.path("data/cache")
	eachCached := func(damage func([]byte) []byte) func() {
		return func() {
			paths, _ := filepath.Glob(cache + "/*")
			if len(paths) == 0 {
				s.Fatal("nothing is cached")
			}
			for _, path := range paths {
				info, err := os.Stat(path)
				s.check(err)
				s.overwrite(path, damage(s.contents(path)))
				s.check(os.Chtimes(path, time.Time{}, info.ModTime()))
			}
		}
	}
	clearCache := func() { s.check(os.RemoveAll(cache)) }
	for how, damage := range map[string]func(){
		"flipped":   eachCached(func(data []byte) []byte { return flipped(data, 4*len(data)) }),
		"cut short": eachCached(func(data []byte) []byte { return data[:len(data)/2] }),
		"removed":   clearCache,
	} {
		if damage(); !slices.Equal(s.answers(), want) {
			s.Errorf("a cache that is %s while in use changes the answers", how)
		}
		if s.restart(damage); !slices.Equal(s.answers(), want) {
			s.Errorf("a cache that is %s between runs changes the answers", how)
		}
	}

	stored, err := store.Open(t.Context(), s.config.Store)
	s.check(err)
	objects, err := stored.List(t.Context(), "data")
	s.check(err)
	for kind, fromEnd := range map[string]int{"/layout-0/": 10_000, "/root-": 20, "/index-top-": 5} {
		key := objects[slices.IndexFunc(objects, func(o store.Object) bool { return strings.Contains(o.Key, kind) })].Key
		whole, err := stored.Get(t.Context(), key)
		s.check(err)
		url := bucket.Put("store/"+key, flipped(whole, 8*(len(whole)-fromEnd)))
		s.restart(clearCache)
		if !slices.ContainsFunc(probes, func(probe string) bool {
			_, err := s.try(probe)
			return namesDamage(err, url)
		}) {
			s.Errorf("no query notices a flipped bit in %s", kind)
		}
		bucket.Put("store/"+key, whole)
		if s.restart(); !slices.Equal(s.answers(), want) {
			s.Errorf("once %s is restored, the answers differ", kind)
		}
	}
}
