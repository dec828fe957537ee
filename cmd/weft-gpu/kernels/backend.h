// All that differs between CUDA and Thrust's CPU back end: where memory lies, and how it is copied.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>

#ifdef __CUDACC__

#include <cuda_runtime.h>
#include <thrust/system/cuda/execution_policy.h>

#define ANYWHERE __host__ __device__

inline void check(cudaError_t status) {
	if (status == cudaSuccess) return;
	// Thrust would take an error that is left standing for one of its next launch.
	cudaGetLastError();
	if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
	throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void nothing() {}

class Backend {
public:
	static int find(const char *pci_address) {
		int device = -1;
		cudaError_t status = cudaDeviceGetByPCIBusId(&device, pci_address);
		if (status == cudaErrorInvalidDevice || status == cudaErrorNoDevice) {
			cudaGetLastError();
			return -1;
		}
		check(status);
		return device;
	}

	void open(int device, size_t bytes) {
		device_ = device;
		enter();
		// A thread that waits for the device must leave its core to those that encode.
		check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
		check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
		nothing<<<1, 1, 0, stream_>>>();
		check(cudaGetLastError());
		wait();
		check(cudaMalloc(&memory_, bytes));
	}

	~Backend() {
		cudaSetDevice(device_);
		cudaFree(memory_);
		if (stream_) cudaStreamDestroy(stream_);
		cudaGetLastError();
	}

	// The current device belongs to the thread, and Go calls from any.
	void enter() { check(cudaSetDevice(device_)); }
	void wait() { check(cudaStreamSynchronize(stream_)); }
	void upload(void *to, const void *from, size_t bytes) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_)); }
	void download(void *to, const void *from, size_t bytes) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_)); }
	template <class Allocator> auto policy(Allocator &allocator) { return thrust::cuda::par(allocator).on(stream_); }
	char *memory() const { return static_cast<char *>(memory_); }

private:
	int device_ = 0;
	cudaStream_t stream_ = nullptr;
	void *memory_ = nullptr;
};

#else

#include <thrust/system/cpp/execution_policy.h>

#define ANYWHERE

// The "device" is a block of the heap. Rows are copied to it all the same, so that a test of this is a test of the batches.
class Backend {
public:
	static int find(const char *) { return -1; }

	void open(int, size_t bytes) {
		if (!(memory_ = std::malloc(bytes))) throw std::bad_alloc();
	}

	~Backend() { std::free(memory_); }

	void enter() {}
	void wait() {}
	void upload(void *to, const void *from, size_t bytes) { std::memcpy(to, from, bytes); }
	void download(void *to, const void *from, size_t bytes) { std::memcpy(to, from, bytes); }
	template <class Allocator> auto policy(Allocator &allocator) { return thrust::cpp::par(allocator); }
	char *memory() const { return static_cast<char *>(memory_); }

private:
	void *memory_ = nullptr;
};

#endif
