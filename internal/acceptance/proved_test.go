package acceptance

import (
	"fmt"
	"testing"
)

func TestAColumnIsNotReadWhereItsConditionsAreProved(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	source := l.write("places", 60_000, `i AS id, (hash(i) % 1000)::INT AS x, CASE WHEN i % 9000 > 0 THEN (i // 6000) || md5(i::VARCHAR) || md5((-i)::VARCHAR) END AS code`)
	l.copyPlain(source)
	l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY id, x WITH (row_group_size = 2000)", source)
	bytesRead := func(condition string) int64 {
		query := "SELECT count(*), sum(id) FROM %s WHERE " + condition
		got := l.weft(query, "d")
		bytes := l.weft("SELECT bytes_read FROM weft_last_query")[0][0].(int64)
		if want := l.weft(query, "plain"); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s gave %v, want %v", condition, got, want)
		}
		return bytes
	}
	// Some cells have a NULL, and some a code out of range. The first condition leaves every cell undecided.
	const undecided = "(id < 30000 AND x >= 0 OR id > x + 30500) AND "
	proved, open := bytesRead(undecided+"code >= '05' AND code < '9a'"), bytesRead(undecided+"code >= '05' AND code < '9a' AND length(code) > 3")
	if proved > open*3/4 {
		t.Errorf("%d bytes were read with the conditions proved, and %d without", proved, open)
	}
}
