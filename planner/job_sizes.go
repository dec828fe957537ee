package planner

import (
	"math"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

const (
	defaultPartitionBytes = 1 << 30
	mostPartitions        = 100_000
	mostCellsInPartition  = 4096

	// A small dataset is cut into about this many cells, so that pruning works at any size.
	wantedCells = 512
	// Below this many rows, a cell costs more to store and open than skipping it saves.
	fewestCellRows = 2048
	// An added segment is soon written again, and a query reads the boundary of each, so its cells must earn their summaries.
	fewestAddedCellRows = 6144
	mostCellRows        = 122_880
	mostCellBytes       = 64 << 20
	// Pruning is best with fine bins on the first partitioning and coarse ones on the second.
	wantedCellsInPartition = 4
	mostSmallPartitions    = 256

	// decoderBytes is about what a thread takes to fetch and decode the source.
	decoderBytes = 48 << 20

	// chunkOverhead is the page header and footer entry of one column in one cell.
	chunkOverhead = 120
)

// Limits is what one executor may use.
type Limits struct {
	Threads     int
	MemoryBytes int64
	// GatherBytes, if set, lowers HoldBytes, which forces the scatter.
	GatherBytes int64
}

// HoldBytes is the memory for the rows that a task holds at once. The rest is for DuckDB's
// readers, the partitions being encoded, and garbage.
func (l Limits) HoldBytes() int64 {
	hold := max(l.MemoryBytes*45/100, 16<<20)
	if l.GatherBytes > 0 {
		return min(hold, l.GatherBytes)
	}
	return hold
}

// WritingBytes bounds the rows of the partitions that a task writes side by side.
func (l Limits) WritingBytes() int64 { return max(l.MemoryBytes/5, 8<<20) }

// Decoders is how many threads may read the source at once, beside the rows that are held.
func (l Limits) Decoders() int {
	return int(max(1, min(int64(l.Threads), l.MemoryBytes/2/decoderBytes)))
}

// FetchedBytes bounds the disk that holds what a task has fetched of a source on S3.
func (l Limits) FetchedBytes() int64 { return 256 << 20 * int64(l.Threads) }

// RowSize is the measured size of a row.
type RowSize struct {
	// Scattered is what a row takes in the scatter's files.
	InMemory, Encoded, Scattered float64
	// Keys and KeysEncoded are what the sampled fields take, and Bloom what the Bloom filters do.
	Keys, KeysEncoded, Bloom float64
	// Node is the stored size of one cell's summaries, and Slice that of one slice.
	Node, Slice float64
}

// Add takes in what was measured at a place that stands for a share of the rows.
func (r *RowSize) Add(place RowSize, share float64) {
	r.InMemory += share * place.InMemory
	r.Encoded += share * place.Encoded
	r.Scattered += share * place.Scattered
	r.Keys += share * place.Keys
	r.KeysEncoded += share * place.KeysEncoded
	r.Bloom += share * place.Bloom
	r.Node += share * place.Node
	r.Slice = max(r.Slice, place.Slice)
}

// Sizes are the targets of one job.
type Sizes struct {
	Row                     RowSize
	PartitionRows, CellRows float64
	// PartitionBytes is of the file; PartitionMemory and CellMemory are caps on the rows in memory.
	PartitionBytes, PartitionMemory, CellMemory int64
	// SizeBound is set when partitions aim at PartitionBytes, and MemoryBound when memory keeps them well under it.
	SizeBound, MemoryBound bool
}

// wholeRows counts the rows of the segment in hand and of the dataset's others.
func wholeRows(m *manifest.Manifest) float64 {
	if m.Segments[0].IsAdded() {
		return float64(m.Rows() + m.Segments[0].Making.OtherRows)
	}
	return float64(m.Rows())
}

// ChooseSizes sets the targets for a dataset that has rows, or refuses options that cannot be met.
func ChooseSizes(m *manifest.Manifest, row RowSize, limits Limits) (Sizes, error) {
	asked, rows := m.Structure, float64(m.Rows())
	s := Sizes{Row: row, PartitionBytes: asked.PartitionBytes, CellRows: float64(asked.CellRows), CellMemory: mostCellBytes}
	s.PartitionMemory = min(limits.WritingBytes(), 1<<35)
	fewest := float64(fewestCellRows)
	if m.Segments[0].IsAdded() {
		fewest = fewestAddedCellRows
	}
	if asked.CellRows == 0 {
		// A query pays for each cell at its boundary and for each row in those. Over segments of
		// unlike sizes, that is least when their cells go as the square roots of their rows.
		s.CellRows = min(max(math.Sqrt(rows*wholeRows(m))/wantedCells, fewest), mostCellRows)
	} else if cells := rows / s.CellRows; cells > max(100_000, rows/1000) {
		return s, errs.New(errs.LimitExceeded, "row_group_size %d would make %.0f cells in each layout", asked.CellRows, cells).
			WithHint("Use a row_group_size of at least %.0f, or leave it out.", math.Ceil(min(1000, rows/100_000)))
	}
	s.CellRows = max(1, min(s.CellRows, mostCellBytes/row.InMemory))
	cellOverhead := float64(chunkOverhead * len(m.Columns))
	rowBytes := row.Encoded + cellOverhead/s.CellRows
	if asked.PartitionBytes == 0 {
		s.PartitionBytes = max(defaultPartitionBytes, int64(rows*rowBytes/mostPartitions))
	} else if least := max(2*cellOverhead, rows*rowBytes/mostPartitions); float64(s.PartitionBytes) < least {
		return s, errs.New(errs.LimitExceeded, "partition_size %s is too small for this dataset", humanize.IBytes(uint64(s.PartitionBytes))).
			WithDetail("A layout has at most %d partitions, and each needs room for the metadata of every column.", mostPartitions).
			WithHint("Use a partition_size of at least %.0fkB.", math.Ceil(least/1000))
	}

	bySize := (float64(s.PartitionBytes) - cellOverhead) / rowBytes
	cells := rows / s.CellRows
	byCount := rows / min(mostSmallPartitions, max(1, cells/min(wantedCellsInPartition, max(1, math.Floor(math.Sqrt(cells))))))
	s.PartitionRows = min(bySize, byCount)
	// A size that the user gave is kept as soon as it makes a few partitions.
	if asked.PartitionBytes > 0 && rows >= 4*bySize {
		s.PartitionRows = bySize
	}
	byMemory := float64(s.PartitionMemory) / 1.5 / row.InMemory
	s.SizeBound = bySize <= min(s.PartitionRows, byMemory)
	s.MemoryBound = bySize <= s.PartitionRows && byMemory < bySize/1.5
	s.PartitionRows = max(1, min(s.PartitionRows, byMemory, mostCellsInPartition*s.CellRows, 1<<30))
	if asked.CellRows == 0 {
		s.CellRows = min(s.CellRows, max(fewest, s.PartitionRows/wantedCellsInPartition))
	}
	return s, nil
}
