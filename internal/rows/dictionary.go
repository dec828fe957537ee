package rows

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/weftdb/weft/internal/duck"
)

// Texts that repeat are held as codes in a dictionary. That spares memory, and hashing and moving them for each layout.
const (
	mostEntries, longestEntry = 1 << 13, 256
	codeWidth                 = 2
	// Dictionaries outlast their rows, so those of a batch's columns share this much. An entry also takes an offset, a key and slots.
	dictionariesBytes, entryOverhead = 16 << 20, 48
	// After a dictionary has overflowed, this many rows pass before another is tried.
	rowsUntilRetry = 64 * mostEntries
	// DuckDB keeps a text of up to this length inside its 16 bytes, which begin with the length.
	longestInline = 12
)

// dictionary is some texts, end to end. It only grows, so a copy stays valid while its coder goes on.
type dictionary struct {
	// origin is the same for all copies.
	origin  *byte
	data    []byte
	offsets []uint32
	longest int
}

func newDictionary() dictionary { return dictionary{origin: new(byte), offsets: []uint32{0}} }

func (d *dictionary) len() int { return len(d.offsets) - 1 }

func (d *dictionary) entry(code int) []byte { return d.data[d.offsets[code]:d.offsets[code+1]] }

func (d *dictionary) add(text []byte) {
	d.data, d.longest = append(d.data, text...), max(d.longest, len(text))
	d.offsets = append(d.offsets, uint32(len(d.data)))
}

// coder builds the dictionary of a column that is being read. It lasts from batch to batch.
type coder struct {
	dictionary
	// keys has each entry as DuckDB holds it, with a hash in the place of a long one's address.
	keys [][2]uint64
	// slots has one more than each entry's code, at its key's hash.
	slots []uint16
	// resting counts the rows that are left until coding is tried again.
	resting int
}

func (c *coder) restart() {
	c.dictionary, c.keys, c.slots = newDictionary(), nil, make([]uint16, 64)
}

// code fills in the codes of a vector's rows, and adds up their lengths. It fails if the dictionary cannot take them in so many bytes.
func (c *coder) code(codes []uint16, v *duck.Vector, room int) (size int, ok bool) {
	nullable := v.MayHaveNulls()
	for row, key := range duck.Data[[2]uint64](v, len(codes)) {
		var long []byte
		if nullable && v.IsNull(row) {
			key = [2]uint64{}
		} else if length := uint32(key[0]); length > longestEntry {
			return 0, false
		} else if length > longestInline {
			long = v.Bytes(row)
			key[1] = xxh3.Hash(long)
		}
		slot := c.firstSlot(key)
		for ; c.slots[slot] != 0; slot = (slot + 1) & (len(c.slots) - 1) {
			if code := int(c.slots[slot] - 1); c.keys[code] == key && (long == nil || bytes.Equal(c.entry(code), long)) {
				break
			}
		}
		if codes[row], size = c.slots[slot]-1, size+int(uint32(key[0])); c.slots[slot] != 0 {
			continue
		}
		if len(c.keys) == mostEntries || len(c.data)+entryOverhead*len(c.keys) > room {
			return 0, false
		}
		if codes[row] = uint16(len(c.keys)); uint32(key[0]) > 0 {
			long = v.Bytes(row)
		}
		c.insert(slot, key, long)
	}
	return size, true
}

func (c *coder) firstSlot(key [2]uint64) int {
	hash := (key[0]*0x9E3779B97F4A7C15 ^ key[1]) * 0xBF58476D1CE4E5B9
	return int((hash^hash>>32)*0x94D049BB133111EB>>48) & (len(c.slots) - 1)
}

func (c *coder) insert(slot int, key [2]uint64, text []byte) {
	c.add(text)
	c.keys = append(c.keys, key)
	if c.slots[slot] = uint16(len(c.keys)); 8*len(c.keys) <= len(c.slots) {
		return
	}
	c.slots = make([]uint16, 2*len(c.slots))
	for code, key := range c.keys {
		slot := c.firstSlot(key)
		for c.slots[slot] != 0 {
			slot = (slot + 1) & (len(c.slots) - 1)
		}
		c.slots[slot] = uint16(code + 1)
	}
}

