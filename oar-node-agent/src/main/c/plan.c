#include "supervisor.h"

#include <stdlib.h>
#include <string.h>

const char *plan_next(struct plan plan, const char *key, const char *previous) {
    const char *end = plan.bytes + plan.size;
    size_t length = strlen(key);
    const char *entry = previous ? previous + strlen(previous) + 1 : plan.bytes;
    for (const char *zero; entry < end && (zero = memchr(entry, 0, end - entry)); entry = zero + 1) {
        if (!strncmp(entry, key, length) && entry[length] == '=') {
            return entry + length + 1;
        }
    }
    return NULL;
}

const char *plan_text(struct plan plan, const char *key) {
    const char *value = plan_next(plan, key, NULL);
    return value ? value : "";
}

long long plan_number(struct plan plan, const char *key) {
    long long number = strtoll(plan_text(plan, key), NULL, 10);
    return number < 0 ? 0 : number > LARGEST_NUMBER ? LARGEST_NUMBER : number;
}
