// Stands in for NVIDIA's libnvidia-ml.so.1, with as many GPUs as the macro GPUS says.
static const struct pci {
	char legacy_address[16];
	unsigned domain, bus, device;
} place = {"", 0xab, 0x3b, 2};

int nvmlInit_v2(void) { return 0; }
int nvmlShutdown(void) { return 0; }
const char *nvmlErrorString(int status) { return "an error"; }
int nvmlDeviceGetCount_v2(unsigned *count) { return *count = GPUS, 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, const void **handle) { return *handle = &place, 0; }
int nvmlDeviceGetPciInfo_v3(const struct pci *handle, struct pci *info) { return *info = *handle, 0; }
int nvmlDeviceGetMemoryInfo(void *handle, unsigned long long total_free_used[3]) { return total_free_used[1] = 8ull << 30, 0; }
