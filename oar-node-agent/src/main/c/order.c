/* The socket on which a supervisor takes orders. Only the agent's own user can write to it. */
#include "supervisor.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const struct sockaddr_un address = {AF_UNIX, CONTROL};

union rights {
    struct cmsghdr header;
    char room[CMSG_SPACE(GUEST_DESCRIPTORS * sizeof(int))];
};

static int close_with(int socket, int result) {
    int error = errno;
    close(socket);
    errno = error;
    return result;
}

int order_listen(void) {
    int control = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (control >= 0 && bind(control, (const struct sockaddr *)&address, sizeof address)) {
        return close_with(control, -1);
    }
    return control;
}

int order_send(const char *order, const int *descriptors, size_t count) {
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0) {
        return -1;
    }
    if (connect(sender, (const struct sockaddr *)&address, sizeof address)) {
        return close_with(sender, -1);
    }
    if (!*order) {
        return close_with(sender, 0);
    }
    /* A supervisor that is stuck must not hold up the orders for the others. A guest has only itself to hold up. */
    struct timeval patience = {.tv_sec = count ? 60 : 1};
    setsockopt(sender, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    union rights rights = {.room = {0}};
    struct iovec text = {(char *)order, strlen(order)};
    struct msghdr message = {.msg_iov = &text, .msg_iovlen = 1};
    if (count) {
        message.msg_control = &rights;
        message.msg_controllen = CMSG_SPACE(count * sizeof(int));
        rights.header.cmsg_len = CMSG_LEN(count * sizeof(int));
        rights.header.cmsg_level = SOL_SOCKET;
        rights.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&rights.header), descriptors, count * sizeof(int));
    }
    return close_with(sender, sendmsg(sender, &message, MSG_NOSIGNAL) < 0 ? -1 : 0);
}

int order_receive(int control, char order[LONGEST_ORDER], int descriptors[GUEST_DESCRIPTORS]) {
    union rights rights;
    struct iovec text = {order, LONGEST_ORDER - 1};
    struct msghdr message = {.msg_iov = &text,
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_LEN(GUEST_DESCRIPTORS * sizeof(int))};
    ssize_t length = recvmsg(control, &message, MSG_CMSG_CLOEXEC);
    if (length < 0) {
        return -1;
    }
    order[length] = 0;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    size_t size = header && header->cmsg_type == SCM_RIGHTS ? header->cmsg_len - CMSG_LEN(0) : 0;
    if (size) {
        memcpy(descriptors, CMSG_DATA(header), size);
    }
    return size / sizeof(int);
}
