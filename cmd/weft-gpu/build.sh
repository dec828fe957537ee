#!/usr/bin/env bash
# Builds weft-gpu, with its kernels for CUDA or for Thrust's CPU back end.
#
#   cmd/weft-gpu/build.sh cuda|cpu [OUTPUT]
#
#   WEFT_GPU_ARCH   the GPUs to compile for, as nvcc's -arch takes them (default all-major)
set -euo pipefail

backend=${1:-}
output=$(realpath -m "${2:-weft-gpu}")
cd "$(dirname "${BASH_SOURCE[0]}")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
	echo "$*" >&2
	exit 1
}

# Neither compiler may fuse a product and a sum, so that both back ends round alike.
case $backend in
cuda)
	nvcc=$(command -v nvcc) || fail "nvcc is not on PATH. Install the CUDA toolkit, or conda-forge's cuda-nvcc and cuda-cccl."
	toolkit=$(dirname "$(realpath "$nvcc")")/..
	for runtime in "$toolkit"/{lib64,lib,lib/*-linux-gnu}/libcudart_static.a ""; do
		[[ ! -f $runtime ]] || break
	done
	[[ $runtime ]] || fail "There is no libcudart_static.a beside $nvcc."
	"$nvcc" -std=c++17 -O3 -arch="${WEFT_GPU_ARCH:-all-major}" --threads 0 --fmad=false -Xcompiler -fPIC,-ffp-contract=off \
		-c kernels/kernels.cu -o "$work/kernels.o"
	tags=thrust,cuda libraries="$runtime -ldl -lrt -lpthread"
	# go-nvml wraps every function that NVML has deprecated.
	CGO_CFLAGS="$(go env CGO_CFLAGS) -Wno-deprecated-declarations"
	export CGO_CFLAGS
	;;
cpu)
	"${CXX:-c++}" -x c++ -std=c++17 -O3 -Wall -fPIC -ffp-contract=off -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP \
		-c kernels/kernels.cu -o "$work/kernels.o"
	tags=thrust libraries=
	;;
*)
	fail "usage: $0 cuda|cpu [OUTPUT]"
	;;
esac
CGO_ENABLED=1 go build -tags "$tags" -ldflags "-linkmode external -extldflags '$work/kernels.o $libraries -lstdc++'" -o "$output" .
