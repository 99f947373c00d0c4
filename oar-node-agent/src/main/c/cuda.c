/* For "oar selftest". It loads the driver's own library, so neither the build nor the host needs the CUDA toolkit. */
#include "supervisor.h"

#include <dlfcn.h>
#include <stdio.h>

#define PATTERN 0x0a710c4bu

static void *driver;

/* Calls a function of the driver API with these types of argument. Each returns 0, or the number of an error. */
#define CALL(name, types, ...) passed(name, dlsym(driver, name) ? ((int(*) types)dlsym(driver, name))(__VA_ARGS__) : -1)

static bool passed(const char *name, int error) {
    if (error) {
        printf("error %d from %s\n", error, name);
    }
    return !error;
}

static bool try_device(int ordinal) {
    int device;
    unsigned char id[16];
    void *context;
    unsigned long long memory;
    unsigned read_back = 0;
    if (!CALL("cuDeviceGet", (int *, int), &device, ordinal) ||
        !CALL(dlsym(driver, "cuDeviceGetUuid_v2") ? "cuDeviceGetUuid_v2" : "cuDeviceGetUuid", (void *, int), id, device) ||
        !CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, device) || !CALL("cuCtxSetCurrent", (void *), context) ||
        !CALL("cuMemAlloc_v2", (unsigned long long *, size_t), &memory, sizeof read_back) ||
        !CALL("cuMemsetD32_v2", (unsigned long long, unsigned, size_t), memory, PATTERN, 1) ||
        !CALL("cuMemcpyDtoH_v2", (void *, unsigned long long, size_t), &read_back, memory, sizeof read_back) ||
        !passed("reading back", read_back != PATTERN)) {
        return false;
    }
    for (size_t at = 0; at < sizeof id; at++) {
        printf("%s%02x", at == 4 || at == 6 || at == 8 || at == 10 ? "-" : "", id[at]);
    }
    putchar('\n');
    return true;
}

int cuda_try(void) {
    if (!(driver = dlopen("libcuda.so.1", RTLD_NOW))) {
        puts("no libcuda");
        return 1;
    }
    int count = 0;
    bool works = CALL("cuInit", (unsigned), 0) && CALL("cuDeviceGetCount", (int *), &count);
    for (int ordinal = 0; works && ordinal < count; ordinal++) {
        works = try_device(ordinal);
    }
    return !works;
}
