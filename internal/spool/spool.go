// Package spool keeps a result's rows for later: in memory while they are few, and then in a file.
package spool

import (
	"os"
	"sort"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
)

// Room is the space that some spools share. Neither is safe for concurrent use.
type Room struct {
	Dir                    string
	MemoryBytes, DiskBytes int64

	inMemory, onDisk int64
}

// Spool is a sequence of rows of one width.
type Spool struct {
	room   *Room
	width  int
	blocks []block
	file   *os.File
	// inMemory and onDisk are its part of the room.
	inMemory, onDisk int64
	scratch          []byte

	// decoded holds the block that was read last, whose first row is decodedFrom.
	decoded     pgvalue.Batch
	decodedFrom int64
}

// block is the rows from first up to end. They are in data, or else in the file.
type block struct {
	first, end   int64
	data         []byte
	offset, size int64
}

// New returns an empty spool. The caller closes it.
func (r *Room) New(width int) *Spool { return &Spool{room: r, width: width} }

// Len counts the rows.
func (s *Spool) Len() int64 {
	if len(s.blocks) == 0 {
		return 0
	}
	return s.blocks[len(s.blocks)-1].end
}

// Append adds rows at the end.
func (s *Spool) Append(batch pgvalue.Batch) error {
	data := s.scratch[:0]
	for row := batch.Start; row < batch.End; row++ {
		for i := range batch.Columns {
			data = appendCell(data, &batch.Columns[i], row)
		}
	}
	s.scratch = data
	b := block{first: s.Len(), end: s.Len() + int64(batch.Len()), offset: s.onDisk, size: int64(len(data))}
	if room := s.room; room.inMemory+b.size <= room.MemoryBytes {
		b.data = append([]byte{}, data...)
		s.inMemory, room.inMemory = s.inMemory+b.size, room.inMemory+b.size
	} else if err := s.write(data); err != nil {
		return err
	}
	s.blocks = append(s.blocks, b)
	return nil
}

func (s *Spool) write(data []byte) (err error) {
	size := int64(len(data))
	if s.room.onDisk+size > s.room.DiskBytes {
		return errs.New(errs.LimitExceeded, "a result has too many rows to keep for later").
			WithDetail("A connection keeps at most %s for its cursors and suspended portals.", humanize.IBytes(uint64(s.room.DiskBytes))).
			WithHint("Fetch all of the rows before any other statement, or run the others on a second connection.")
	}
	if s.file == nil {
		if s.file, err = createNameless(s.room.Dir); err != nil {
			return err
		}
	}
	if _, err := s.file.WriteAt(data, s.onDisk); err != nil {
		return err
	}
	s.onDisk, s.room.onDisk = s.onDisk+size, s.room.onDisk+size
	return nil
}

// createNameless makes a file that nothing else can open, and that goes with the process however that ends.
func createNameless(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "spool")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// From returns at least one row, beginning with the one at an index below Len.
func (s *Spool) From(row int64) (pgvalue.Batch, error) {
	if row < s.decodedFrom || row >= s.decodedFrom+int64(s.decoded.End) {
		if err := s.load(s.blocks[sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].end > row })]); err != nil {
			return pgvalue.Batch{}, err
		}
	}
	batch := s.decoded
	batch.Start = int(row - s.decodedFrom)
	return batch, nil
}

func (s *Spool) load(b block) error {
	if b.data == nil {
		b.data = make([]byte, b.size)
		if _, err := s.file.ReadAt(b.data, b.offset); err != nil {
			return err
		}
	}
	d := decoder{data: b.data}
	rows := make([][]any, b.end-b.first)
	for i := range rows {
		rows[i] = d.values(s.width)
	}
	s.decoded, s.decodedFrom = pgvalue.BatchOf(rows, s.width), b.first
	return nil
}

// Close gives back the room.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // What it holds is not wanted.
	}
	s.room.inMemory -= s.inMemory
	s.room.onDisk -= s.onDisk
	*s = Spool{room: s.room}
}
