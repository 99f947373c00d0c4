/* What the two harnesses share. Include it before the code under test. */
#pragma once
#define _GNU_SOURCE

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

/* Texts are taken from the front of the input and choices from its back, so that a change to one spares the other. */
static const uint8_t *front, *back;
static jmp_buf ended;
static long long clock_millis;
static int first_descriptor;

static unsigned choice(unsigned among) {
    return front < back ? *--back % among : 0;
}

/* Up to the next "~~", or to the end. Sets the length. */
static const char *next_text(size_t *length) {
    const uint8_t *start = front, *mark = memmem(front, back - front, "~~", 2);
    front = mark ? mark + 2 : back;
    *length = (mark ? mark : back) - start;
    return (const char *)start;
}

static void require(bool holds, const char *promise) {
    if (!holds) {
        extern void __sanitizer_report_error_summary(const char *);
        __sanitizer_report_error_summary(promise);
        abort();
    }
}

/* No path that the input chose ever reaches the file system. */
static int file_with(const void *bytes, size_t length) {
    int file = memfd_create("fuzz", 0);
    require(file >= 0 && pwrite(file, bytes, length, 0) == (ssize_t)length, "the harness can make a file");
    return file;
}

static _Noreturn void pretend_exit(int status) {
    (void)status;
    longjmp(ended, 1);
}

static int pretend_clock(clockid_t clock, struct timespec *now) {
    (void)clock;
    *now = (struct timespec){clock_millis / 1000, clock_millis % 1000 * 1000000};
    return 0;
}

static void begin_input(const uint8_t *bytes, size_t size) {
    front = bytes;
    back = bytes + size;
    clock_millis = 1000;
    close(first_descriptor = dup(STDERR_FILENO));
}

static int end_input(void) {
    closefrom(first_descriptor);
    return 0;
}
