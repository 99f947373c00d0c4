/* What only the caller's own process can know. */
#define _GNU_SOURCE
#include "relay.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* $PWD keeps the symbolic links, which on a cluster are often the only path that every node shares. */
const char *caller_directory(void) {
    const char *spelled = getenv("PWD");
    struct stat named, actual;
    if (spelled && *spelled == '/' && !stat(spelled, &named) && !stat(".", &actual) && named.st_dev == actual.st_dev &&
        named.st_ino == actual.st_ino) {
        return spelled;
    }
    const char *resolved = getcwd(NULL, 0);
    return resolved ? resolved : "";
}

const char *caller_zone(void) {
    static char link[PATH_MAX];
    const char *zone = getenv("TZ");
    if (zone) {
        return zone;
    }
    return readlink("/etc/localtime", link, sizeof link - 1) > 0 ? link : "";
}
