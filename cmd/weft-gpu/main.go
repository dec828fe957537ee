//go:build thrust

// Command weft-gpu is a plugin of Weft that sorts rows and computes their statistics on NVIDIA GPUs. build.sh builds it.
package main

import (
	"fmt"
	"math"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/cmd/weft-gpu/internal/device"
	"github.com/weftdb/weft/functions/plugin"
)

const memoryVariable = "WEFT_GPU_MEMORY"

func main() {
	var limit uint64
	if text := os.Getenv(memoryVariable); text != "" {
		var err error
		if limit, err = humanize.ParseBytes(text); err != nil || limit == 0 || limit > math.MaxInt64 {
			fmt.Fprintf(os.Stderr, "%s must be a size such as 8GB, and is %q\n", memoryVariable, text)
			os.Exit(1)
		}
	}
	plugin.Serve(plugin.Plugin{Name: "weft-gpu", Version: version, Kernels: device.NewKernels(findDevices, devicesAreGPUs, int64(limit))})
}
