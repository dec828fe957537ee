package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
)

// bloomLayout is the one layout whose cells have Bloom filters.
const bloomLayout = 0

// encodedField is one field of one partition. Its slices have an entry for each cell.
type encodedField struct {
	chunks    [][]parquet.Chunk
	summaries []*summary.Summary
	blooms    []summary.Bloom
	whole     *summary.Summary
	fileBytes int64
}

// writePartition writes rows as one partition of a layout, or as several if they come out too large.
func (g *gatherer) writePartition(ctx context.Context, crew crew, runs rows.Runs, layout int) (nodes []tree.Node, err error) {
	first, second := &g.keys[g.layouts[layout].First], &g.keys[g.layouts[layout].Second]
	cells := g.cutCells(crew.own[0], runs, second)
	if len(second.axes) > 0 && len(first.axes) == 0 {
		crew.own[0].orderCells(runs, cells, first)
	}
	if err := measureCells(ctx, crew.own, g.fields, runs, cells); err != nil {
		return nil, err
	}
	fields := make([]encodedField, len(g.fields))
	own, forRoot, passes := g.startSlices(crew.own[0], runs, layout)
	err = crew.eachField(ctx, len(fields), func(w *worker, field int) (err error) {
		w.column.Load(runs, field)
		for _, pass := range passes {
			pass.Fill(&w.grouper, field, g.fields[field].Type, &w.column)
		}
		fields[field], err = g.encodeField(w, cells, layout, field)
		return err
	})
	if err != nil {
		return nil, err
	}
	var size int64
	for _, f := range fields {
		size += f.fileBytes
	}
	if target := g.Sizes.PartitionBytes; size > target*19/10 && runs.Len() > 1 {
		for _, part := range g.split(crew.own[0], runs, g.layouts[layout].First, int((size+target/2)/target)) {
			more, err := g.writePartition(ctx, crew, part, layout)
			if err != nil {
				return nil, err
			}
			nodes = append(nodes, more...)
		}
		return nodes, nil
	}
	if err := g.root.add(forRoot); err != nil {
		return nil, err
	}
	node, err := g.storePartition(crew.own[0], cells, fields, own, layout)
	return []tree.Node{node}, err
}

// hasBlooms is false for a field that some layout is ordered by, whose bounds do better.
func hasBlooms(draft *manifest.Manifest, field int, t types.Type) bool {
	return ordinal.Ordered(t) &&
		!slices.ContainsFunc(draft.Structure.Partitionings, func(p manifest.Partitioning) bool { return slices.Equal(p.Fields, []int{field}) })
}

// encodeField encodes and summarizes each cell of the worker's column while its values are in the processor's cache.
func (g *gatherer) encodeField(w *worker, cells [][]int32, layout, field int) (encodedField, error) {
	t := g.fields[field].Type
	withBloom := layout == bloomLayout && hasBlooms(g.Draft, field, t)
	f := encodedField{blooms: make([]summary.Bloom, len(cells))}
	for c, cell := range cells {
		w.takeCell(cell)
		s, err := w.summarize(t, field, c, int64(len(cell)-w.values.Len))
		if err != nil {
			return f, err
		}
		f.summaries = append(f.summaries, s)
		if withBloom && !s.Values.Complete() {
			f.blooms[c] = summary.BloomOf(t, &w.tally)
		}
		if field >= len(g.Draft.Columns) {
			continue
		}
		chunks, err := w.encoder.Encode(g.schemas[layout], field, &w.values, &w.tally, w.present)
		if err != nil {
			return f, err
		}
		f.chunks = append(f.chunks, chunks)
		for _, chunk := range chunks {
			s.Bytes += chunk.Size()
			f.fileBytes += chunk.Size() + chunk.FooterSize()
		}
	}
	f.whole = summary.Merge(t, f.summaries, summary.AllParts, summary.PartitionLimits)
	return f, nil
}

func (g *gatherer) storePartition(w *worker, cells [][]int32, fields []encodedField, sliced []*slicing.Set, layout int) (node tree.Node, err error) {
	name := fmt.Sprintf("%s-%05d", g.name, g.files.Add(1))
	node.Partition = &tree.Partition{Rows: fields[0].whole.Rows, Cells: len(cells)}
	var blooms [][]summary.Bloom
	anyBloom := false
	for _, f := range fields {
		node.Fields, blooms = append(node.Fields, f.whole), append(blooms, f.blooms)
		anyBloom = anyBloom || slices.ContainsFunc(f.blooms, func(b summary.Bloom) bool { return len(b) > 0 })
	}

	node.Partition.Data, err = g.commits.create(layoutFolder(g.Draft, layout)+"/"+name+".parquet", func(out store.Writer) (store.Ref, error) {
		file := parquet.NewWriter(out, g.schemas[layout])
		for c, cell := range cells {
			var chunks []parquet.Chunk
			for _, f := range fields[:len(g.Draft.Columns)] {
				chunks = append(chunks, f.chunks[c]...)
			}
			if err := file.Add(len(cell), chunks); err != nil {
				return store.Ref{}, err
			}
		}
		return file.Commit()
	})
	if err != nil {
		return node, err
	}
	name = summaryFolder(g.Draft, layout) + "/" + name
	node.Partition.Summaries, err = g.commits.create(name+".cells.parquet", func(out store.Writer) (store.Ref, error) {
		file := tree.NewWriter(out, w.encoder, g.fields)
		for c := range cells {
			var cell tree.Node
			for _, f := range fields {
				cell.Fields = append(cell.Fields, f.summaries[c])
			}
			if err := file.Add(cell); err != nil {
				return store.Ref{}, err
			}
		}
		return file.Commit()
	})
	if err == nil && len(sliced) > 0 {
		node.Partition.Slices, err = g.commits.create(name+".slices.parquet", func(out store.Writer) (store.Ref, error) {
			return tree.WriteSlices(out, w.encoder, g.fields, sliced)
		})
	}
	if err != nil || !anyBloom {
		return node, err
	}
	node.Partition.Blooms, err = g.commits.create(name+".blooms.parquet", func(out store.Writer) (store.Ref, error) {
		return tree.WriteBlooms(out, w.encoder, blooms)
	})
	return node, err
}

// layoutFolder holds a layout's partitions and nothing else, so that other tools can read it whole.
func layoutFolder(draft *manifest.Manifest, layout int) string {
	return fmt.Sprintf("%s/layout-%d", job.Folder(draft), layout)
}

func summaryFolder(draft *manifest.Manifest, layout int) string {
	return fmt.Sprintf("%s/summaries-%d", job.Folder(draft), layout)
}
