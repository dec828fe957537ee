package spool

import (
	"math"
	"math/big"
	"os"
	"reflect"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

func rowAt(i int64) []any {
	return []any{
		i, nil, i%2 == 0, uint64(math.MaxUint64), float32(1.5), math.Inf(-1), "é", "", []byte{0, 1}, [16]byte{15: 9}, big.NewInt(-1 - i),
		types.Span{Months: -1, Days: 2, Micros: math.MinInt64}, types.ZonedTime{Micros: 3, Offset: -4}, []any{[]any{}, nil, []any{"x"}},
	}
}

func fill(s *Spool, rows int64) error {
	for i := s.Len(); i < rows; i += 2 {
		if err := s.Append(pgvalue.BatchOf([][]any{rowAt(i), rowAt(i + 1)}, len(rowAt(0)))); err != nil {
			return err
		}
	}
	return nil
}

func TestRowsComeBackInAnyOrderFromMemoryAndDisk(t *testing.T) {
	room := &Room{Dir: t.TempDir(), MemoryBytes: 1000, DiskBytes: 1 << 20}
	s := room.New(len(rowAt(0)))
	defer s.Close()
	if err := fill(s, 100); err != nil || room.inMemory == 0 || room.onDisk == 0 {
		t.Fatalf("%v, with %d bytes in memory and %d on disk", err, room.inMemory, room.onDisk)
	}
	for i := range s.Len() {
		row := i * 37 % s.Len()
		batch, err := s.From(row)
		if err != nil || !reflect.DeepEqual(batch.Rows()[0], rowAt(row)) {
			t.Fatalf("row %d: got %v, %v", row, batch.Rows(), err)
		}
	}
	if files, _ := os.ReadDir(room.Dir); len(files) > 0 {
		t.Errorf("%s can be opened by name", files[0].Name())
	}
}

func TestSpoolsShareTheirRoom(t *testing.T) {
	room := &Room{Dir: t.TempDir(), DiskBytes: 15_000}
	first, second := room.New(len(rowAt(0))), room.New(len(rowAt(0)))
	defer second.Close()
	if err := fill(first, 100); err != nil {
		t.Fatal(err)
	}
	if err := fill(second, 100); !errs.Has(err, errs.LimitExceeded) {
		t.Fatalf("got %v past the limit", err)
	}
	first.Close()
	if err := fill(second, 100); err != nil {
		t.Errorf("the room was not given back: %v", err)
	}
}
