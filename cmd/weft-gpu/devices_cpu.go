//go:build thrust && !cuda

package main

import (
	"github.com/weftdb/weft/cmd/weft-gpu/internal/device"
	"github.com/weftdb/weft/cmd/weft-gpu/internal/thrust"
)

const (
	version        = "1+cpu"
	devicesAreGPUs = false
	// heapBytes is the memory of the device that Thrust's CPU back end stands in for.
	heapBytes = 1 << 30
)

func findDevices() ([]device.Device, error) { return []device.Device{thrust.Device(0, heapBytes)}, nil }
