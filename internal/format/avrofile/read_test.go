package avrofile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// numbered is a file whose rows have their number and a payload.
func numbered(payloadBytes int, blockRows ...int) []byte {
	payload, id := text(strings.Repeat("x", payloadBytes)), 0
	var blocks []string
	for _, rows := range blockRows {
		var data strings.Builder
		for range rows {
			data.WriteString(long(int64(id)) + payload)
			id++
		}
		blocks = append(blocks, blockOf(int64(rows), data.String()))
	}
	return fileOf(`{"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"}, {"name": "payload", "type": "string"}]}`, "null", blocks...)
}

var idColumn = []types.Column{{Name: "id"}}

func TestRowGroupsAreRunsOfBlocks(t *testing.T) {
	for _, c := range []struct {
		data []byte
		want []int64
	}{
		{numbered(0), nil},
		{numbered(0, 0, 0), nil},
		{numbered(0, 0, 2, 0, 3, 0), []int64{5}},
		{numbered(0, 100_000, 100_000, 0, 7), []int64{100_000, 100_007}},
		{numbered(10_000, slices.Repeat([]int{6}, 300)...), []int64{798, 798, 204}},
	} {
		d := mustDescribe(t, c.data)
		if !slices.Equal(d.file.RowGroups, c.want) {
			t.Fatalf("the row groups are %v, want %v", d.file.RowGroups, c.want)
		}
		var all []row
		for group := range c.want {
			all = append(all, d.mustRead(t, format.Selection{Columns: idColumn, Groups: []int{group}})...)
		}
		if d.calls != len(c.want) || d.bytes > d.file.Size {
			t.Errorf("%d groups took %d calls, and %d bytes of %d", len(c.want), d.calls, d.bytes, d.file.Size)
		}
		for i, r := range all {
			if r.values[0] != fmt.Sprint(i) {
				t.Fatalf("row %d is %v", i, r)
			}
		}
		if !reflect.DeepEqual(d.mustRead(t, format.Selection{Columns: idColumn}), all) {
			t.Error("the whole file differs from its groups")
		}
	}
}

func TestDescribeReadsThroughSmallBlocksAndLeapsLargeOnes(t *testing.T) {
	small, err := describe(t, "s3://lake/small.avro", numbered(10_000, slices.Repeat([]int{6}, 300)...))
	must.Check(t, err)
	if small.calls > 2 {
		t.Errorf("300 small blocks took %d requests", small.calls)
	}
	large, err := describe(t, "s3://lake/large.avro", numbered(10_000, 300, 300, 300, 300))
	must.Check(t, err)
	if large.calls > 5 || large.bytes > 2*firstReadBytes {
		t.Errorf("4 large blocks took %d requests and %d bytes", large.calls, large.bytes)
	}
}

func TestPicksReadOnlyTheirBlocks(t *testing.T) {
	blockRows := slices.Repeat([]int{6}, 200)
	blockRows[100] = 300
	d := mustDescribe(t, numbered(1000, blockRows...))
	all := d.mustRead(t, format.Selection{Columns: idColumn})
	for _, c := range []struct {
		ids           []int
		calls, ranges int
		bytes         int64
	}{
		{[]int{0, 5, 6, 300, 1493}, 1, 4, 45_000},
		{[]int{0, 700}, 2, 3, 320_000},
	} {
		var want []row
		for _, id := range c.ids {
			want = append(want, all[id])
		}
		*d.input = input{data: d.data}
		if got := d.mustRead(t, format.Selection{Columns: idColumn, Picks: picksOf(want)}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		if d.calls != c.calls || d.ranges != c.ranges || d.bytes > c.bytes {
			t.Errorf("rows %v took %d calls, %d ranges and %d bytes", c.ids, d.calls, d.ranges, d.bytes)
		}
	}
	first := all[0].block
	for _, pick := range []format.Pick{{Block: first, Rows: []int64{6}}, {Block: first + 1, Rows: []int64{0}}, {Block: 0, Rows: []int64{0}}, {Block: d.file.Size, Rows: []int64{0}}} {
		_, err := d.read(t, format.Selection{Columns: idColumn, Picks: []format.Pick{pick}})
		checkError(t, err, errs.DataCorrupted, "")
	}
}

func TestBatchesAreNeitherTinyNorVast(t *testing.T) {
	for _, c := range []struct {
		data    []byte
		batches int
	}{
		{numbered(10, slices.Repeat([]int{1}, 5000)...), 1},
		{numbered(10_000, slices.Repeat([]int{6}, 50)...), 3},
		{numbered(1<<20, 40), 2},
	} {
		d, batches := mustDescribe(t, c.data), 0
		wanted := format.Selection{Columns: d.columns}
		// A read that is left early must not spoil the next.
		for range (Decoder{}).Read(t.Context(), d.input, d.file, wanted) {
			break
		}
		var rows int64
		for batch, err := range (Decoder{}).Read(t.Context(), d.input, d.file, wanted) {
			must.Check(t, err)
			batches, rows = batches+1, rows+batch.Record.NumRows()
		}
		if batches != c.batches || rows != d.file.RowGroups[0] {
			t.Errorf("got %d rows in %d batches, want %v in %d", rows, batches, d.file.RowGroups, c.batches)
		}
	}
}
