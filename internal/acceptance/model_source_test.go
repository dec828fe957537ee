package acceptance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/testenv/must"
)

// slots is how many files a changing source can have. Each has ids of its own.
const slots = 10

// edition is one state of one file, of which a copy is kept for good.
type edition struct {
	copy     string
	modified time.Time
	rows     int64
	hasExtra bool
}

// changingSource is a folder, on a disk or in a bucket, whose files are cut from a pool of rows.
type changingSource struct {
	*lab
	dice
	pool, location string
	poolRows       int
	files          map[int]edition
	// editions counts those that were written. The first few have narrower types.
	editions, narrowEditions int
}

func (s *changingSource) key(slot int) string {
	return fmt.Sprintf("lake-%s/%d.parquet", filepath.Base(s.pool), slot)
}

// writeSlot gives a slot some of its rows. The first has half of them, and a tenth come late, in another's file. The columns drift as time goes on.
func (s *changingSource) writeSlot(slot int) {
	s.editions++
	e := edition{copy: fmt.Sprintf("%s-%d", s.pool, s.editions), modified: time.Unix(1e9+int64(s.editions), 0)}
	columns := fmt.Sprintf("(tally + %d)::%s AS tally", s.editions, pick(s.dice, "SMALLINT", "INT", "SMALLINT", "SMALLINT"))
	if s.editions < s.narrowEditions {
		columns = "tally::SMALLINT AS tally, grade::TINYINT AS grade, amount::DECIMAL(5, 2) AS amount"
	}
	omitted, extra := "", ""
	if e.hasExtra = s.editions > 1 && s.IntN(2) == 0; e.hasExtra {
		extra = fmt.Sprintf(", (id / 8)::%s AS extra", pick(s.dice, "FLOAT", "FLOAT", "DOUBLE"))
	}
	if s.editions > 3 && s.IntN(6) == 0 {
		omitted = "EXCLUDE (kind)"
	}
	share := pick(s.dice, 100, 100, 100, 60, 60, 5, 0)
	if s.editions == 1 {
		share = 100
	}
	e.rows = s.duck(`COPY (SELECT * %s REPLACE (%s)%s FROM read_parquet('%s') WHERE hash(id, %d) %% 100 < %d
		AND %d = CASE WHEN hash(id) %% 10 = 0 THEN hash(id, 1) %% %d ELSE greatest(0, id * 2 * %[8]d // %d - %[8]d) END) TO '%[10]s' (FORMAT parquet, KV_METADATA {edition: '%[5]d'})`,
		omitted, columns, extra, s.pool, s.editions, share, slot, slots, s.poolRows, e.copy)[0][0].(int64)
	s.put(slot, e)
}

// put can also bring a file back just as it was.
func (s *changingSource) put(slot int, e edition) {
	data, err := os.ReadFile(e.copy)
	must.Check(s, err)
	if s.files[slot] = e; s.bucket != nil {
		s.bucket.Put(s.key(slot), data)
		return
	}
	path := s.path(s.key(slot))
	must.Check(s, os.MkdirAll(filepath.Dir(path), 0o777))
	must.Check(s, os.WriteFile(path, data, 0o666))
	must.Check(s, os.Chtimes(path, e.modified, e.modified))
}

func (s *changingSource) remove(slot int) {
	if delete(s.files, slot); s.bucket != nil {
		s.bucket.Delete(s.key(slot))
	} else {
		must.Check(s, os.Remove(s.path(s.key(slot))))
	}
}

// anyOf picks a key, or gives false if there is none.
func anyOf[T any](d dice, of map[int]T) (int, bool) {
	if len(of) == 0 {
		return 0, false
	}
	return pick(d, slices.Sorted(maps.Keys(of))...), true
}

// freeSlot is the first that has no file, so that most additions follow in time.
func (s *changingSource) freeSlot() int {
	for slot := range slots {
		if _, taken := s.files[slot]; !taken {
			return slot
		}
	}
	return s.IntN(slots)
}
