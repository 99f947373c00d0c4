/* A guest that joins its streams to a port of this node. It connects as the job's owner, and so gains no rights. */
#include "supervisor.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static int connect_to_loopback(const char *port) {
    struct addrinfo *addresses;
    if (getaddrinfo(NULL, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses)) {
        return -1;
    }
    int connection = -1;
    for (const struct addrinfo *address = addresses; address && connection < 0; address = address->ai_next) {
        connection = socket(address->ai_family, SOCK_STREAM, 0);
        if (connection >= 0 && connect(connection, address->ai_addr, address->ai_addrlen)) {
            close(connection);
            connection = -1;
        }
    }
    freeaddrinfo(addresses);
    return connection;
}

static void copy(int from, int to) {
    static char chunk[1 << 16];
    for (ssize_t got; (got = read(from, chunk, sizeof chunk)) > 0;) {
        for (ssize_t at = 0, written; at < got; at += written) {
            if ((written = write(to, chunk + at, got - at)) < 0) {
                return;
            }
        }
    }
}

int port_carry(const char *port) {
    int connection = connect_to_loopback(port);
    pid_t sender = connection < 0 ? -1 : fork();
    if (sender < 0) {
        dprintf(STDERR_FILENO, "oar: nothing answers on port %s of the job's node yet\n", port);
        return 1;
    }
    if (sender == 0) {
        setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        copy(STDIN_FILENO, connection);
        shutdown(connection, SHUT_WR);
        return 0;
    }
    copy(connection, STDOUT_FILENO);
    kill(sender, SIGKILL);
    return 0;
}
