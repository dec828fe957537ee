package parquet

import (
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// shred is one leaf of a nested column, with the levels that place its values (as in Dremel).
type shred struct {
	leaf                     *node
	values                   rows.Vector
	definitions, repetitions []byte
}

// shreds are the leaves of one column, in order.
type shreds []shred

func (e *Encoder) encodeNested(root *node, values *rows.Vector, present []byte) ([]Chunk, error) {
	e.shreds = e.shreds[:0]
	e.shreds.reset(root)
	next := 0
	for _, flag := range present {
		if flag == 0 {
			e.shreds.absent(root, 0, 0)
			continue
		}
		flat := rows.Nested(values.Bytes(next))
		e.shreds.add(root, &flat, 0)
		next++
	}
	chunks := make([]Chunk, len(e.shreds))
	for i := range e.shreds {
		s := &e.shreds[i]
		e.tally.Count(&s.values)
		var err error
		if chunks[i], err = e.encodeLeaf(s.leaf, &s.values, &e.tally, s.definitions, s.repetitions); err != nil {
			return nil, err
		}
	}
	return chunks, nil
}

func (all *shreds) reset(n *node) {
	for _, child := range n.children {
		all.reset(child)
	}
	if len(n.children) > 0 {
		return
	}
	if len(*all) == cap(*all) {
		*all = append(*all, shred{})
	} else {
		*all = (*all)[:len(*all)+1]
	}
	s := &(*all)[len(*all)-1]
	s.leaf, s.definitions, s.repetitions = n, s.definitions[:0], s.repetitions[:0]
	s.values.Reset(n.typ)
}

// absent records, in every leaf below n, that the path ends at a definition level.
func (all shreds) absent(n *node, definition, repetition byte) {
	for _, child := range n.children {
		all.absent(child, definition, repetition)
	}
	if len(n.children) == 0 {
		all.mark(n, definition, repetition)
	}
}

func (all shreds) mark(leaf *node, definition, repetition byte) *shred {
	s := &all[leaf.index-all[0].leaf.index]
	s.definitions, s.repetitions = append(s.definitions, definition), append(s.repetitions, repetition)
	return s
}

func (all shreds) add(n *node, flat *rows.Nested, repetition byte) {
	switch {
	case !flat.Present():
		all.absent(n, n.defined-1, repetition)
	case len(n.children) == 0:
		flat.MoveLeaf(&all.mark(n, n.defined, repetition).values)
	case n.typ.ID == types.Struct:
		for _, child := range n.children {
			all.add(child, flat, repetition)
		}
	default:
		count := flat.Count()
		if count == 0 {
			all.absent(n, n.defined, repetition)
		}
		for range count {
			for _, child := range n.children {
				all.add(child, flat, repetition)
			}
			repetition = n.depth + 1
		}
	}
}
