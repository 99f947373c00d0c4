/* A guest that joins its streams to a port of this node. It connects as the job's owner, and so gains no rights. */
#include "supervisor.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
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

/* Another user of the node may have taken the port, and must not be sent the owner's token. */
static bool is_anothers(unsigned port, const char *table) {
    FILE *sockets = fopen(table, "r");
    bool found = false;
    char line[256];
    for (unsigned local, state, owner; sockets && !found && fgets(line, sizeof line, sockets);) {
        found = sscanf(line, "%*d: %*[^:]:%x %*s %x %*s %*s %*s %u", &local, &state, &owner) == 3 && local == port &&
                state == TCP_LISTEN && owner != getuid();
    }
    if (sockets) {
        fclose(sockets);
    }
    return found;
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
    if (is_anothers(atoi(port), "/proc/net/tcp") || is_anothers(atoi(port), "/proc/net/tcp6")) {
        dprintf(STDERR_FILENO, "oar: another user listens on port %s of the job's node; give your program another\n", port);
        return 1;
    }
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
