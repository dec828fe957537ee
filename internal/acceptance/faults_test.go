package acceptance

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

var everyFault = flag.Bool("every-fault", false, "fail each store operation in every way, in larger jobs too")

const (
	structureLake  = "STRUCTURE DATASET d FROM '$LAKE' PARTITION BY ts"
	structureQuery = "STRUCTURE DATASET d AS (SELECT * FROM read_parquet('$LAKE/*')) PARTITION BY ts"
	indexByID      = "CREATE INDEX by_id ON d (id) INCLUDE (level)"
	vacuumAll      = "VACUUM DATASET d RETAIN '0 seconds'"
	// newFile is a step that is no statement.
	newFile = "a file arrives"
)

// change is a statement, and the steps that come before it.
type change struct {
	before    []string
	statement string
	// once means that it must not be repeated after it has taken effect.
	once bool
	// large is a job with a scatter and an index, which only -every-fault tries.
	large bool
}

var changes = map[string]change{
	"create":          {statement: "CREATE DATASET IF NOT EXISTS d AS SELECT * FROM read_parquet('$LAKE/*')"},
	"structure":       {before: []string{structureLake, newFile}, statement: structureLake},
	"refresh":         {before: []string{structureLake, newFile}, statement: "REFRESH DATASET d"},
	"insert":          {before: []string{structureQuery}, statement: "INSERT INTO d SELECT * FROM d WHERE id < 20", once: true},
	"create index":    {before: []string{structureLake}, statement: indexByID, once: true},
	"drop index":      {before: []string{structureLake, indexByID}, statement: "DROP INDEX IF EXISTS by_id"},
	"drop":            {before: []string{structureLake}, statement: "DROP DATASET IF EXISTS d"},
	"rename":          {before: []string{structureLake}, statement: "ALTER TABLE IF EXISTS d RENAME TO e"},
	"vacuum":          {before: []string{structureLake, indexByID, newFile, structureLake}, statement: vacuumAll},
	"large structure": {before: []string{structureLake, indexByID, newFile}, statement: structureLake + " SUMMARIZE BY sensor", large: true},
	"large refresh":   {before: []string{structureLake, indexByID, newFile}, statement: "REFRESH DATASET d", large: true},
	"large query":     {statement: structureQuery, large: true},
}

// The kinds of fault take turns over a job's operations. A write that commits or decides a version gets all of them.
func TestEachStoreOperationFailsInTurn(t *testing.T) {
	t.Parallel()
	kinds := []faultKind{failBefore, crash, failAfter, fullDisk}
	for name, c := range changes {
		if c.large && !*everyFault {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial, number := newFaultTrial(t, c), 1
			for ; ; number++ {
				met := trial.failAt(kinds[number%len(kinds)], number)
				if met.Hit == "" {
					break
				}
				decides := strings.HasPrefix(met.Hit, "put catalog/") || strings.HasPrefix(met.Hit, "put decisions/")
				for i := 1; i < len(kinds) && (decides || *everyFault && met.Op != reading); i++ {
					trial.failAt(kinds[(number+i)%len(kinds)], number)
				}
			}
			if t.Logf("%d operations", number-1); number < 5 {
				t.Error("the faults did not reach the store")
			}
		})
	}
}

// faultTrial runs a statement again and again, each time from the same version.
type faultTrial struct {
	*site
	change
	restore func()
	// old and changed are how the datasets look, and oldFiles and tidyFiles what the store holds before and in the end.
	old, changed        string
	oldFiles, tidyFiles []string
}

func newFaultTrial(t *testing.T, c change) *faultTrial {
	f := &faultTrial{site: newSite(t), change: c}
	if f.config.WrapStore = withFaults; c.large {
		f.config.GatherBytes = 20_000
	}
	f.arm(fault{})
	f.arrive(0, 300)
	f.restart()
	for i, step := range c.before {
		if step == newFile {
			f.arrive(1000*i, 300)
		} else {
			f.weft("%s", f.spell(step))
		}
	}
	f.old, f.oldFiles, f.restore = f.look(), f.lasting(), f.keepStore()
	f.weft("%s", f.spell(c.statement))
	f.changed = f.look()
	f.weft(vacuumAll)
	f.tidyFiles = f.holdings()
	f.restart(f.restore)
	return f
}

// arm returns the fault that it replaces.
func (f *faultTrial) arm(next fault) (last fault) {
	changeFault(faultPath(f.config.Store), func(now *fault) { last, *now = *now, next })
	return last
}

// lasting are the manifests, and those of the old version's files that are left.
func (f *faultTrial) lasting() []string {
	return slices.DeleteFunc(f.keys(), func(key string) bool {
		isManifest := strings.HasPrefix(key, "catalog/") && strings.HasSuffix(key, ".json")
		return !isManifest && (!strings.HasPrefix(key, "data/") || f.restore != nil && !slices.Contains(f.oldFiles, key))
	})
}

// failAt returns the fault as it was met. It has no Hit if the statement has too few operations.
func (f *faultTrial) failAt(kind faultKind, number int) (met fault) {
	f.arm(fault{Kind: kind, Left: number})
	_, err := f.try(f.spell(f.statement))
	if changeFault(faultPath(f.config.Store), func(now *fault) { met = *now }); met.Kind == crash {
		f.stop()
	}
	f.arm(fault{})
	defer func() {
		if f.Failed() {
			f.Fatalf("that was after fault %d (%s), at %q, where the statement gave: %v", number, met.Kind, met.Hit, err)
		}
	}()
	if code := map[bool]string{true: errs.DiskFull, false: errs.IOError}[met.Kind == fullDisk]; err != nil && !errs.Has(err, code) {
		f.Errorf("the SQLSTATE is %s, not %s", errs.From(err).Code, code)
	}
	untouched := slices.Equal(f.lasting(), f.oldFiles)
	if met.Kind == crash || err != nil && !untouched {
		f.restart()
	}
	done := f.isChanged(err)
	// The next fault runs the statement again. The leavings pile up for the VACUUM that follows its success.
	if err != nil && untouched {
		return met
	}
	if !done || !f.once {
		f.weft("%s", f.spell(f.statement))
	}
	// Outside a job's folder, only its age tells that an unfinished file has no writer.
	for _, key := range f.keys() {
		if strings.Contains(key, "/.") && !strings.HasPrefix(key, "data/") {
			must.Check(f, os.Chtimes(filepath.Join(f.config.Store, key), time.Time{}, time.Now().AddDate(0, 0, -2)))
		}
	}
	f.weft(vacuumAll)
	if f.isChanged(nil); !slices.Equal(f.holdings(), f.tidyFiles) {
		f.Errorf("after VACUUM the store has\n%s\nin place of\n%s", strings.Join(f.holdings(), "\n"), strings.Join(f.tidyFiles, "\n"))
	}
	f.restart(f.restore)
	return met
}

// isChanged accepts the old version only if the statement failed.
func (f *faultTrial) isChanged(outcome error) bool {
	f.Helper()
	now := f.look()
	if now != f.changed && (now != f.old || outcome == nil) {
		f.Errorf("the datasets are\n%swhich were\n%sand should become\n%s", now, f.old, f.changed)
	}
	return now == f.changed
}
