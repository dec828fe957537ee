// The sort and statistics kernels. nvcc compiles this file for CUDA, and a C++ compiler for Thrust's CPU back end.
#include "kernels.h"

#include <cstdio>
#include <memory>
#include <vector>

#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include "backend.h"
#include "statistics.h"

struct weft_lane {
	Backend backend;
	size_t bytes = 0;
};

namespace {

// Arena deals out a lane's memory for one call. Thrust takes its own from here too, so a call never allocates on the device, which
// would stall the other lanes, and never uses more than its lane has.
class Arena {
public:
	using value_type = char;

	explicit Arena(weft_lane &lane) : lane_(lane) {}

	char *allocate(std::ptrdiff_t bytes) {
		constexpr size_t alignment = 256;
		size_t start = (used_ + alignment - 1) / alignment * alignment;
		if (start + size_t(bytes) > lane_.bytes) throw std::bad_alloc();
		used_ = start + size_t(bytes);
		return lane_.backend.memory() + start;
	}

	void deallocate(char *, size_t) noexcept {}

	template <class T> T *make(size_t count) { return reinterpret_cast<T *>(allocate(count * sizeof(T))); }

	template <class T> T *upload(const T *from, size_t count) {
		T *to = make<T>(count);
		lane_.backend.upload(to, from, count * sizeof(T));
		return to;
	}

private:
	weft_lane &lane_;
	size_t used_ = 0;
};

// No exception may reach Go.
template <class Work> weft_outcome guarded(Work work) {
	weft_outcome outcome = {};
	try {
		work();
	} catch (const std::bad_alloc &) {
		outcome.status = WEFT_NO_MEMORY;
	} catch (const std::exception &failure) {
		outcome.status = WEFT_FAILED;
		std::snprintf(outcome.cause, sizeof outcome.cause, "%s", failure.what());
	}
	return outcome;
}

// Nothing is in flight when this returns, even after a failure, since the caller's memory may then be unmapped.
template <class Work> weft_outcome on_lane(weft_lane *lane, Work work) {
	weft_outcome outcome = guarded([&] {
		lane->backend.enter();
		Arena arena(*lane);
		work(lane->backend, arena);
	});
	weft_outcome drained = guarded([&] { lane->backend.wait(); });
	return drained.status == WEFT_OK ? outcome : drained;
}

} // namespace

weft_outcome weft_find(const char *pci_address, int *device) {
	return guarded([&] { *device = Backend::find(pci_address); });
}

weft_outcome weft_open(int device, size_t bytes, weft_lane **opened) {
	return guarded([&] {
		auto lane = std::make_unique<weft_lane>();
		lane->backend.open(device, bytes);
		lane->bytes = bytes;
		*opened = lane.release();
	});
}

void weft_close(weft_lane *lane) { delete lane; }

weft_outcome weft_sort(weft_lane *lane, const uint64_t *keys, int32_t rows, int32_t first, int32_t *order) {
	return on_lane(lane, [&](Backend &backend, Arena &arena) {
		uint64_t *sorted = arena.upload(keys, rows);
		int32_t *numbers = arena.make<int32_t>(rows);
		thrust::sequence(backend.policy(arena), numbers, numbers + rows, first);
		thrust::stable_sort_by_key(backend.policy(arena), sorted, sorted + rows, numbers);
		backend.download(order, numbers, rows * sizeof *order);
	});
}

weft_outcome weft_measure(weft_lane *lane, weft_kind kind, const uint64_t *ordinals, const uint8_t *validity, int64_t first_bit,
	const weft_piece *pieces, int32_t count, weft_statistics *cells) {
	std::vector<weft_statistics> found;
	weft_outcome outcome = on_lane(lane, [&](Backend &backend, Arena &arena) {
		int64_t first = pieces[0].start, rows = pieces[count - 1].end - first, bit = first_bit + first;
		MeasureStrand measure = {kind, arena.upload(ordinals + first, rows), nullptr, first, bit % 8, arena.upload(pieces, count)};
		if (validity) measure.validity = arena.upload(validity + bit / 8, (bit % 8 + rows + 7) / 8);

		size_t strand_count = size_t(count) * piece_strands;
		weft_statistics *strands = arena.make<weft_statistics>(strand_count), *merged = arena.make<weft_statistics>(count);
		thrust::tabulate(backend.policy(arena), strands, strands + strand_count, measure);
		thrust::tabulate(backend.policy(arena), merged, merged + count, MergeStrands{kind, strands});
		found.resize(count);
		backend.download(found.data(), merged, count * sizeof *merged);
	});
	for (int32_t i = 0; outcome.status == WEFT_OK && i < count; i++) merge(kind, cells[pieces[i].cell], found[i]);
	return outcome;
}
