package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// HasGPU reports whether the machine has NVIDIA's driver loaded.
func HasGPU() bool {
	_, err := os.Stat("/dev/nvidiactl")
	return err == nil
}

// GPUBackends lists the builds of weft-gpu whose kernels can run here.
func GPUBackends() []string {
	if HasGPU() {
		return []string{"cpu", "cuda"}
	}
	return []string{"cpu"}
}

var downloads = regexp.MustCompile(`(?m)^go: downloading .*\n`)

// GPUPlugin builds weft-gpu for a back end, as the manual says to, and returns its path.
func GPUPlugin(t testing.TB, backend string) string {
	t.Helper()
	if backend == "cuda" {
		Program(t, "nvcc")
	} else {
		Program(t, "c++")
		installed(t, "/usr/include/thrust/sort.h")
	}
	// Kernels that cannot run here need not be optimized, which is most of the compiler's work.
	path, settings := filepath.Join(t.TempDir(), "weft-gpu"), []string{"WEFT_GPU_ARCH=sm_90", "NVCC_APPEND_FLAGS=-Xcicc -O0 -Xptxas -O0"}
	if HasGPU() {
		settings = []string{"WEFT_GPU_ARCH=native"}
	}
	build := exec.CommandContext(t.Context(), filepath.Join(Root(t), "cmd/weft-gpu/build.sh"), backend, path)
	build.Env = slices.Concat(os.Environ(), settings, []string{goFlags(t)})
	// A warning fails too.
	if output, err := build.CombinedOutput(); err != nil || len(downloads.ReplaceAll(output, nil)) > 0 {
		t.Fatalf("building weft-gpu for %s: %v\n%s", backend, err, output)
	}
	return path
}
