//go:build thrust

// Package thrust calls the kernels, which build.sh compiles and links in.
package thrust

// #cgo CFLAGS: -I${SRCDIR}/../../kernels
// #include <stdlib.h>
// #include "kernels.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/weftdb/weft/cmd/weft-gpu/internal/device"
	"github.com/weftdb/weft/functions/plugin"
)

// These compile only if Go and C agree on the sizes.
var (
	_ [C.sizeof_weft_statistics]byte = [unsafe.Sizeof(plugin.Statistics{})]byte{}
	_ [C.sizeof_weft_piece]byte      = [unsafe.Sizeof(device.Piece{})]byte{}
)

var kinds = map[plugin.Kind]C.weft_kind{plugin.Integer: C.WEFT_INTEGER, plugin.Float: C.WEFT_FLOAT, plugin.Double: C.WEFT_DOUBLE}

func errorOf(outcome C.weft_outcome) error {
	switch outcome.status {
	case C.WEFT_OK:
		return nil
	case C.WEFT_NO_MEMORY:
		return device.ErrNoMemory
	}
	return errors.New(C.GoString(&outcome.cause[0]))
}

// Find returns CUDA's number for the device at a PCI address, or -1 if this process may not use it.
func Find(address string) (int, error) {
	text := C.CString(address)
	defer C.free(unsafe.Pointer(text))
	var number C.int
	err := errorOf(C.weft_find(text, &number))
	return int(number), err
}

// Device describes the device of a number.
func Device(number int, free int64) device.Device {
	return device.Device{Free: free, Open: func(bytes int64) (device.Lane, error) {
		var opened *C.weft_lane
		if err := errorOf(C.weft_open(C.int(number), C.size_t(bytes), &opened)); err != nil {
			return nil, err
		}
		return lane{opened}, nil
	}}
}

type lane struct{ opened *C.weft_lane }

func pointer[To, From any](values []From) *To { return (*To)(unsafe.Pointer(unsafe.SliceData(values))) }

func (l lane) Sort(keys []uint64, first int32, order []int32) error {
	return errorOf(C.weft_sort(l.opened, pointer[C.uint64_t](keys), C.int32_t(len(keys)), C.int32_t(first), pointer[C.int32_t](order)))
}

func (l lane) Measure(column device.Column, pieces []device.Piece, cells []plugin.Statistics) error {
	kind, known := kinds[column.Kind]
	if !known {
		return errors.New("there is no kernel for the kind " + string(column.Kind))
	}
	return errorOf(C.weft_measure(l.opened, kind, pointer[C.uint64_t](column.Ordinals), pointer[C.uint8_t](column.Validity), C.int64_t(column.FirstBit),
		pointer[C.weft_piece](pieces), C.int32_t(len(pieces)), pointer[C.weft_statistics](cells)))
}

func (l lane) Close() { C.weft_close(l.opened) }
