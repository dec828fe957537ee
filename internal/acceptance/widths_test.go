package acceptance

import "testing"

func TestABinTooWideForMemoryIsStillCutIntoRanges(t *testing.T) {
	t.Parallel()
	l := newLab(t, 400_000)
	source := l.write("source", 20_000, "hash(i) % 20000 AS k, repeat(md5(i::VARCHAR), CASE WHEN hash(i) % 20000 < 1000 THEN 40 ELSE 0 END) AS payload")
	l.checkLayouts(source, l.structure(source, []key{{"k"}}, "row_group_size = 200"))
}
