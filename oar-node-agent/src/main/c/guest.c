/*
 * Further commands inside a run, for oarsh and the like. They must be children of the run's supervisor, and a JVM
 * cannot pass descriptors. So the agent starts a stand-in, which hands its streams over and ends as the command does.
 */
#include "supervisor.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_NO_RUN 255

int guest_enter(const char *folder, const char *request) {
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGTERM);
    sigprocmask(SIG_BLOCK, &release, NULL);
    int pair[2], descriptors[GUEST_DESCRIPTORS] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    bool ready = !chdir(folder) && (descriptors[GUEST_REQUEST] = open(request, O_RDONLY)) >= 0 && !unlink(request) &&
                 !socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    if (!ready || (descriptors[GUEST_CALLER] = pair[1], order_send("enter", descriptors, GUEST_DESCRIPTORS))) {
        fputs("oar: the job has ended on this node\n", stderr);
        return EXIT_NO_RUN;
    }
    /* A JVM closes the pipes of a process that has exited, while what the command left behind may still be writing.
     * So with pipes the stand-in stays until the agent, having read them to their end, sends SIGTERM. */
    bool piped = !isatty(STDIN_FILENO);
    pid_t agent = getppid();
    for (int i = 0; i < GUEST_DESCRIPTORS; i++) {
        close(descriptors[i]);
    }
    int status;
    bool answered = read(pair[0], &status, sizeof status) == sizeof status;
    while (piped && sigtimedwait(&release, NULL, &(struct timespec){.tv_sec = 5}) < 0 && getppid() == agent) {
    }
    return !answered ? EXIT_NO_RUN : WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static struct guest {
    pid_t pid;
    int caller;
    int watcher;
    struct guest *next;
} *guests;

void guest_admit(struct plan plan, const struct owner *owner, const int descriptors[GUEST_DESCRIPTORS], int watcher) {
    struct stat file;
    char *request = fstat(descriptors[GUEST_REQUEST], &file) ? NULL : malloc(file.st_size + 1);
    struct guest *guest = malloc(sizeof *guest);
    pid_t pid = -1;
    if (request && guest && read(descriptors[GUEST_REQUEST], request, file.st_size) == file.st_size) {
        pid = child_guest(plan, owner, (struct plan){request, file.st_size}, descriptors);
    }
    free(request);
    int caller = pid > 0 ? fcntl(descriptors[GUEST_CALLER], F_DUPFD_CLOEXEC, 0) : -1;
    if (caller < 0) {
        free(guest);
        return;
    }
    *guest = (struct guest){pid, caller, watcher, guests};
    guests = guest;
    epoll_ctl(watcher, EPOLL_CTL_ADD, caller, &(struct epoll_event){EPOLLRDHUP, {.fd = caller}});
}

static void dismiss(struct guest **place) {
    struct guest *guest = *place;
    epoll_ctl(guest->watcher, EPOLL_CTL_DEL, guest->caller, NULL);
    close(guest->caller);
    *place = guest->next;
    free(guest);
}

void guest_exited(pid_t pid, int status) {
    for (struct guest **place = &guests; *place; place = &(*place)->next) {
        if ((*place)->pid == pid) {
            send((*place)->caller, &status, sizeof status, MSG_NOSIGNAL | MSG_DONTWAIT);
            dismiss(place);
            return;
        }
    }
}

void guest_caller_left(int caller) {
    for (struct guest **place = &guests; *place; place = &(*place)->next) {
        if ((*place)->caller == caller) {
            /* A child that has not made its session yet has no group of its own. */
            if (kill(-(*place)->pid, SIGHUP)) {
                kill((*place)->pid, SIGHUP);
            }
            dismiss(place);
            return;
        }
    }
}
