package keyindex

import (
	"encoding/binary"
	"encoding/json"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/store"
)

// branch describes a page, or a node and all below it. A node is a list of branches in the order of their keys.
type branch struct {
	// Its spelled keys are at least low and less than high. Long ones are cut, so neighbours may overlap.
	low, high string
	totals
	// distinct counts the values of the first key column, of the first two, and so on.
	distinct []int64

	file *store.Ref
	parquet.Place
	// group is a page's number in its file, and -1 for a node.
	group int
}

// totals add up from pages to the root.
type totals struct {
	entries, pages, bytes int64
	// blockChanges counts the entries that lie in another block than the entry before them in their page.
	blockChanges int64
}

func (b *branch) isPage() bool { return b.group >= 0 }

func (b *branch) numbers() []*int64 {
	all := []*int64{&b.entries, &b.pages, &b.bytes, &b.blockChanges, &b.Offset, &b.Size}
	for i := range b.distinct {
		all = append(all, &b.distinct[i])
	}
	return all
}

// above describes a node of at least one branch, which lies at a place.
func above(node []branch, at parquet.Place) branch {
	parent := branch{low: node[0].low, distinct: make([]int64, len(node[0].distinct)), Place: at, group: -1}
	for _, b := range node {
		parent.low, parent.high = min(parent.low, b.low), max(parent.high, b.high)
		parent.entries += b.entries
		parent.pages += b.pages
		parent.bytes += b.bytes
		parent.blockChanges += b.blockChanges
		for i, n := range b.distinct {
			parent.distinct[i] += n
		}
	}
	return parent
}

// encodeNode takes a branch with no file to be in the node's own.
func encodeNode(node []branch) (dst []byte) {
	text := func(s string) { dst = append(binary.AppendUvarint(dst, uint64(len(s))), s...) }
	var previous branch
	for _, b := range node {
		var file []byte
		if b.file != previous.file {
			file, _ = json.Marshal(b.file)
		}
		text(string(file))
		for _, pair := range [][2]string{{previous.high, b.low}, {b.low, b.high}} {
			shared := sharedLength(pair[0], pair[1])
			dst = binary.AppendUvarint(dst, uint64(shared))
			text(pair[1][shared:])
		}
		for _, n := range b.numbers() {
			dst = binary.AppendUvarint(dst, uint64(*n))
		}
		dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(b.group+1)), uint64(b.Checksum))
		text(b.Compressed)
		previous = b
	}
	return dst
}

// decodeNode trusts bytes that have passed their checksum.
func decodeNode(data []byte, keys int, own *store.Ref) (node []branch, err error) {
	r := ordinal.NewReader(data)
	text := func() []byte { return r.Bytes(r.Length()) }
	after := func(other string) string {
		shared := r.Unsigned()
		return other[:shared] + string(text())
	}
	for previous := (branch{file: own}); r.More(); {
		b := branch{file: previous.file, distinct: make([]int64, keys)}
		if file := text(); len(file) > 0 {
			b.file = new(store.Ref)
			if err := json.Unmarshal(file, b.file); err != nil {
				return nil, err
			}
		}
		b.low = after(previous.high)
		b.high = after(b.low)
		for _, n := range b.numbers() {
			*n = int64(r.Unsigned())
		}
		b.group, b.Checksum = int(r.Unsigned())-1, uint32(r.Unsigned())
		b.Compressed = string(text())
		node, previous = append(node, b), b
	}
	return node, r.End()
}

// memoryOf is about what a decoded node takes.
func memoryOf(node []branch) (bytes int) {
	for i := range node {
		bytes += 176 + len(node[i].low) + len(node[i].high) + 8*len(node[i].distinct)
	}
	return bytes
}
