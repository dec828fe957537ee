package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
)

const (
	fetchBytes = 8 << 20
	// headBytes are enough to tell a compression or an encoding.
	headBytes      = 512
	mostZstdWindow = 256 << 20

	gzipped, zstandard = "gzip", "zstd"
)

// wrappers are what a file may be other than plain text, by the bytes that it has at an offset.
var wrappers = []struct {
	name   string
	offset int
	magic  string
}{
	{gzipped, 0, "\x1f\x8b"}, {zstandard, 0, "\x28\xb5\x2f\xfd"}, {zstandard, 0, "\x50\x2a\x4d\x18"},
	{"bzip2", 4, "1AY&SY"}, {"xz", 0, "\xfd7zXZ"}, {"LZ4", 0, "\x04\x22\x4d\x18"}, {"Snappy", 0, "\xff\x06\x00\x00sNaPpY"},
	{"LZO", 0, "\x89LZO"}, {"7-Zip", 0, "7z\xbc\xaf"}, {"compress", 0, "\x1f\x9d"}, {"tar", 257, "ustar\x00"}, {"tar", 257, "ustar  \x00"},
	{"ZIP or Excel", 0, "PK\x03\x04"}, {"Excel", 0, "\xd0\xcf\x11\xe0"},
}

func wrapperOf(head []byte) string {
	for _, w := range wrappers {
		if len(head) > w.offset && bytes.HasPrefix(head[w.offset:], []byte(w.magic)) {
			return w.name
		}
	}
	return ""
}

func unsupportedWrapper(path, name string) error {
	return errs.New(errs.FeatureNotSupported, "file %q is in the %s format, which is not supported", path, name).
		WithHint("Save it as CSV or JSON that is plain, or compressed with gzip or zstd.")
}

// stored reads a range of a file as it lies.
type stored struct {
	ctx     context.Context
	in      format.Input
	at, end int64
	fetched []byte
	// failure tells the Input's errors, which name the file, from those of a decompressor.
	failure error
}

func (s *stored) fetch() error {
	if len(s.fetched) > 0 {
		return nil
	}
	if s.at >= s.end {
		return io.EOF
	}
	wanted := files.Range{Offset: s.at, Length: min(fetchBytes, s.end-s.at)}
	parts, err := s.in.Read(s.ctx, wanted)
	if s.failure = err; err == nil {
		s.fetched, s.at = parts[0], s.at+wanted.Length
	}
	return err
}

func (s *stored) Read(into []byte) (int, error) {
	err := s.fetch()
	n := copy(into, s.fetched)
	s.fetched = s.fetched[n:]
	return n, err
}

// stream is a file's bytes with any compression taken off.
type stream struct {
	*bufio.Reader
	stored      *stored
	compression string
	close       func()
}

func openStream(from *stored, compression string) (*stream, error) {
	s := &stream{stored: from, compression: compression, close: func() {}}
	var plain io.Reader = from
	switch compression {
	case gzipped:
		r, err := gzip.NewReader(from)
		if err != nil {
			return nil, s.explain(err)
		}
		plain = r
	case zstandard:
		r, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(mostZstdWindow))
		if err != nil {
			return nil, s.explain(err)
		}
		plain, s.close = r, r.Close
	}
	s.Reader = bufio.NewReaderSize(plain, headBytes)
	return s, nil
}

// fill reads until a buffer is full. Its error is io.EOF only where the file rightly ends.
func (s *stream) fill(into []byte) (n int, err error) {
	for n < len(into) && err == nil {
		var got int
		got, err = s.Read(into[n:])
		n += got
	}
	return n, s.explain(err)
}

func (s *stream) explain(err error) error {
	const hint = "Replace or remove the file, or leave it out with a glob."
	switch {
	case err == nil || s.stored.failure != nil:
		return s.stored.failure
	case errors.Is(err, io.ErrUnexpectedEOF):
		return badRow(hint, "the %s stream is cut short", s.compression)
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return format.Flawed(errs.LimitExceeded, "Compress the file again without --long.", "the zstd stream has a window of over %d MiB", mostZstdWindow>>20)
	}
	return badRow(hint, "the %s stream is damaged here or before: %v", s.compression, err)
}
