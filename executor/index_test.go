package executor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/tree"
)

// addIndex includes the column i, which tells the rows apart.
func (r *trial) addIndex(keys ...string) {
	index := manifest.Index{ID: uniqueName(), Name: strings.Join(keys, "_"), Include: []string{"i"}}
	for _, key := range keys {
		index.Keys = append(index.Keys, manifest.IndexKey{Column: key})
	}
	r.draft.Indexes = append(r.draft.Indexes, index)
}

// checkIndexes checks that each index is in order, and has an entry for each row with that row's values and position.
func (r *trial) checkIndexes() {
	r.Helper()
	m, cache := r.committed(), tree.NewCache(r.executor.store, 1<<30)
	segment, indexed := &m.Segments[0], []string{r.source}
	if m.Structure != nil {
		indexed = nil
		for number := range segment.Layouts[manifest.IndexedLayout].Partitions {
			p, err := keyindex.Partition(r.Context(), cache, segment, number)
			must.Check(r, err)
			indexed = append(indexed, cache.Locate(p.Data))
		}
	}
	for _, index := range m.Indexes {
		shape, err := keyindex.NewShape(m.Columns, &index)
		must.Check(r, err)
		parts, err := keyindex.NewReader(cache, shape, segment.Built(&index)).Parts(r.Context(), shape.Select(keyindex.Range{}))
		must.Check(r, err)
		var paths, keys []string
		for _, part := range parts {
			paths = append(paths, cache.Locate(part.File))
		}
		for _, key := range index.Keys {
			keys = append(keys, key.Column)
		}
		key, entries := strings.Join(keys, ", "), fmt.Sprintf("read_parquet(%s)", source.FileList(paths))
		wrong := r.query(`WITH want AS (SELECT %s, i, file_index, file_row_group_number,
				file_row_number - min(file_row_number) OVER (PARTITION BY file_index, file_row_group_number) FROM read_parquet(%s)),
			got AS (SELECT %[1]s, i, weft_file, weft_block, weft_row FROM %[3]s)
			SELECT count(*) FROM ((FROM want EXCEPT ALL FROM got) UNION ALL (FROM got EXCEPT ALL FROM want))`, key, source.FileList(indexed), entries)
		disorder := r.query(`SELECT count(*) FROM (SELECT rank < lag(rank) OVER (ORDER BY file, row) AS falls
			FROM (SELECT file_index AS file, file_row_number AS row, rank() OVER (ORDER BY %s) FROM %s) t(file, row, rank)) WHERE falls`, key, entries)
		inFolder := r.query("SELECT count(*) FROM '%s/index-%s/*.parquet'", r.executor.store.Locate(job.Folder(m)), index.ID)
		if wrong[0][0] != int64(0) || disorder[0][0] != int64(0) || inFolder[0][0] != m.Rows() {
			r.Errorf("index %s has %d wrong entries, %d out of order and %d in its folder", index.Name, wrong[0][0], disorder[0][0], inFolder[0][0])
		}
	}
	left, err := r.executor.store.List(r.Context(), job.ScratchFolder(m))
	if err != nil || len(left)+len(r.spillFolders()) > 0 || !r.must(inventory.Intact(r.Context(), r.executor.store, m, false)) {
		r.Errorf("the job left %v and %v behind, or its own files are not intact (%v)", left, r.spillFolders(), err)
	}
}

func indexTrial(t *testing.T, selected string, gatherBytes int64, keys ...string) *trial {
	r := newTrial(t, "i, "+selected, "i", gatherBytes)
	r.draft.Structure = nil
	r.addIndex(keys...)
	return r
}

func TestAnIndexIsInOrderHoweverItsKeysAreSpread(t *testing.T) {
	for _, selected := range []string{
		"hash(i) AS a, 1 AS b",
		"i // 3000 AS a, md5(i::TEXT) AS b",
		// A sample finds only one key.
		"CASE WHEN i % 9973 = 5 THEN i - 15000 ELSE 0 END AS a, CASE WHEN i = 20000 THEN 'other' END AS b",
		"CASE WHEN i % 3 > 0 THEN NULL WHEN i % 2 = 0 THEN 'nan'::DOUBLE ELSE -(i % 5)::DOUBLE END AS a, i % 2 AS b",
	} {
		for _, gatherBytes := range []int64{0, 150_000} {
			r := indexTrial(t, selected, gatherBytes, "a", "b")
			must.Check(r, r.drive())
			r.checkIndexes()
			if slices.Contains(r.phases, indexScattering) != (gatherBytes > 0) {
				t.Errorf("with gatherBytes %d, the phases were %v", gatherBytes, r.phases)
			}
		}
	}
}

// The wide keys lie where rows are not measured, and are most of them equal.
func TestAnIndexThatIsLargerThanMeasuredIsScatteredAndSpills(t *testing.T) {
	r := indexTrial(t, "CASE WHEN i < 2000 THEN repeat('wide', 900) || CASE WHEN i % 3 = 0 OR i = 1000 THEN i ELSE 0 END ELSE i::TEXT END AS a", 2_500_000, "a")
	must.Check(r, r.drive())
	r.checkIndexes()
	if !slices.Equal(r.phases, []string{indexSampling, indexGathering, indexScattering, indexGathering, committing}) || !r.spilled.Load() {
		t.Errorf("the phases were %v, and spilled is %t", r.phases, r.spilled.Load())
	}
}

func TestIndexesFollowLayoutsInOneJobWhoseStepsRunTwice(t *testing.T) {
	r := twoKeys(t, 400_000)
	r.addIndex("k")
	r.addIndex("k", "i")
	r.before = func(t job.Task) {
		finishLater := r.pause(t)
		_, err := r.step(t)
		must.Check(r, err)
		_, err = finishLater()
		must.Check(r, err)
	}
	r.structure()
	r.checkIndexes()
	if r.checkProgress(); r.committed().Version != 1 {
		t.Errorf("the job ended with version %d", r.committed().Version)
	}
}
