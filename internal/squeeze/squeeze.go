// Package squeeze writes zstd frames in several ways, which trade time for size. Any zstd reads them all.
package squeeze

/*
#include <stddef.h>

void *ZSTD_createCCtx(void);
size_t ZSTD_freeCCtx(void *);
size_t ZSTD_CCtx_reset(void *, int);
size_t ZSTD_CCtx_setParameter(void *, int, int);
size_t ZSTD_compress2(void *, void *, size_t, const void *, size_t);
size_t ZSTD_compressSequences(void *, void *, size_t, const void *, size_t, const void *, size_t);
unsigned ZSTD_isError(size_t);
const char *ZSTD_getErrorName(size_t);

// These are the numbers of zstd.h.
enum { resetAll = 3, setLevel = 100, setMinMatch = 105, setLiterals = 1002, setDelimiters = 1008, rawLiterals = 2 };

static size_t frame(void *context, int level, int literals, void *to, size_t room, const void *matches, size_t count, const void *from, size_t size) {
	ZSTD_CCtx_reset(context, resetAll);
	ZSTD_CCtx_setParameter(context, setLevel, level);
	if (count == 0) return ZSTD_compress2(context, to, room, from, size);
	ZSTD_CCtx_setParameter(context, setMinMatch, 4);
	ZSTD_CCtx_setParameter(context, setLiterals, literals);
	ZSTD_CCtx_setParameter(context, setDelimiters, 1);
	return ZSTD_compressSequences(context, to, room, matches, count, from, size);
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	// It brings the library, but its API has no way to hand over matches.
	"github.com/DataDog/zstd"
)

// Method is a way to compress. They are in the order of their cost.
type Method int

const (
	// Stored only frames the bytes.
	Stored Method = iota
	// Entropy looks for no repeats, and gives common bytes shorter codes.
	Entropy
	// Words looks for repeats only among the eight-byte words that end the input.
	Words
	// Quick and Thorough are zstd's levels 1 and 3.
	Quick
	Thorough
)

// Compressor holds buffers, so each goroutine has its own.
type Compressor struct {
	context unsafe.Pointer
	matcher
}

// New returns a compressor for any method.
func New() *Compressor {
	c := &Compressor{context: C.ZSTD_createCCtx()}
	runtime.AddCleanup(c, func(context unsafe.Pointer) { C.ZSTD_freeCCtx(context) }, c.context)
	return c
}

// Bound is the most that the frame of so many bytes takes.
func Bound(size int) int { return zstd.CompressBound(size) + 32 }

// Append adds the frame of src to dst.
func (c *Compressor) Append(dst, src []byte, method Method) ([]byte, error) {
	level, literals := C.int(1), C.int(0)
	switch c.matches = c.matches[:0]; method {
	case Stored:
		literals = C.rawLiterals
		c.matchNothing(len(src))
	case Entropy:
		c.matchNothing(len(src))
	case Words:
		c.matchWords(src)
	case Quick:
	case Thorough:
		level = 3
	}
	dst = slices.Grow(dst, Bound(len(src)))
	room := dst[len(dst):cap(dst)]
	size := C.frame(c.context, level, literals, address(room), C.size_t(len(room)), address(c.matches), C.size_t(len(c.matches)), address(src), C.size_t(len(src)))
	runtime.KeepAlive(c)
	if C.ZSTD_isError(size) != 0 {
		return nil, fmt.Errorf("could not compress %d bytes: %s", len(src), C.GoString(C.ZSTD_getErrorName(size)))
	}
	return dst[:len(dst)+int(size)], nil
}

func address[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }
