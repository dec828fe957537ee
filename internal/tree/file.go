package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sort"
	"strings"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/store"
)

// windowBytes take about as long to come from S3 as a request's reply takes to start.
const windowBytes = 256 << 10

// smallSetBytes of slices are read whole, since any use of a set takes its keys and then some statistics.
const smallSetBytes = 4 * windowBytes

// file is a stored file whose footer has been read.
type file struct {
	*parquet.BlobFile
	cache *Cache
	ref   store.Ref
	// windows are ascending runs of chunks that are read together. A local file has none.
	windows []files.Range
}

// open reads the footer, and on S3 with the same request what the writer put near it.
func (c *Cache) open(ctx context.Context, ref store.Ref) (*file, error) {
	f, start := &file{cache: c, ref: ref}, ref.Footer
	if c.remote && ref.Near > 0 {
		start = min(start, ref.Near)
	}
	tail, err := f.read(ctx, files.Range{Offset: start, Length: ref.Size - start})
	if err != nil {
		return nil, err
	}
	if f.BlobFile, err = parquet.ParseBlobs(tail[min(int64(len(tail)), ref.Footer-start):], ref.FooterChecksum); err != nil {
		return nil, f.damaged(err)
	}
	if !c.remote {
		return f, nil
	}
	f.cutWindows(start)
	if start < ref.Footer {
		f.windows = append(f.windows, files.Range{Offset: start, Length: ref.Footer - start})
		c.keep(windowKey(ref, start), tail[:ref.Footer-start], len(tail))
	}
	return f, nil
}

// cutWindows joins the chunks before an offset that hold the same part of different fields' summaries.
// A query that needs one often needs another, except for Bloom filters.
func (f *file) cutWindows(before int64) {
	for _, chunks := range f.Chunks {
		first, last := chunks[0], chunks[len(chunks)-1]
		if set := (files.Range{Offset: first.Offset, Length: last.Offset + last.Length - first.Offset}); f.Names[0] == keysName && set.Length <= smallSetBytes {
			if set.Offset < before {
				f.windows = append(f.windows, set)
			}
			continue
		}
		lastPart := ""
		for column, chunk := range chunks {
			part, _, _ := strings.Cut(f.Names[column], "_")
			switch last := len(f.windows) - 1; {
			case chunk.Offset >= before:
				return
			case part == lastPart && part != bloomName && f.windows[last].Length+chunk.Length <= windowBytes:
				f.windows[last].Length += chunk.Length
			default:
				f.windows, lastPart = append(f.windows, chunk.Range), part
			}
		}
	}
}

func windowKey(ref store.Ref, offset int64) cacheKey {
	return cacheKey{ref.Key, int(offset), windowColumn}
}

func (f *file) damaged(cause error) error {
	f.cache.Distrust(f.ref)
	return parquet.Damaged(f.cache.Locate(f.ref), cause)
}

func (f *file) read(ctx context.Context, r files.Range) ([]byte, error) {
	if r.Offset < 0 || r.Length < 0 || r.Offset+r.Length > f.ref.Size {
		return nil, f.damaged(errors.New("a range lies outside it"))
	}
	data := make([]byte, r.Length)
	switch err := f.cache.store.ReadAt(ctx, f.ref.Key, data, r.Offset); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, f.damaged(errors.New("it is missing"))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, f.damaged(errors.New("it is cut short"))
	default:
		return data, err
	}
}

// readChunk reads the whole window that a chunk is in, if it shares one.
func (f *file) readChunk(ctx context.Context, chunk files.Range) ([]byte, error) {
	i := sort.Search(len(f.windows), func(i int) bool { return f.windows[i].Offset > chunk.Offset }) - 1
	if i < 0 || f.windows[i] == chunk && chunk.Offset != f.ref.Near || chunk.Offset+chunk.Length > f.windows[i].Offset+f.windows[i].Length {
		return f.read(ctx, chunk)
	}
	window := f.windows[i]
	data, err := cached(ctx, f.cache, windowKey(f.ref, window.Offset), func() ([]byte, int, error) {
		data, err := f.read(ctx, window)
		return data, len(data), err
	})
	if err != nil {
		return nil, err
	}
	// A decoded value may keep a view of the copy, and must not keep the window.
	return append([]byte(nil), data[chunk.Offset-window.Offset:][:chunk.Length]...), nil
}

// column returns one column of one row group.
func (f *file) column(ctx context.Context, group, column int) ([][]byte, error) {
	if column < 0 || column >= len(f.Chunks[group]) {
		return nil, f.damaged(errors.New("it lacks a column"))
	}
	chunk := f.Chunks[group][column]
	data, err := f.readChunk(ctx, chunk.Range)
	if err != nil {
		return nil, err
	}
	values, err := chunk.Decode(data, f.Rows[group])
	if err != nil {
		return nil, f.damaged(err)
	}
	return values, nil
}
