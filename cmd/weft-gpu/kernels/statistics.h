// The statistics of a piece are those of its strands, merged in a fixed order. Nothing is atomic and nothing depends on timing, so a
// device and the CPU back end round alike.
#pragma once

#include <cstring>

#include "backend.h"
#include "kernels.h"

// So many threads share a piece, each taking every so-manyth row, so that a warp reads consecutive words.
constexpr int piece_strands = 32;

// The inverse of ordinal.FromFloat and ordinal.FromDouble.
ANYWHERE inline double real(weft_kind kind, uint64_t ordinal) {
	if (kind == WEFT_FLOAT) {
		uint32_t flipped = uint32_t(ordinal) + 0x007FFFFFu, bits = flipped >> 31 ? flipped ^ 1u << 31 : ~flipped;
		float x;
		memcpy(&x, &bits, sizeof x);
		return x;
	}
	uint64_t flipped = ordinal + 0x000FFFFFFFFFFFFFull, bits = flipped >> 63 ? flipped ^ 1ull << 63 : ~flipped;
	double x;
	memcpy(&x, &bits, sizeof x);
	return x;
}

// high - low, rounded once.
ANYWHERE inline double distance(weft_kind kind, uint64_t low, uint64_t high) {
	return kind == WEFT_INTEGER ? double(high - low) : real(kind, high) - real(kind, low);
}

ANYWHERE inline void add_integer(weft_statistics &s, uint64_t low, uint64_t high) {
	s.sum_low += low;
	s.sum_high += high + (s.sum_low < low);
}

// Knuth's two-sum, which --use_fast_math would undo.
ANYWHERE inline void add_real(weft_statistics &s, double x) {
	double total = s.sum + x, taken = total - s.sum;
	s.lost += (s.sum - (total - taken)) + (x - taken);
	s.sum = total;
}

// The pairwise update of Chan, Golub and LeVeque, with means measured from the least value.
ANYWHERE inline void merge(weft_kind kind, weft_statistics &s, const weft_statistics &other) {
	if (other.count == 0) return;
	if (s.count == 0) {
		s = other;
		return;
	}
	uint64_t min = other.min < s.min ? other.min : s.min;
	double mine = distance(kind, min, s.min) + s.excess, gap = distance(kind, min, other.min) + other.excess - mine;
	double share = double(other.count) / double(s.count + other.count);
	s.excess = mine + gap * share;
	s.squares += other.squares + gap * gap * double(s.count) * share;
	s.count += other.count;
	s.min = min;
	s.max = other.max > s.max ? other.max : s.max;
	add_integer(s, other.sum_low, other.sum_high);
	add_real(s, other.sum);
	s.lost += other.lost;
}

struct MeasureStrand {
	weft_kind kind;
	// ordinals starts at the row first, which has the bit first_bit of validity.
	const uint64_t *ordinals;
	const uint8_t *validity;
	int64_t first, first_bit;
	const weft_piece *pieces;

	template <class Use> ANYWHERE void each(int64_t strand, Use use) const {
		weft_piece piece = pieces[strand / piece_strands];
		for (int64_t row = piece.start - first + strand % piece_strands; row < piece.end - first; row += piece_strands) {
			int64_t bit = first_bit + row;
			if (!validity || validity[bit / 8] >> bit % 8 & 1) use(ordinals[row]);
		}
	}

	ANYWHERE weft_statistics operator()(int64_t strand) const {
		weft_statistics s = {};
		each(strand, [&](uint64_t n) {
			if (s.count++ == 0 || n < s.min) s.min = n;
			if (n > s.max) s.max = n;
			if (kind == WEFT_INTEGER) {
				add_integer(s, n, 0);
			} else {
				add_real(s, real(kind, n));
			}
		});
		if (s.count == 0) return s;
		each(strand, [&](uint64_t n) { s.excess += distance(kind, s.min, n); });
		s.excess /= double(s.count);
		each(strand, [&](uint64_t n) {
			double d = distance(kind, s.min, n) - s.excess;
			s.squares += d * d;
		});
		return s;
	}
};

struct MergeStrands {
	weft_kind kind;
	const weft_statistics *strands;

	ANYWHERE weft_statistics operator()(int64_t piece) const {
		weft_statistics s = {};
		for (int i = 0; i < piece_strands; i++) merge(kind, s, strands[piece * piece_strands + i]);
		return s;
	}
};
