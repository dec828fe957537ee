package ordinal

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports bytes that no writer of this format made.
var ErrMalformed = errors.New("malformed values")

// Reader takes numbers, bytes and lists from the front of what was stored. Once it has failed it gives zeros, and End tells.
type Reader struct {
	data   []byte
	failed bool
}

// NewReader keeps a view of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Check fails the reader unless ok is set, and reports whether all is well so far.
func (r *Reader) Check(ok bool) bool {
	if !ok {
		r.data, r.failed = nil, true
	}
	return !r.failed
}

// More reports whether any bytes are left.
func (r *Reader) More() bool { return len(r.data) > 0 }

// End is nil if all of the bytes were read, and none failed.
func (r *Reader) End() error {
	if r.failed || r.More() {
		return ErrMalformed
	}
	return nil
}

// Unsigned reads what binary.AppendUvarint wrote.
func (r *Reader) Unsigned() uint64 {
	n, width := binary.Uvarint(r.data)
	if r.Check(width > 0) {
		r.data = r.data[width:]
	}
	return n
}

// Signed reads what binary.AppendVarint wrote.
func (r *Reader) Signed() int64 {
	n := r.Unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// Length reads a count of things that take at least a byte each.
func (r *Reader) Length() int {
	if n := r.Unsigned(); r.Check(n <= uint64(len(r.data))) {
		return int(n)
	}
	return 0
}

// Bytes views the next n.
func (r *Reader) Bytes(n int) (taken []byte) {
	if r.Check(n <= len(r.data)) {
		taken, r.data = r.data[:n:n], r.data[n:]
	}
	return taken
}

// Word reads eight bytes, the lowest first.
func (r *Reader) Word() uint64 {
	if b := r.Bytes(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// List reads what List.AppendBinary wrote.
func (r *Reader) List() (l List) {
	var err error
	l, r.data, err = ReadList(r.data)
	r.Check(err == nil)
	return l
}
