package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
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

// GPUPlugin builds weft-gpu for a back end, as the manual says to, and returns its path.
func GPUPlugin(t testing.TB, backend string) string {
	t.Helper()
	if backend == "cuda" {
		Program(t, "nvcc")
	} else {
		Program(t, "c++")
		installed(t, "/usr/include/thrust/sort.h")
	}
	path, arch := filepath.Join(t.TempDir(), "weft-gpu"), "sm_90"
	if HasGPU() {
		arch = "native"
	}
	build := exec.CommandContext(t.Context(), filepath.Join(Root(t), "cmd/weft-gpu/build.sh"), backend, path)
	build.Env = append(os.Environ(), "WEFT_GPU_ARCH="+arch)
	// A warning fails too.
	if output, err := build.CombinedOutput(); err != nil || len(output) > 0 {
		t.Fatalf("building weft-gpu for %s: %v\n%s", backend, err, output)
	}
	return path
}
