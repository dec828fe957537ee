// The kernels as C sees them. A lane is one caller's stream and memory on a device, and serves one call at a time, from any thread.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { WEFT_OK, WEFT_NO_MEMORY, WEFT_FAILED } weft_status;

typedef struct {
	weft_status status;
	char cause[240];
} weft_outcome;

typedef enum { WEFT_INTEGER, WEFT_FLOAT, WEFT_DOUBLE } weft_kind;

// plugin.Statistics, field for field.
typedef struct {
	int64_t count;
	uint64_t min, max, sum_low, sum_high;
	double sum, lost, excess, squares;
} weft_statistics;

// Some consecutive rows of one cell.
typedef struct {
	int32_t cell, start, end;
} weft_piece;

typedef struct weft_lane weft_lane;

// Finds the number that CUDA gives the device at a PCI address, or -1 if this process may not use it. It claims nothing.
weft_outcome weft_find(const char *pci_address, int *device);

// Fails unless the device can run the kernels as they were compiled.
weft_outcome weft_open(int device, size_t bytes, weft_lane **opened);
void weft_close(weft_lane *lane);

// Fills order with the numbers from first on, in the stable order of their keys.
weft_outcome weft_sort(weft_lane *lane, const uint64_t *keys, int32_t rows, int32_t first, int32_t *order);

// Adds each piece to its cell, or changes nothing if it fails. The pieces are adjacent and in order, and there is at least one.
// validity is Arrow's bitmap, in which row 0 has the bit first_bit, or is NULL.
weft_outcome weft_measure(weft_lane *lane, weft_kind kind, const uint64_t *ordinals, const uint8_t *validity, int64_t first_bit,
	const weft_piece *pieces, int32_t count, weft_statistics *cells);

#ifdef __cplusplus
}
#endif
