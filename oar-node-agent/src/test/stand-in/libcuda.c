/* Stands in for NVIDIA's libcuda.so.1, with two GPUs. With BAD_MEMORY set, they lose what is written. */
#include <stdlib.h>
#include <string.h>

static unsigned word;

int cuInit(unsigned flags) { return flags != 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = 0xa0 + ordinal, 0; }
int cuDeviceGetUuid_v2(void *id, int device) { return memset(id, device, 16), 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return *context = &word, device < 0xa0; }
int cuCtxSetCurrent(void *context) { return context != &word; }
int cuMemAlloc_v2(unsigned long long *memory, size_t bytes) { return *memory = 1ULL << 40, bytes != sizeof word; }
int cuMemsetD32_v2(unsigned long long memory, unsigned value, size_t count) {
    word = getenv("BAD_MEMORY") ? 0 : value;
    return memory != 1ULL << 40 || count != 1;
}
int cuMemcpyDtoH_v2(void *to, unsigned long long memory, size_t bytes) { return memcpy(to, &word, bytes), memory != 1ULL << 40; }
