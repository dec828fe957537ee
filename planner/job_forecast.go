package planner

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/fetch"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
)

// Forecast is what a STRUCTURE is expected to make and to cost. It takes the bins to come out even.
type Forecast struct {
	fleet Fleet
	sizes Sizes
	// Partitions, Cells and LayoutBytes are those of each layout.
	layouts                        []manifest.Layout
	Partitions, Cells, LayoutBytes float64
	// summaryBytes counts the summaries and Bloom filters of all layouts, and SliceBytes is the most that slices may add.
	summaryBytes, SliceBytes float64
	// macros counts each partitioning's macro-partitions, and is 0 with no scatter.
	macros  int
	shuffle shuffle
	Phases  []PhaseCost

	// sliced is 1 if each partition and each gather has a file of slices, and files counts those of all partitions.
	sliced, files float64
}

// PhaseCost is what all of a phase's tasks move, and the most that one of them holds.
type PhaseCost struct {
	Name  string
	Tasks int
	// Reads and Writes count the requests that S3 would get.
	BytesRead, BytesWritten, Reads, Writes float64
	memory, Disk                           float64
}

const (
	// An executor takes this much with nothing to do.
	idleBytes = 64 << 20
	// A partition's node has finer summaries than a cell's.
	partitionNodeCells = 2
)

// ForecastStructure plans a draft that has rows, or refuses it as the job would.
func ForecastStructure(m *manifest.Manifest, row RowSize, fleet Fleet) (*Forecast, error) {
	sizes, err := ChooseSizes(m, row, fleet.Limits)
	if err != nil {
		return nil, err
	}
	rows := float64(m.Rows())
	f := &Forecast{fleet: fleet, sizes: sizes, layouts: m.Structure.Layouts(), Partitions: max(1, math.Round(rows/sizes.PartitionRows))}
	layouts := float64(len(f.layouts))
	f.Cells = f.Partitions * max(1, math.Round(rows/f.Partitions/sizes.CellRows))
	f.LayoutBytes = rows*row.Encoded + f.Cells*chunkOverhead*float64(len(m.Columns))
	f.summaryBytes = layouts*(f.Cells+partitionNodeCells*f.Partitions)*row.Node + rows*row.Bloom
	f.SliceBytes = max(sliceShare*layouts*f.LayoutBytes, leastSliceBytes)
	if m.Structure.TimeField != nil || len(m.Structure.Entries) > 0 {
		f.sliced = 1
	}
	// A partition has a file of rows and one of its cells' summaries. Only one layout has Bloom filters.
	if f.files = layouts * f.Partitions * (2 + f.sliced); row.Bloom > 0 {
		f.files += f.Partitions
	}

	f.addSample(m)
	gather := PhaseCost{Tasks: 1, memory: rows * row.InMemory}
	if NeedsScatter(m, sizes, fleet) {
		if gather, err = f.addScatter(m); err != nil {
			return nil, err
		}
	} else {
		f.addReading(&gather, m, cutParts(m, WholeSource(m), readRows(WholeSource(m), fleet.Limits)), 1)
	}
	// A gather hands the merge a file for each layout that it writes to.
	handed := float64(gather.Tasks) * (f.sliced + layouts/float64(min(gather.Tasks, len(m.Structure.Partitionings))))
	f.addGather(gather, handed)
	f.addMerge(m, handed)
	return f, nil
}

// StoredBytes is the most that the version will take.
func (f *Forecast) StoredBytes() float64 {
	return float64(len(f.layouts))*f.LayoutBytes + f.summaryBytes + f.SliceBytes
}

// add counts what every task does besides its work: it looks for an earlier result and a decision, and offers a result.
func (f *Forecast) add(c PhaseCost) {
	steps := float64(c.Tasks + 1)
	c.Reads += 3*steps + min(steps, float64(f.fleet.Executors+1))
	c.Writes += steps + 1
	c.memory += idleBytes
	f.Phases = append(f.Phases, c)
}

func (f *Forecast) decoders(parts int) float64 {
	return decoderBytes * float64(min(f.fleet.Decoders(), parts))
}

// addReading counts what fetches a share of the columns of some parts.
func (f *Forecast) addReading(c *PhaseCost, m *manifest.Manifest, parts iter.Seq[Part], share float64) {
	rowBytes, opened := float64(m.SourceBytes())/float64(m.Rows()), -1
	var total float64
	for part := range parts {
		groups := float64(cmp.Or(len(part.Groups), len(m.Segments[0].Files[part.File].RowGroups)))
		bytes, ranges := rowBytes*float64(part.Rows), 1.0
		// The columns lie apart in each row group, unless there is so little between them that it is fetched too.
		if (1-share)*bytes/groups > fetch.RemoteGap {
			bytes, ranges = share*bytes, groups
		}
		total, c.Reads = total+bytes, c.Reads+ranges*math.Ceil(bytes/ranges/fetch.RequestBytes)
		if part.File != opened {
			opened, c.Reads = part.File, c.Reads+1
		}
	}
	if c.BytesRead += total; files.IsRemote(m.Segments[0].Files[0].Path) {
		c.Disk = max(c.Disk, min(total/float64(max(1, c.Tasks)), float64(f.fleet.FetchedBytes())))
	}
}

