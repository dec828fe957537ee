package pgcopy

import (
	"errors"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/pgvalue"
)

// take returns bytes that last until the next call.
func (r *Reader) take(size int) ([]byte, error) {
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	_, err := io.ReadFull(r.in, r.buffer)
	if isEnd(err) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = badFormat("unexpected EOF in COPY data")
	}
	return r.buffer, err
}

func (r *Reader) takeInt(size int) (n int, err error) {
	data, err := r.take(size)
	n = int(int8(data[0]))
	for _, c := range data[1:] {
		n = n<<8 | int(c)
	}
	return n, err
}

func (r *Reader) readBinaryHeader() error {
	if start, err := r.in.Peek(len(signature)); err != nil && !isEnd(err) {
		return err
	} else if string(start) != signature {
		return badFormat("COPY file signature not recognized")
	}
	_, _ = r.in.Discard(len(signature))
	flags, err := r.takeInt(4)
	if err != nil {
		return err
	}
	if flags>>16 != 0 {
		return badFormat("unrecognized critical flags in COPY file header")
	}
	extension, err := r.takeInt(4)
	if err != nil {
		return err
	}
	if extension < 0 || extension > maxRowBytes {
		return badFormat("invalid COPY file header (wrong length)")
	}
	_, err = r.take(extension)
	return err
}

func (r *Reader) readBinaryRow() ([]any, error) {
	r.Line++
	if _, err := r.in.Peek(1); err != nil {
		return nil, err
	}
	switch count, err := r.takeInt(2); {
	case err != nil:
		return nil, err
	case count == -1:
		if _, err := r.in.Peek(1); err != nil {
			return nil, err
		}
		return nil, badFormat("received copy data after EOF marker")
	case count != len(r.names):
		return nil, badFormat("row field count is %d, expected %d", count, len(r.names))
	}
	row, start := make([]any, len(r.names)), r.Bytes
	for i := range row {
		var err error
		if row[i], err = r.readBinaryField(r.oids[i], maxRowBytes-int(r.Bytes-start)); err != nil {
			r.Column = r.names[i]
			return nil, err
		}
	}
	return row, nil
}

func (r *Reader) readBinaryField(oid uint32, room int) (any, error) {
	size, err := r.takeInt(4)
	switch {
	case err != nil || size == -1:
		return nil, err
	case size < 0:
		return nil, badFormat("invalid field size")
	case size > room:
		return nil, rowTooLong()
	}
	data, err := r.take(size)
	if err != nil {
		return nil, err
	}
	value, err := pgvalue.Decode(oid, pgvalue.Binary, data)
	r.Bytes += int64(len(value))
	return value, err
}
