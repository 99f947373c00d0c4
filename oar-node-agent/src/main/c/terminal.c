/*
 * A guest's terminal, held by its stand-in. What the terminal shows goes to stdout as it is. Stdin brings frames: a
 * letter, a big-endian length of two bytes, and then keys after "i", or rows and columns after "z".
 */
#include "supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#define CHUNK 4096
/* More than a terminal can hold, and yet an end to what a process that was left behind keeps writing. */
#define LAST_CHUNKS 64

int terminal_open(const struct winsize *window, int streams[3]) {
    struct termios modes;
    int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    int slave = master < 0 || unlockpt(master) ? -1 : open(ptsname(master), O_RDWR | O_NOCTTY);
    if (slave < 0 || tcgetattr(slave, &modes)) {
        return -1;
    }
    modes.c_iflag |= IUTF8;
    streams[0] = streams[1] = streams[2] = slave;
    return tcsetattr(slave, TCSANOW, &modes) || ioctl(master, TIOCSWINSZ, window) ? -1 : master;
}

static bool read_whole(unsigned char *bytes, size_t length) {
    for (ssize_t got; length; bytes += got, length -= got) {
        if ((got = read(STDIN_FILENO, bytes, length)) <= 0) {
            return false;
        }
    }
    return true;
}

/* Returns how many keys the next frame brought, or -1 at the end of stdin. */
static int take_frame(int master, unsigned char payload[CHUNK]) {
    unsigned char header[3];
    if (!read_whole(header, sizeof header)) {
        return -1;
    }
    int length = header[1] << 8 | header[2];
    if (length > CHUNK || !read_whole(payload, length)) {
        return -1;
    }
    if (header[0] == 'z' && length == 4) {
        struct winsize window = {.ws_row = payload[0] << 8 | payload[1], .ws_col = payload[2] << 8 | payload[3]};
        ioctl(master, TIOCSWINSZ, &window);
    }
    return header[0] == 'i' ? length : 0;
}

/* Returns whether there was anything to show. With nobody to read stdout, SIGPIPE ends the process. */
static bool show(int master) {
    char chunk[CHUNK];
    ssize_t got = read(master, chunk, sizeof chunk);
    return got > 0 && write(STDOUT_FILENO, chunk, got) == got;
}

bool terminal_carry(int master, int supervisor) {
    unsigned char keys[CHUNK];
    for (int typed = 0, count = 0;;) {
        /* Keys wait while the command takes none, and its output goes on meanwhile. */
        bool typing = typed < count;
        struct pollfd watched[] = {{.fd = master, .events = typing ? POLLIN | POLLOUT : POLLIN},
                                   {.fd = STDIN_FILENO, .events = typing ? 0 : POLLIN},
                                   {.fd = supervisor, .events = POLLIN}};
        if (poll(watched, 3, -1) < 0) {
            continue;
        }
        if (watched[2].revents) {
            for (int i = 0; i < LAST_CHUNKS && show(master); i++) {
            }
            return true;
        }
        if (watched[0].revents & POLLIN) {
            show(master);
        }
        if (watched[0].revents & POLLOUT) {
            ssize_t written = write(master, keys + typed, count - typed);
            typed = written >= 0 ? typed + written : errno == EAGAIN ? typed : count;
        }
        if (watched[1].revents) {
            typed = 0;
            if (typing || (count = take_frame(master, keys)) < 0) {
                return false;
            }
        }
    }
}
