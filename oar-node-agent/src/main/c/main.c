/*
 * The spawner, which lives as long as the agent. Forking this small process is several times quicker than a JVM's way
 * of starting a program. A request on stdin is a line "start|order FOLDER LENGTH" and then that many bytes.
 */
#include "supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define EVENTS "events"

static int spool, events;

static void start(const char *name, struct plan plan) {
    /* A name can be bound only once, so however often it is asked for, a run has one supervisor. */
    int control = order_listen();
    if (control < 0 && errno == EADDRINUSE) {
        return;
    }
    pid_t pid = control < 0 ? -1 : fork();
    if (pid == 0) {
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        for (int stream = 0; stream < 3; stream++) {
            if (dup2(nothing, stream) < 0) {
                _exit(1);
            }
        }
        close(nothing);
        close(spool);
        supervise(plan, name, control, events);
    }
    if (pid < 0) {
        dprintf(events, "failed %s %s\n", name, strerror(errno));
    }
    if (control >= 0) {
        close(control);
    }
}

static void carry_out(const char *verb, const char *name, struct plan body) {
    if (fchdir(spool) || chdir(name)) {
        dprintf(events, "gone %s\n", name);
    } else if (!strcmp(verb, "start")) {
        start(name, body);
    } else if (order_send(body.bytes, NULL, 0) && (errno == ECONNREFUSED || errno == ENOENT)) {
        dprintf(events, "gone %s\n", name);
    }
}

static int serve(const char *folder) {
    /* Jobs must not inherit what the agent's starter ignored or blocked, nor get the Ctrl-C of its terminal. */
    for (int number = 1; number < NSIG; number++) {
        signal(number, number == SIGCHLD ? SIG_IGN : SIG_DFL);
    }
    setsid();
    umask(077);
    /* A JVM raises its limit on open files, and select() breaks past 1024. Jobs get the one that bin/oar started with. */
    struct rlimit files;
    const char *usual = getenv("OAR_OPEN_FILES");
    if (usual && atol(usual) > 0 && !getrlimit(RLIMIT_NOFILE, &files)) {
        files.rlim_cur = atol(usual);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    /* Open for reading too, the pipe takes news while no agent listens. */
    if ((spool = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        (mkfifoat(spool, EVENTS, 0600) && errno != EEXIST) ||
        (events = openat(spool, EVENTS, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0) {
        printf("cannot use %s: %s\n", folder, strerror(errno));
        return 1;
    }
    owner_warm_up();
    puts("ready");
    fflush(stdout);

    char line[320], verb[8], name[256];
    size_t size;
    while (fgets(line, sizeof line, stdin) && sscanf(line, "%7s %255s %8zu", verb, name, &size) == 3) {
        char *body = size > LONGEST_PLAN ? NULL : malloc(size + 1);
        if (!body || fread(body, 1, size, stdin) != size) {
            free(body);
            return 1;
        }
        body[size] = 0;
        carry_out(verb, name, (struct plan){body, size});
        free(body);
    }
    return 0;
}

int main(int count, char **arguments) {
    if (count == 3 && !strcmp(arguments[1], "serve")) {
        return serve(arguments[2]);
    }
    if (count == 4 && !strcmp(arguments[1], "enter")) {
        return guest_enter(arguments[2], arguments[3], NULL);
    }
    if (count == 6 && !strcmp(arguments[1], "enter")) {
        struct winsize window = {.ws_row = atoi(arguments[4]), .ws_col = atoi(arguments[5])};
        return guest_enter(arguments[2], arguments[3], &window);
    }
    if (count == 3 && !strcmp(arguments[1], "port")) {
        return port_carry(arguments[2]);
    }
    if (count == 2 && !strcmp(arguments[1], "try-cuda")) {
        return cuda_try();
    }
    if (count == 3 && !strcmp(arguments[1], "can-filter")) {
        char *entry;
        int length = asprintf(&entry, "filter=%s", arguments[2]);
        return length < 0 || !confine_devices((struct plan){entry, length + 1});
    }
    if (count == 5 && (!strcmp(arguments[1], "list") || !strcmp(arguments[1], "read"))) {
        char *entries;
        int length = asprintf(&entries, "user=%s%croot=%s%cpath=%s", arguments[2], 0, arguments[3], 0, arguments[4]);
        return length < 0 || source_send((struct plan){entries, length + 1}, !strcmp(arguments[1], "read"));
    }
    if (count >= 3 && !strcmp(arguments[1], "admit")) {
        return source_admit(arguments[2], arguments + 3, count - 3);
    }
    fputs("This program is a part of Oarlock's agent. Start that with \"oar agent\".\n", stderr);
    return 2;
}
