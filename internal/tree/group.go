package tree

import (
	"context"
	"encoding/json"

	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// Group is consecutive nodes of one file. Its methods return one shared entry for each node.
type Group struct {
	// First numbers the group's first node in the file.
	First, Len int

	file  *file
	index int
	drift *drift
}

// Groups opens a file of nodes or of Bloom filters.
func (c *Cache) Groups(ctx context.Context, ref store.Ref) ([]*Group, error) {
	groups, err := cached(ctx, c, cacheKey{ref.Key, -1, -1}, func() (groups []*Group, bytes int, err error) {
		file, err := c.open(ctx, ref)
		if err != nil {
			return nil, 0, err
		}
		first := 0
		for i, n := range file.Rows {
			groups = append(groups, &Group{First: first, Len: n, file: file, index: i})
			first += n
		}
		return groups, file.Size() + 64*len(groups), nil
	})
	return c.drift.adapt(groups), err
}

// decoded loads one column. Its decoder returns the memory that an entry takes.
func decoded[T any](ctx context.Context, g *Group, column int, decode func(blob []byte, into *T) (int, error)) ([]T, error) {
	return cached(ctx, g.file.cache, cacheKey{g.file.ref.Key, g.index, column}, func() (entries []T, total int, err error) {
		blobs, err := g.file.column(ctx, g.index, column)
		if err != nil {
			return nil, 0, err
		}
		entries = make([]T, len(blobs))
		for i, blob := range blobs {
			bytes, err := decode(blob, &entries[i])
			if err != nil {
				return nil, 0, g.file.damaged(err)
			}
			total += bytes
		}
		return entries, total, nil
	})
}

// Partitions reads an index.
func (g *Group) Partitions(ctx context.Context) ([]Partition, error) {
	return decoded(ctx, g, len(g.file.Names)-1, func(blob []byte, p *Partition) (int, error) {
		return len(blob), json.Unmarshal(blob, p)
	})
}

func (g *Group) columnOf(field int, part summary.Part) int {
	return columnOf(len(g.file.Names)/len(partNames), field, part)
}

// statsColumn is one field's statistics, and whether each node lists all its values.
type statsColumn struct {
	stats    []summary.Stats
	complete []bool
}

func (g *Group) statsColumn(ctx context.Context, field int, t types.Type) (*statsColumn, error) {
	if field = g.inNodes(field); field == absent {
		return g.absentStats(ctx)
	}
	column := g.columnOf(field, summary.PartStats)
	return cached(ctx, g.file.cache, cacheKey{g.file.ref.Key, g.index, column}, func() (c *statsColumn, total int, err error) {
		blobs, err := g.file.column(ctx, g.index, column)
		if err != nil {
			return nil, 0, err
		}
		c = &statsColumn{make([]summary.Stats, len(blobs)), make([]bool, len(blobs))}
		for i, blob := range blobs {
			var s summary.Summary
			if err := s.Read(blob[min(1, len(blob)):], t, summary.PartStats); err != nil {
				return nil, 0, g.file.damaged(err)
			}
			c.stats[i], c.complete[i], total = s.Stats, blob[0] == allValues, total+120+len(s.Min.S)+len(s.Max.S)
		}
		return c, total, nil
	})
}

// Stats reads one field's exact statistics.
func (g *Group) Stats(ctx context.Context, field int, t types.Type) ([]summary.Stats, error) {
	c, err := g.statsColumn(ctx, field, t)
	if err != nil {
		return nil, err
	}
	return c.stats, nil
}

// AllValues returns all of a field's values in one node, or nil if they are too many to be listed. Only a list takes a load.
func (g *Group) AllValues(ctx context.Context, field int, t types.Type, node int) (*summary.Counted, error) {
	if c, err := g.statsColumn(ctx, field, t); err != nil || !c.complete[node] {
		return nil, err
	}
	values, err := g.values(ctx, field, t)
	if err != nil {
		return nil, err
	}
	return &values[node].Counted, nil
}

// Total merges one field's statistics over the whole group.
func (g *Group) Total(ctx context.Context, field int, t types.Type) (*summary.Stats, error) {
	return cached(ctx, g.file.cache, cacheKey{g.file.ref.Key, g.index, -2 - g.inNodes(field)}, func() (*summary.Stats, int, error) {
		stats, err := g.Stats(ctx, field, t)
		total := new(summary.Stats)
		for i := range stats {
			total.Add(t, &stats[i])
		}
		return total, 120 + len(total.Min.S) + len(total.Max.S), err
	})
}

// values reads one field's value sets, or its frequent values.
func (g *Group) values(ctx context.Context, field int, t types.Type) ([]summary.Frequencies, error) {
	if field = g.inNodes(field); field == absent {
		return absentEntries[summary.Frequencies](ctx, g, 104)
	}
	return decoded(ctx, g, g.columnOf(field, summary.PartValues), func(blob []byte, values *summary.Frequencies) (int, error) {
		var s summary.Summary
		err := s.Read(blob, t, summary.PartValues)
		*values = s.Values
		return s.Size(), err
	})
}

// Blooms reads one field's filters, from a file of them.
func (g *Group) Blooms(ctx context.Context, field int) ([]summary.Bloom, error) {
	if field = g.drift.stored(field, len(g.file.Names)); field == absent {
		return absentEntries[summary.Bloom](ctx, g, 24)
	}
	return decoded(ctx, g, field, func(blob []byte, b *summary.Bloom) (int, error) {
		*b = blob
		return 24 + len(blob), nil
	})
}

// Summaries assembles some parts of one field's summaries, for the nodes at some indexes of the group.
func (g *Group) Summaries(ctx context.Context, field int, t types.Type, wanted summary.Part, nodes []int) ([]*summary.Summary, error) {
	stats, err := g.Stats(ctx, field, t)
	if err != nil {
		return nil, err
	}
	out := make([]*summary.Summary, len(nodes))
	for i, node := range nodes {
		out[i] = &summary.Summary{Stats: stats[node]}
	}
	if wanted&summary.PartValues == 0 {
		return out, nil
	}
	values, err := g.values(ctx, field, t)
	if err != nil {
		return nil, err
	}
	sketched := false
	for i, node := range nodes {
		out[i].Values = values[node]
		sketched = sketched || !values[node].Complete()
	}
	for _, part := range []summary.Part{summary.PartDistinct, summary.PartQuantiles, summary.PartHistogram} {
		if wanted&part == 0 || !sketched {
			continue
		}
		loaded, err := decoded(ctx, g, g.columnOf(g.inNodes(field), part), func(blob []byte, s *summary.Summary) (int, error) {
			err := s.Read(blob, t, part)
			return s.Size(), err
		})
		if err != nil {
			return nil, err
		}
		for i, node := range nodes {
			switch part {
			case summary.PartDistinct:
				out[i].Distinct = loaded[node].Distinct
			case summary.PartQuantiles:
				out[i].Quantiles = loaded[node].Quantiles
			default:
				out[i].Histogram = loaded[node].Histogram
			}
		}
	}
	return out, nil
}

// Nodes reads the whole group.
func (g *Group) Nodes(ctx context.Context, fields []types.Column) ([]Node, error) {
	nodes, all := make([]Node, g.Len), make([]int, g.Len)
	for i := range all {
		all[i] = i
	}
	for field, f := range fields {
		summaries, err := g.Summaries(ctx, field, f.Type, summary.AllParts, all)
		if err != nil {
			return nil, err
		}
		for i, s := range summaries {
			nodes[i].Fields = append(nodes[i].Fields, s)
		}
	}
	return nodes, nil
}
