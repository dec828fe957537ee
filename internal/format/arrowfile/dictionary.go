package arrowfile

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// dictionary returns a field's values. In a file, the deltas of a dictionary hold for every batch.
func (r *reader) dictionary(ctx context.Context, f *field) (arrow.ArrayData, error) {
	if values := r.loaded[f]; values != nil {
		return values, nil
	}
	values, err := cached(ctx, r, f, func() (arrow.ArrayData, int, error) { return r.readDictionary(ctx, f) })
	r.loaded[f] = values
	return values, err
}

func (r *reader) readDictionary(ctx context.Context, f *field) (_ arrow.ArrayData, bytes int, err error) {
	var parts []arrow.Array
	err = r.eachMessage(ctx, r.dictionaries, func(_ int, m *message) error {
		switch {
		case !m.isDictionary:
			return damage("there is no dictionary at offset %d", m.offset)
		case m.dictionaryID != f.dictionaryID:
			return nil
		case !m.isDelta && len(parts) > 0:
			return damage("the dictionary of field %q is replaced, as only a stream's may be", f.Name)
		}
		nodes, err := m.place([]*field{f.dictionary})
		if err != nil {
			return err
		}
		b, err := r.openBatch(ctx, m, nodes, false)
		if err != nil {
			return err
		}
		defer b.close()
		b.spent.Store(int64(bytes))
		values, err := b.columns[0].load(ctx, 0, m.rows)
		if err == nil {
			parts, bytes = append(parts, array.MakeFromData(values)), int(b.spent.Load())
		}
		return err
	})
	switch {
	case err != nil:
		return nil, 0, err
	case len(parts) == 0:
		// A column of only NULLs needs none.
		return array.MakeArrayOfNull(memory.DefaultAllocator, arrow.Null, 0).Data(), 0, nil
	}
	// A single part is copied too, since it may be a slice of all that was fetched with it.
	all, err := array.Concatenate(parts, memory.DefaultAllocator)
	if err != nil {
		return nil, 0, damage("the dictionary of field %q cannot be put together: %v", f.Name, err)
	}
	return all.Data(), bytes, nil
}
