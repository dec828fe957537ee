//go:build thrust && cuda

package main

import (
	"errors"
	"fmt"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/weftdb/weft/cmd/weft-gpu/internal/device"
	"github.com/weftdb/weft/cmd/weft-gpu/internal/thrust"
)

const (
	version        = "1+cuda"
	devicesAreGPUs = true
	// contextBytes is left for what CUDA itself keeps on a device.
	contextBytes = 768 << 20
	// assumedBytes is tried where NVML does not know what is free, as with memory that is shared with the host.
	assumedBytes = 4 << 30
)

// findDevices lists the GPUs by NVML, and keeps those that CUDA shows this process. Neither takes memory on them.
func findDevices() (devices []device.Device, err error) {
	switch status := nvml.Init(); status {
	case nvml.SUCCESS:
	case nvml.ERROR_LIBRARY_NOT_FOUND, nvml.ERROR_DRIVER_NOT_LOADED:
		return nil, errors.New("there is no NVIDIA driver")
	default:
		return nil, fmt.Errorf("the NVIDIA driver does not answer: %w", status)
	}
	defer func() { _ = nvml.Shutdown() }()
	count, status := nvml.DeviceGetCount()
	if status != nvml.SUCCESS {
		return nil, fmt.Errorf("the NVIDIA driver cannot count its GPUs: %w", status)
	}
	lack := errors.New("there is no GPU")
	for index := range count {
		if found, err := describe(index); err != nil {
			lack = fmt.Errorf("GPU %d: %w", index, err)
		} else {
			devices = append(devices, found)
		}
	}
	if len(devices) == 0 {
		return nil, lack
	}
	return devices, nil
}

func describe(index int) (none device.Device, err error) {
	handle, status := nvml.DeviceGetHandleByIndex(index)
	if status != nvml.SUCCESS {
		return none, status
	}
	pci, status := handle.GetPciInfo()
	if status != nvml.SUCCESS {
		return none, status
	}
	free := int64(assumedBytes)
	if memory, status := handle.GetMemoryInfo(); status == nvml.SUCCESS {
		free = max(0, int64(memory.Free)-contextBytes)
	}
	// NVML and CUDA number the devices differently.
	address := fmt.Sprintf("%04x:%02x:%02x.0", pci.Domain, pci.Bus, pci.Device)
	switch number, err := thrust.Find(address); {
	case err != nil:
		return none, fmt.Errorf("at %s: %w", address, err)
	case number < 0:
		return none, errors.New("CUDA does not show it to this process")
	default:
		return thrust.Device(number, free), nil
	}
}