func (f *Forecast) addSample(m *manifest.Manifest) {
	const copies = 4
	c, parts := PhaseCost{Name: "sample"}, SampleParts(m, f.sizes, f.fleet.Limits)
	f.addReading(&c, m, slices.Values(SpreadParts(m, MeasuredPlaces)), 1)
	// A task that holds all of the rows samples them itself.
	if NeedsScatter(m, f.sizes, f.fleet) {
		f.addReading(&c, m, slices.Values(parts), f.sizes.Row.KeysEncoded/f.sizes.Row.Encoded)
	}
	for _, part := range parts {
		c.memory += copies * part.Take * f.sizes.Row.Keys
	}
	c.memory = min(c.memory, float64(f.fleet.HoldBytes())) + f.decoders(len(parts))
	// The step that measures the rows comes before those that share the sampling, each of which stores its keys.
	if shared := SampleTasks(m, f.sizes, f.fleet, len(parts)); shared > 0 {
		c.Tasks, c.Reads, c.Writes = shared+1, c.Reads+float64(shared), c.Writes+float64(shared+1)
	}
	f.add(c)
}

// addScatter returns what the gathers will read and hold.
func (f *Forecast) addScatter(m *manifest.Manifest) (gather PhaseCost, err error) {
	routes, row, hold := len(m.Structure.Partitionings), f.sizes.Row, float64(f.fleet.HoldBytes())
	binBytes := float64(m.Rows()) * row.InMemory / f.Partitions
	macros := Macros(slices.Repeat([]float64{binBytes}, int(f.Partitions)), f.fleet, routes)
	f.macros = int(macros[len(macros)-1]) + 1
	if f.shuffle, err = planShuffle(m, f.sizes, f.fleet, routes*f.macros); err != nil {
		return gather, err
	}
	spans := ScatterTasks(m, row.InMemory, f.fleet)
	c := PhaseCost{Name: "scatter", Tasks: len(spans), BytesWritten: f.shuffle.bytes}
	f.addReading(&c, m, cutParts(m, WholeSource(m), readRows(spans[0], f.fleet.Limits)), 1)
	write := f.shuffle.bytes / f.shuffle.writes
	filesInWrite := math.Ceil(write / float64(ScatterFileBytes(int64(write), f.fleet.Threads)))
	c.Writes = f.shuffle.writes * filesInWrite * float64(files.UploadRequests(int64(write/filesInWrite)))
	staged := min(float64(f.fleet.Threads)*float64(StagedBytes(f.fleet.Limits, f.macros)), float64(m.Rows())*row.InMemory/float64(len(spans)))
	held := min(f.shuffle.bytes/float64(len(spans)), 2*float64(routes)*float64(ScatterRoom(f.fleet.Limits, routes)))
	c.memory = max(staged+held+f.decoders(f.fleet.Threads), f.shuffle.blocks*listedBlockBytes)
	f.add(c)

	largest := binBytes * math.Ceil(f.Partitions/float64(f.macros))
	gather = PhaseCost{Tasks: routes * f.macros, BytesRead: f.shuffle.bytes, memory: min(largest, hold)}
	if gather.Reads = f.shuffle.blocks + float64(gather.Tasks); largest > hold {
		gather.Disk = largest * row.Scattered / row.InMemory
	}
	return gather, nil
}

func (f *Forecast) addGather(c PhaseCost, handed float64) {
	layouts := float64(len(f.layouts))
	c.Name, c.BytesWritten = "gather", layouts*f.LayoutBytes+f.summaryBytes
	c.Writes = handed + f.files + layouts*f.Partitions*float64(files.UploadRequests(int64(f.LayoutBytes/f.Partitions))-1)
	// Each partition that is being written is held a second time, as columns and as their encodings.
	partition := f.sizes.PartitionRows * f.sizes.Row.InMemory
	c.memory += min(c.memory, float64(f.fleet.WritingBytes()), float64(f.fleet.Threads)*partition)
	f.add(c)
}

func (f *Forecast) addMerge(m *manifest.Manifest, handed float64) {
	const filesHeld, groupBytes, keysInListing = 16, 16 << 20, 1000
	layouts, index := float64(len(f.layouts)), partitionNodeCells*f.Partitions*f.sizes.Row.Node
	// The source is checked for changes, file by file if there are few and by a listing if not.
	sourceFiles := float64(len(m.Segments[0].Files))
	checks := math.Ceil(sourceFiles / keysInListing)
	if sourceFiles <= source.RemoteLanes {
		checks = sourceFiles
	}
	f.add(PhaseCost{
		Name: "merge", Tasks: len(f.layouts), BytesRead: layouts * index, BytesWritten: layouts * index, Reads: handed + checks,
		Writes: layouts*float64(files.UploadRequests(int64(index))) + 2, memory: min(index, filesHeld*index/max(1, float64(f.macros))+groupBytes),
	})
	const keyBytes = 200
	f.add(PhaseCost{Name: "commit", Reads: math.Ceil(f.files / keysInListing), Writes: 2, memory: f.files * keyBytes})
}