func (c *Column) isText() bool { return c.width == 0 && !c.typ.IsNested() && duck.Width(&c.typ) == 0 }

// dictionaryRoom is each text column's share of dictionariesBytes.
func (b *Batch) dictionaryRoom() int {
	texts := 0
	for i := range b.Columns {
		if b.Columns[i].isText() {
			texts++
		}
	}
	return dictionariesBytes / max(1, texts)
}

func (c *Column) isCoded() bool { return c.dictionary.origin != nil }

func (c *Column) codes() []uint16 { return view[uint16](c.data) }

// spelledBytes is about what some coded rows take when they are spelled out. It adds them up only if the mean may mislead.
func (c *Column) spelledBytes(r Run) (size int) {
	const slack = 16
	if mean := c.codedBytes / max(1, r.Batch.Len); c.dictionary.longest <= mean+slack {
		return c.codedBytes * r.Len() / max(1, r.Batch.Len)
	}
	offsets := c.dictionary.offsets
	for _, code := range c.codes()[r.Start:r.End] {
		size += int(offsets[int(code)+1] - offsets[code])
	}
	return size
}

// appendCoded reports false if the vector is to be appended as it is.
func (c *Column) appendCoded(v *duck.Vector, before, n, room int) bool {
	if c.coder == nil {
		c.coder = new(coder)
	}
	if c.coder.resting -= n; !c.isCoded() && (before > 0 || c.coder.resting > 0) {
		return false
	}
	if c.coder.origin == nil {
		c.coder.restart()
	}
	c.data, _ = extend(c.data, n*codeWidth)
	size, ok := c.coder.code(c.codes()[before:], v, room)
	if c.dictionary = c.coder.dictionary; ok {
		c.codedBytes += size
		return true
	}
	codes := c.codes()[:before]
	c.offsets = Sized(c.offsets, before+1)
	c.data = gatherBytes(nil, c.offsets, c.dictionary.data, c.dictionary.offsets, codes)
	c.dictionary, *c.coder = dictionary{}, coder{resting: rowsUntilRetry}
	return false
}

// loadCoded joins the runs' dictionaries into one of just the entries that they use.
func (v *Vector) loadCoded(runs Runs, column int) {
	joined := newDictionary()
	known, starts := map[string]int32{}, map[*byte]int{}
	// A run may have a longer copy of a dictionary than the one before.
	for _, r := range runs {
		d := &r.Batch.Columns[column].dictionary
		starts[d.origin] = max(starts[d.origin], d.len())
	}
	total := 0
	for origin, size := range starts {
		starts[origin], total = total, total+size
	}
	v.recoded = Sized(v.recoded, total)
	clear(v.recoded)
	v.dictionary, v.entries = &joined, Sized(v.entries, v.Len)
	entries := v.entries
	for _, r := range runs {
		c := &r.Batch.Columns[column]
		recoded := v.recoded[starts[c.dictionary.origin]:]
		for i, code := range c.codes()[r.Start:r.End] {
			if recoded[code] == 0 {
				text := c.dictionary.entry(int(code))
				if recoded[code] = known[string(text)]; recoded[code] == 0 {
					joined.add(text)
					recoded[code] = int32(joined.len())
					known[asText(text)] = recoded[code]
				}
			}
			entries[i] = recoded[code] - 1
		}
		entries = entries[r.Len():]
	}
}

// spellOut makes a coded vector hold its texts themselves.
func (v *Vector) spellOut() {
	if d := v.dictionary; d != nil {
		v.offsets = Sized(v.offsets, v.Len+1)
		v.data, v.dictionary = gatherBytes(v.data, v.offsets, d.data, d.offsets, v.entries), nil
	}
}
