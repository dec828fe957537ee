package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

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
				must.Check(s, err)
				s.overwrite(path, damage(s.contents(path)))
				must.Check(s, os.Chtimes(path, time.Time{}, info.ModTime()))
			}
		}
	}
	clearCache := func() { must.Check(s, os.RemoveAll(cache)) }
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
	must.Check(s, err)
	objects, err := stored.List(t.Context(), "data")
	must.Check(s, err)
	for kind, fromEnd := range map[string]int{"/layout-0/": 10_000, "/root-": 20, "/index-top-": 5} {
		key := objects[slices.IndexFunc(objects, func(o store.Object) bool { return strings.Contains(o.Key, kind) })].Key
		whole, err := stored.Get(t.Context(), key)
		must.Check(s, err)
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
