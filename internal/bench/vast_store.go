package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
)

// A partition is an hour of some steps, in each of which all rows are the same.
const (
	stepRows, cellSteps, partitionSteps = 1024, 2, 8
	partitionCells                      = partitionSteps / cellSteps
	stepMicros                          = 3600_000_000 / partitionSteps
)

var eventColumns = []types.Column{
	{Name: "at", Type: types.Of(types.Timestamp)}, {Name: "id", Type: types.Of(types.BigInt)}, {Name: "amount", Type: types.Of(types.BigInt)},
}

// eventAt is the row of a step, and eventsSQL the rows of a range of row numbers.
func eventAt(step int64) []int64 { return []int64{step * stepMicros, step, 1 + step%partitionSteps} }

func eventsSQL(from, to int64) string {
	return fmt.Sprintf(`SELECT make_timestamp(step * %d) AS "at", step AS id, 1 + step %% %d AS amount FROM (SELECT i // %d AS step FROM range(%d, %d) t(i))`,
		stepMicros, partitionSteps, stepRows, from, to)
}

// vastStore writes a dataset whose index is whole, but of which only two partitions have files.
type vastStore struct {
	*bench
	files store.Store
	m     *manifest.Manifest
}

// generateStore returns the time at which the two partitions start.
func (b *bench) generateStore(ctx context.Context, dir string) (from time.Time, err error) {
	v := &vastStore{bench: b, m: &manifest.Manifest{
		Format: manifest.Format, ID: rand.Text(), Commit: rand.Text(), Version: 1, UpdatedAt: time.Now().UTC(),
		Name: manifest.Name{Schema: "public", Name: "events"}, Columns: eventColumns,
		Source:    manifest.Source{Location: filepath.Join(dir, "nowhere"), Format: source.Parquet},
		Structure: &manifest.Structure{Partitionings: []manifest.Partitioning{{Name: "at", Text: "at", Fields: []int{0}}}},
	}}
	if v.files, err = store.OpenLocal(dir); err != nil {
		return from, err
	}
	first := (b.Partitions - 1) / 2
	layout := manifest.Layout{Name: "at", Partitions: b.Partitions, Cells: int64(b.Partitions) * partitionCells}
	mergers := make([]summary.Merger, len(eventColumns))
	for i, c := range eventColumns {
		mergers[i] = summary.Merger{Type: c.Type, Wanted: summary.AllParts, Limits: summary.DatasetLimits}
	}
	layout.Index, err = v.writeNodes(ctx, v.key("index", 0), b.Partitions, func(p int) (node tree.Node, err error) {
		node = summarizeSteps(p*partitionSteps, partitionSteps)
		for i := range mergers {
			mergers[i].Add(node.Fields[i])
		}
		node.Partition, err = v.partition(ctx, p, p == first || p == first+1)
		return node, err
	})
	if err != nil {
		return from, err
	}
	root, err := v.writeNodes(ctx, v.key("root", 0), 1, func(int) (node tree.Node, _ error) {
		for i := range mergers {
			node.Fields = append(node.Fields, mergers[i].Result())
		}
		return node, nil
	})
	if err != nil {
		return from, err
	}
	file := manifest.SourceFile{Path: v.m.Source.Location, RowGroups: []int64{int64(b.Partitions) * partitionSteps * stepRows}}
	v.m.Segments = []manifest.Segment{{Files: []manifest.SourceFile{file}, Bins: []manifest.Bins{{}}, Layouts: []manifest.Layout{layout}, Summary: root}}
	return time.Unix(0, 0).UTC().Add(time.Duration(first) * time.Hour), catalog.Commit(ctx, v.files, v.m)
}

func (v *vastStore) key(kind string, number int) string {
	return fmt.Sprintf("%s/%s-%06d.parquet", job.Folder(v.m), kind, number)
}

// partition names a partition's files, and writes them if they are to exist.
func (v *vastStore) partition(ctx context.Context, number int, exists bool) (p *tree.Partition, err error) {
	p = &tree.Partition{
		Data: store.Ref{Key: v.key("rows", number)}, Summaries: store.Ref{Key: v.key("cells", number)},
		Rows: partitionSteps * stepRows, Cells: partitionCells,
	}
	if !exists {
		return p, nil
	}
	p.Summaries, err = v.writeNodes(ctx, p.Summaries.Key, p.Cells, func(cell int) (tree.Node, error) {
		return summarizeSteps(number*partitionSteps+cell*cellSteps, cellSteps), nil
	})
	if err != nil {
		return nil, err
	}
	path := v.files.Locate(p.Data.Key)
	if err := v.withDuckDB(func(conn *duck.Conn) error {
		_, err := conn.Exec(ctx, fmt.Sprintf("COPY (%s) TO %s (ROW_GROUP_SIZE %d)",
			eventsSQL(int64(number)*p.Rows, int64(number+1)*p.Rows), types.QuoteText(path), cellSteps*stepRows))
		return err
	}); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	p.Data.Size, p.Data.Checksum = int64(len(data)), store.Checksum(data)
	return p, err
}

func (v *vastStore) writeNodes(ctx context.Context, key string, count int, nodeAt func(int) (tree.Node, error)) (store.Ref, error) {
	out, err := v.files.Create(ctx, key)
	if err != nil {
		return store.Ref{}, err
	}
	defer out.Abort()
	file := tree.NewWriter(out, parquet.NewEncoder(), eventColumns)
	for i := range count {
		node, err := nodeAt(i)
		if err == nil {
			err = file.Add(node)
		}
		if err != nil {
			return store.Ref{}, err
		}
	}
	return file.Commit()
}

// summarizeSteps takes steps of one partition, in which every column rises.
func summarizeSteps(first, count int) (node tree.Node) {
	for i, c := range eventColumns {
		var tally rows.Tally
		for step := first; step < first+count; step++ {
			tally.Values.Numbers = append(tally.Values.Numbers, ordinal.FromInt(eventAt(int64(step))[i]))
			tally.Counts = append(tally.Counts, stepRows)
		}
		s := summary.Of(c.Type, &tally, 0, summary.PartitionLimits)
		s.Bytes = s.Rows
		node.Fields = append(node.Fields, s)
	}
	return node
}
