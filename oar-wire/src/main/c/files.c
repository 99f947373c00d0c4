/* Files that the server asks for, which are opened here, with the caller's rights. */
#define _GNU_SOURCE
#include "relay.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Sends the file in pieces. Returns "", or what went wrong. */
static const char *send_contents(int file, long long limit) {
    static char chunk[CHUNK];
    struct stat status;
    if (fstat(file, &status)) {
        return strerror(errno);
    }
    if (S_ISREG(status.st_mode) && status.st_size > limit) {
        return "limit";
    }
    unrepeatable |= file == STDIN_FILENO || !S_ISREG(status.st_mode);
    for (;;) {
        ssize_t got = read(file, chunk, sizeof chunk);
        if (got <= 0) {
            return got ? strerror(errno) : "";
        }
        if ((limit -= got) < 0) {
            return "limit";
        }
        send_frame('D', chunk, got);
    }
}

/* The end is looked at too, for an installer that has an archive after its script. */
static bool is_text(int file) {
    static char sample[CHUNK];
    struct stat status;
    if (fstat(file, &status) || !S_ISREG(status.st_mode)) {
        return false;
    }
    ssize_t start = pread(file, sample, CHUNK / 2, 0);
    ssize_t end = start < 0 ? -1 : pread(file, sample + start, CHUNK / 2, status.st_size - start);
    return end >= 0 && !memchr(sample, 0, start + end);
}

void read_file(const char *request) {
    char *path;
    long long limit = strtoll(request, &path, 10);
    path += *path == ' ';
    bool text = *request == '+';
    int file = strcmp(path, "-") ? open(path, O_RDONLY | O_NOCTTY | (text ? O_NONBLOCK : 0)) : STDIN_FILENO;
    send_text('F', file < 0 ? strerror(errno) : text && !is_text(file) ? "it is not text" : send_contents(file, limit));
    if (file > STDIN_FILENO) {
        close(file);
    }
}

/* What cannot be read within the folder counts for nothing: whoever comes to use it will be told. */
void list_folder(const char *request) {
    char *path, line[512];
    long long limit = strtoll(request, &path, 10), bytes = 0;
    FTS *walk = fts_open((char *[]){path + (*path == ' '), NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    const char *problem = walk ? "" : strerror(errno);
    for (const FTSENT *entry; !*problem && (entry = fts_read(walk));) {
        bytes += entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0;
        if (entry->fts_level == 0 && entry->fts_errno) {
            problem = strerror(entry->fts_errno);
        } else if (entry->fts_level == 1 && entry->fts_info != FTS_D) {
            int length = snprintf(line, sizeof line, "%lld %.255s", bytes, entry->fts_name) + 1;
            bytes = 0;
            if ((limit -= length) < 0) {
                problem = "limit";
            } else {
                send_frame('D', line, length);
            }
        }
    }
    send_text('F', problem);
    if (walk) {
        fts_close(walk);
    }
}

void make_folders_for(const char *file) {
    char *path = present(strdup(file));
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
    free(path);
}

void write_file(const char *request, size_t length, int how) {
    size_t start = strlen(request) + 1;
    int file = open(request, O_WRONLY | O_CREAT | O_NOCTTY | how, 0666);
    int error = file < 0 ? errno : write_all(file, request + start, length < start ? 0 : length - start);
    if (file >= 0 && close(file) && !error) {
        error = errno;
    }
    send_text('F', error ? strerror(error) : "");
}

const char *print_growth(int to, const char *path) {
    static char chunk[CHUNK];
    static off_t copied[STDERR_FILENO + 1];
    struct stat status;
    /* NFS shows what another host wrote only to a file that is opened anew. */
    int file = open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
    int error = file < 0 || fstat(file, &status) ? errno : 0;
    if (!error && S_ISREG(status.st_mode)) {
        copied[to] = status.st_size < copied[to] ? 0 : copied[to];
        for (ssize_t got = 1; got > 0 && copied[to] < status.st_size;) {
            if ((got = pread(file, chunk, sizeof chunk, copied[to])) < 0) {
                error = errno;
            } else if (write_all(to, chunk, got)) {
                fail(1, "cannot write the output: %s", strerror(errno));
            } else {
                copied[to] += got;
            }
        }
    }
    if (file >= 0) {
        close(file);
    }
    return error ? strerror(error) : "";
}
