package arrowfile

import (
	"bytes"
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/files"
)

const (
	maxBatchRows = 1 << 32
	// messageBytes is about what the cache spends on a message besides its lists.
	messageBytes = 500
	// messagesPerRead bounds what is held of a file whose batches are so small that an Input reads across them.
	messagesPerRead = 128
)

// The members of a Message, a DictionaryBatch and a RecordBatch, and the kinds of a message's header.
const (
	messageVersion, messageKind, messageHeader, messageMetadata           = 0, 1, 2, 4
	dictionaryID, dictionaryData, dictionaryIsDelta                       = 0, 1, 2
	batchRows, batchNodes, batchBuffers, batchCompression, batchVariadics = 0, 1, 2, 3, 4
	headerDictionary, headerBatch                                         = 2, 3
)

// message describes a batch of records, or of a dictionary's values.
type message struct {
	block
	rows  int64
	codec codec
	// nodes has each array's length and count of NULLs, and buffers each one's offset and length.
	// variadics counts the buffers of strings that each array of views has.
	nodes, buffers, variadics []int64
	metadata                  map[string]string

	isDictionary, isDelta bool
	dictionaryID          int64
}

// eachMessage reads the messages that are not cached in few requests.
func (r *reader) eachMessage(ctx context.Context, blocks []block, use func(i int, m *message) error) error {
	for first := 0; first < len(blocks); {
		var ranges []files.Range
		var messages []*message
		for held := int64(0); first+len(messages) < len(blocks) && len(messages) < messagesPerRead && held < windowBytes; {
			b := blocks[first+len(messages)]
			m, found := r.cache.messages.Get(r.key(b))
			if !found {
				ranges, held = append(ranges, files.Range{Offset: b.offset, Length: b.metadata}), held+b.metadata
			}
			messages = append(messages, m)
		}
		parts, err := r.readAll(ctx, ranges)
		if err != nil {
			return err
		}
		for _, m := range messages {
			if b := blocks[first]; m == nil {
				m, parts = parseMessage(parts[0], b), parts[1:]
				r.cache.messages.Put(r.key(b), m, messageBytes+int(b.metadata))
			}
			if err := use(first, m); err != nil {
				return err
			}
			first++
		}
	}
	return nil
}

func parseMessage(data []byte, b block) *message {
	t := rootTable(bytes.TrimPrefix(data, []byte(continuation))[4:])
	m, header := &message{block: b, metadata: t.metadata(messageMetadata)}, t.table(messageHeader)
	switch kind := t.byte(messageKind); {
	case kind == headerDictionary:
		m.isDictionary, m.isDelta, m.dictionaryID = true, header.byte(dictionaryIsDelta) != 0, header.long(dictionaryID)
		header = header.table(dictionaryData)
	case kind != headerBatch:
		panic(damage("there is no batch at offset %d", b.offset))
	}
	if t.short(messageVersion, 0) < version4 {
		panic(unsupported("is from before Arrow 0.8"))
	}
	m.rows, m.nodes, m.buffers = header.long(batchRows), header.longs(batchNodes, 2), header.longs(batchBuffers, 2)
	if m.variadics = header.longs(batchVariadics, 1); m.rows < 0 || m.rows > maxBatchRows {
		panic(tooLarge(fmt.Sprintf("a batch of %d rows", m.rows)))
	}
	if compression := header.table(batchCompression); compression.present() {
		m.codec = []codec{lz4Frame, zstandard}[compression.byte(0)]
	}
	for i := 0; i < len(m.buffers); i += 2 {
		if offset, length := m.buffers[i], m.buffers[i+1]; offset < 0 || length < 0 || length > 0 && length > b.body-offset {
			panic(damage("a buffer lies outside the batch at offset %d", b.offset))
		}
	}
	return m
}

// node is where one array of a batch lies.
type node struct {
	*field
	length, nulls int64
	buffers       []files.Range
	children      []*node
}

// place deals a message's arrays and buffers to the fields that it is a batch of.
func (m *message) place(fields []*field) ([]*node, error) {
	rest := *m
	nodes := rest.take(fields)
	if len(rest.nodes)+len(rest.buffers) > 0 {
		return nil, damage("the batch at offset %d does not match the schema", m.offset)
	}
	for _, n := range nodes {
		if n.length != m.rows {
			return nil, damage("column %q has %d rows in a batch of %d", n.Name, n.length, m.rows)
		}
	}
	return nodes, nil
}

// take uses up the front of a message's lists.
func (m *message) take(fields []*field) []*node {
	nodes := make([]*node, len(fields))
	for i, f := range fields {
		n := &node{field: f, length: m.nodes[0], nulls: m.nodes[1]}
		if m.nodes = m.nodes[2:]; n.nulls < 0 || n.nulls > n.length {
			panic(damage("field %q has %d NULLs in %d values", f.Name, n.nulls, n.length))
		}
		count := int64(len(f.Type.Layout().Buffers))
		if f.Type.ID() == arrow.NULL {
			count = 0
		} else if hasViews(f.Type) {
			count, m.variadics = firstStrings+max(0, m.variadics[0]), m.variadics[1:]
		}
		for range count {
			n.buffers, m.buffers = append(n.buffers, files.Range{Offset: m.offset + m.block.metadata + m.buffers[0], Length: m.buffers[1]}), m.buffers[2:]
		}
		n.children = m.take(f.children)
		nodes[i] = n
	}
	return nodes
}
