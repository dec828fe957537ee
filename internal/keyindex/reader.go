package keyindex

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

const (
	// Reading this many unwanted bytes costs less than another request.
	widestGap = 64 << 10
	// longestRequest leaves work for several connections.
	longestRequest = 2 << 20
)

// Reader reads one index of one segment. It is cheap to make, and safe for concurrent use.
type Reader struct {
	*Shape
	cache *tree.Cache
	top   store.Ref
}

// NewReader does no I/O.
func NewReader(cache *tree.Cache, shape *Shape, built *manifest.BuiltIndex) *Reader {
	return &Reader{Shape: shape, cache: cache, top: built.Top}
}

func (r *Reader) damaged(file *store.Ref, why string) error {
	r.cache.Distrust(*file)
	return errs.New(errs.DataCorrupted, "index file %q is damaged: %s", r.cache.Store().Locate(file.Key), why).
		WithHint("Drop the index and create it again, or run STRUCTURE DATASET, which rebuilds it too.")
}

// footerOf describes the end of a file, which in the top file is the root.
func footerOf(file *store.Ref) *branch {
	return &branch{file: file, Place: parquet.Place{Offset: file.Footer, Size: file.Size - file.Footer, Checksum: file.FooterChecksum}, group: -1}
}

// fetch reads and checks the bytes of some branches, in few requests and several at once.
func (r *Reader) fetch(ctx context.Context, branches []*branch) ([][]byte, error) {
	var starts []int
	for i, b := range branches {
		if i > 0 {
			first, last := branches[starts[len(starts)-1]], branches[i-1]
			gap := b.Offset - last.Offset - last.Size
			if b.file.Key == last.file.Key && 0 <= gap && gap <= widestGap && b.Offset+b.Size-first.Offset <= longestRequest {
				continue
			}
		}
		starts = append(starts, i)
	}
	starts = append(starts, len(branches))
	fetched := make([][]byte, len(branches))
	return fetched, parallel.Each(ctx, store.RequestsAtOnce, len(starts)-1, func(ctx context.Context, _, i int) error {
		return r.request(ctx, branches[starts[i]:starts[i+1]], fetched[starts[i]:])
	})
}

func (r *Reader) request(ctx context.Context, branches []*branch, into [][]byte) error {
	first, last := branches[0], branches[len(branches)-1]
	data := make([]byte, last.Offset+last.Size-first.Offset)
	if len(data) == 0 {
		return nil
	}
	switch err := r.cache.Store().ReadAt(ctx, first.file.Key, data, first.Offset); {
	case errors.Is(err, fs.ErrNotExist):
		return r.damaged(first.file, "it is missing")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return r.damaged(first.file, "it is cut short")
	case err != nil:
		return err
	}
	for i, b := range branches {
		if into[i] = data[b.Offset-first.Offset:][:b.Size]; crc32.ChecksumIEEE(into[i]) != b.Checksum {
			return r.damaged(b.file, "a part of it fails its checksum")
		}
	}
	return nil
}

// load returns what the cache has of some branches, and fetches and decodes the others. Those are kept if decode gives their size.
func load[T any](ctx context.Context, r *Reader, branches []*branch, decode func(*branch, []byte) (T, int, error)) ([]T, error) {
	loaded := make([]T, len(branches))
	var missing []*branch
	var places []int
	for i, b := range branches {
		var known bool
		if loaded[i], known = r.cache.Recall(b.file.Key, b.Offset).(T); !known {
			missing, places = append(missing, b), append(places, i)
		}
	}
	if len(missing) == 0 {
		return loaded, nil
	}
	fetched, err := r.fetch(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, b := range missing {
		value, bytes, err := decode(b, fetched[i])
		if err != nil {
			return nil, r.damaged(b.file, err.Error())
		}
		if loaded[places[i]] = value; bytes > 0 {
			r.cache.Remember(b.file.Key, b.Offset, value, bytes)
		}
	}
	return loaded, nil
}

func (r *Reader) nodes(ctx context.Context, branches []*branch) ([][]branch, error) {
	return load(ctx, r, branches, func(b *branch, data []byte) ([]branch, int, error) {
		node, err := decodeNode(data, r.Keys, b.file)
		return node, memoryOf(node), err
	})
}

// hit is a branch and the spans that meet it.
type hit struct {
	*branch
	spans []span
}

// whole reports whether all of the branch's entries are selected.
func (h hit) whole() bool { return h.spans[0].from <= h.low && h.high <= h.spans[0].to }

// walk visits, in order, the pages that meet a selection. A node that enter refuses is visited in place of all below it.
func (r *Reader) walk(ctx context.Context, s Selection, enter func(hit) bool, visit func(hit) error) error {
	if len(s.spans) == 0 {
		return nil
	}
	root, err := r.nodes(ctx, []*branch{footerOf(&r.top)})
	if err != nil {
		return err
	}
	return r.walkNode(ctx, root[0], s.spans, enter, visit)
}

func (r *Reader) walkNode(ctx context.Context, node []branch, spans []span, enter func(hit) bool, visit func(hit) error) error {
	var hits []hit
	for i := range node {
		if met := meeting(spans, node[i].low, node[i].high); len(met) > 0 {
			hits = append(hits, hit{&node[i], met})
		}
	}
	for some := range slices.Chunk(hits, store.RequestsAtOnce) {
		var entered []*branch
		for _, h := range some {
			if !h.isPage() && enter(h) {
				entered = append(entered, h.branch)
			}
		}
		children, err := r.nodes(ctx, entered)
		for i := 0; i < len(some) && err == nil; i++ {
			if len(entered) > 0 && entered[0] == some[i].branch {
				err = r.walkNode(ctx, children[0], some[i].spans, enter, visit)
				entered, children = entered[1:], children[1:]
			} else {
				err = visit(some[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func always(hit) bool { return true }
