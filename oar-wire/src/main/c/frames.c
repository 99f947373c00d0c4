/* The bytes on the connection. Frame.java describes the frames. */
#define _GNU_SOURCE
#include "relay.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define LONGEST_FRAME (16 << 20)

int server = -1;

int write_all(int to, const char *bytes, size_t length) {
    while (length) {
        ssize_t written = to == server ? send(to, bytes, length, MSG_NOSIGNAL) : write(to, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= written;
        } else if (errno == EAGAIN && to == server) {
            give_up();
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = to, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

void send_frame(char type, const char *payload, size_t length) {
    char *frame = present(malloc(5 + length));
    uint32_t size = htonl(length);
    frame[0] = type;
    memcpy(frame + 1, &size, 4);
    memcpy(frame + 5, payload, length);
    write_all(server, frame, 5 + length);
    free(frame);
}

void send_text(char type, const char *text) {
    send_frame(type, text, strlen(text));
}

static bool receive(char *bytes, size_t length) {
    while (length) {
        ssize_t got = read(server, bytes, length);
        if (got > 0) {
            bytes += got;
            length -= got;
        } else if (got == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

char *receive_frame(char *type, size_t *length) {
    char header[5];
    uint32_t size;
    if (!receive(header, sizeof header)) {
        return NULL;
    }
    memcpy(&size, header + 1, 4);
    *type = header[0];
    if ((*length = ntohl(size)) > LONGEST_FRAME) {
        fail(1, "what listens on the socket is not an Oarlock server");
    }
    char *payload = present(calloc(1, *length + 1));
    if (!receive(payload, *length)) {
        free(payload);
        return NULL;
    }
    return payload;
}
