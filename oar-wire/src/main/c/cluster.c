/* Finds the cluster's socket, and decides whether to trust whoever listens on it. */
#define _GNU_SOURCE
#include "relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SYSTEM_DIRECTORY "/var/lib/oarlock"
#define SERVICE_ACCOUNT "oarlock"

static const char *sockets[2];
static const char *directory;
static bool named_by_caller;

static bool has(const char *folder, const char *name) {
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

static bool has_socket(const char *folder) {
    return has(folder, sockets[0]) || has(folder, sockets[1]);
}

void cluster_choose(void) {
    /* Running jobs use these, and must not depend on the server. */
    bool local = !strcmp(command_name, "oarsh") || !strcmp(command_name, "oarconnect") ||
                 !strcmp(command_name, "oarprint") || !strcmp(command_name, "oarrun");
    sockets[local] = "server.sock";
    sockets[!local] = "agent.sock";
    if (directory) {
        return;
    }
    directory = getenv("OAR_DIR");
    named_by_caller = directory && *directory;
    if (named_by_caller) {
        return;
    }
    static char personal[PATH_MAX];
    const char *home = getenv("HOME");
    snprintf(personal, sizeof personal, "%s/.oarlock", home ? home : "");
    directory = home && has_socket(personal) ? personal : SYSTEM_DIRECTORY;
}

static void say_how_to_start(void) {
    /* "oar up" would turn a shared cluster's directory into a personal one, or hide that cluster from its caller. */
    if (has_socket(directory) && !has(directory, "up.lock")) {
        fputs("Try again later, or ask an administrator to look at oarlock-server and this host's oarlock-agent.\n", stderr);
    } else if (!strcmp(directory, SYSTEM_DIRECTORY)) {
        fputs("Start a personal cluster with \"oar up\", or set OAR_DIR to the directory of another.\n", stderr);
    } else if (named_by_caller) {
        fputs("Start it with: oar up --dir \"$OAR_DIR\"\n", stderr);
    } else {
        fputs("Start it with: oar up\n", stderr);
    }
}

static _Noreturn void no_server(void) {
    if (named_by_caller) {
        fprintf(stderr, "%s: no server is running in %s (OAR_DIR).\n", command_name, directory);
    } else {
        fprintf(stderr, "%s: no server is running.\n", command_name);
    }
    say_how_to_start();
    exit(EXIT_UNREACHABLE);
}

void cluster_say_waiting(void) {
    fprintf(stderr, "%s: waiting for the server in %s to come back...\n", command_name, directory);
}

void cluster_give_up(void) {
    fprintf(stderr, "%s: the server in %s does not answer.\n", command_name, directory);
    say_how_to_start();
    exit(EXIT_UNREACHABLE);
}

/* The listener gets the caller's environment and may ask for the caller's files. */
static void check_listener(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size)) {
        fail(EXIT_UNREACHABLE, "cannot tell who listens in %s: %s", directory, strerror(errno));
    }
    if (named_by_caller || peer.uid == 0 || peer.uid == geteuid()) {
        return;
    }
    const struct passwd *service = getpwnam(SERVICE_ACCOUNT);
    if (!service || service->pw_uid != peer.uid) {
        fail(EXIT_UNREACHABLE, "the server in %s belongs to another user (uid %u). To trust it, set OAR_DIR to that directory",
             directory, peer.uid);
    }
}

/* Returns the connection, or minus the error number. */
static int connect_to(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int folder = -1;
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", directory, name) >= (int)sizeof address.sun_path) {
        /* An address holds 107 bytes, so a longer path goes through a descriptor. */
        if ((folder = open(directory, O_PATH | O_DIRECTORY)) < 0) {
            return -errno;
        }
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    }
    int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connection < 0) {
        fail(EXIT_UNREACHABLE, "cannot make a socket: %s", strerror(errno));
    }
    /* A frozen server takes no more bytes, and in the end no more connections. */
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = PATIENCE_IN_DOUBT_SECONDS}, sizeof(struct timeval));
    int error = connect(connection, (struct sockaddr *)&address, sizeof address) ? errno : 0;
    if (folder >= 0) {
        close(folder);
    }
    if (error) {
        close(connection);
        return -error;
    }
    return connection;
}

int cluster_connect(void) {
    bool found = false;
    for (int i = 0; i < 2; i++) {
        int connection = connect_to(sockets[i]);
        if (connection >= 0) {
            check_listener(connection);
            return connection;
        }
        if (connection == -ECONNREFUSED || connection == -EINTR || connection == -EAGAIN) {
            found = true;
        } else if (connection != -ENOENT && connection != -ENOTDIR) {
            fail(EXIT_UNREACHABLE, "cannot reach the server in %s: %s", directory, strerror(-connection));
        }
    }
    /* A server that dies or restarts leaves its socket behind. Only "oar down" removes it. */
    if (!found) {
        no_server();
    }
    return -1;
}
