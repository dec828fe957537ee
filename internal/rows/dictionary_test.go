package rows

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/types"
)

func TestTextsStayTheSameWhetherOrNotTheyAreCoded(t *testing.T) {
	for text, wantCoded := range map[string][2]bool{
		"'town-' || hash(i) % 200": {true, true},
		"nullif(repeat('same start', i % 4) || substr((i // 100)::TEXT, 2), '')": {true, true},
		"CASE WHEN i < 15000 THEN 'few' || i % 3 ELSE 'many' || i END":           {true, false},
		"repeat('x', CASE WHEN i = 27000 THEN 257 ELSE i % 257 END)":             {true, false},
		"repeat('x', 300)": {false, false},
	} {
		var schema []types.Type
		var lanes [2]*Batch
		var runs Runs
		var want [2][]cell
		var all []cell
		chunks := 0
		ducktest.EachChunk(t, "SELECT "+text+" FROM range(16 * 2048) t(i)", func(of []types.Type, chunk *duck.Chunk) error {
			lane := min(1, chunks%4)
			if chunks++; lanes[lane] == nil {
				lanes[lane], schema = NewBatch(of), of
			}
			for row, v := 0, &chunk.Vectors[0]; row < chunk.Len; row++ {
				if v.IsNull(row) {
					want[lane] = append(want[lane], cell{null: true})
				} else {
					want[lane] = append(want[lane], cell{value: ordinal.Value{S: string(v.Bytes(row))}})
				}
			}
			err := lanes[lane].Append(chunk)
			if chunks%4 <= 1 {
				runs, all, want[lane] = append(runs, lanes[lane].Clone().All()), append(all, want[lane]...), nil
				lanes[lane].Reset()
			}
			return err
		})
		if got := [2]bool{runs[0].Batch.Columns[0].isCoded(), runs[len(runs)-1].Batch.Columns[0].isCoded()}; got != wantCoded {
			t.Errorf("%s: the first and last batch are coded: %v", text, got)
		}
		unpacked, err := Unpack(new(Packer).Append(nil, runs), schema)
		if err != nil || !slices.Equal(cells(runs, 0), all) || !slices.Equal(cells(Runs{unpacked.All()}, 0), all) {
			t.Errorf("%s comes back changed: %v", text, err)
		}
		if got, plain := runs.Bytes(), runs.Copy(schema).All().Bytes(); got > plain || got < plain-int64(len(all)) {
			t.Errorf("%s counts as %d bytes, and spelled out as %d", text, got, plain)
		}
	}
}

func TestDictionariesOfManyColumnsShareOneBound(t *testing.T) {
	const columns, rows = 200, 8 * 2048
	// Few rows have a text, so a batch is small while its dictionary goes on growing.
	sparse := strings.Repeat(", CASE WHEN i % 16 = 0 THEN lpad(i::TEXT, 200, 'x') END", columns)
	var b *Batch
	ducktest.EachChunk(t, fmt.Sprintf("SELECT 'town-' || i %% 50%s FROM range(%d) t(i)", sparse, rows), func(schema []types.Type, chunk *duck.Chunk) error {
		if b == nil {
			b = NewBatch(schema)
		}
		b.Reset()
		err := b.Append(chunk)
		held := 0
		for _, c := range b.Columns {
			held += len(c.coder.data)
		}
		if held > dictionariesBytes || !b.Columns[0].isCoded() {
			t.Errorf("the dictionaries hold %d bytes, and the towns are coded: %v", held, b.Columns[0].isCoded())
		}
		for row, last := 0, &b.Columns[columns]; row < b.Len; row += 16 {
			if want := chunk.Vectors[columns].Bytes(row); !slices.Equal(last.value(row), want) {
				t.Errorf("%q came back as %q", want, last.value(row))
			}
		}
		return err
	})
}
