/*
 * Further commands inside a run, for oarsh and the like. They must be children of the run's supervisor, and a JVM
 * cannot pass descriptors. So the agent starts a stand-in, which hands its streams over and ends as the command does.
 */
#include "supervisor.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_NO_RUN 255

/* What a stand-in is told when its command has ended. */
struct farewell {
    int status;
    char cause[16]; /* why the run is ending, if it is */
};

/* A person at a terminal is told why it went away. */
static void explain(const char *cause) {
    if (!strcmp(cause, "walltime")) {
        dprintf(STDOUT_FILENO, "\r\noar: the job has reached its walltime\r\n");
    } else if (*cause) {
        dprintf(STDOUT_FILENO, "\r\noar: the job has ended; oarstat -fj says why\r\n");
    }
}

int guest_enter(const char *folder, const char *request, const struct winsize *window) {
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGTERM);
    sigprocmask(SIG_BLOCK, &release, NULL);
    int pair[2], master = -1, descriptors[GUEST_DESCRIPTORS] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    bool ready = !chdir(folder) && (descriptors[GUEST_REQUEST] = open(request, O_RDONLY)) >= 0 && !unlink(request) &&
                 !socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    if (ready && window && (master = terminal_open(window, descriptors)) < 0) {
        perror("oar: cannot open a terminal on this node");
        return EXIT_NO_RUN;
    }
    if (!ready || (descriptors[GUEST_CALLER] = pair[1], order_send("enter", descriptors, GUEST_DESCRIPTORS))) {
        fputs("oar: the job has ended on this node\n", stderr);
        return EXIT_NO_RUN;
    }
    pid_t agent = getppid();
    /* A terminal stays open here, so that a command which closes it and opens it again does not hang it up. */
    for (int i = window ? GUEST_REQUEST : 0; i < GUEST_DESCRIPTORS; i++) {
        close(descriptors[i]);
    }
    if (window && !terminal_carry(master, pair[0])) {
        return 128 + SIGHUP;
    }
    struct farewell told = {0};
    bool answered = read(pair[0], &told, sizeof told) == sizeof told;
    if (window) {
        explain(answered ? told.cause : "gone");
    }
    /* A JVM closes the pipes of a process that has exited, while what the command left behind may still be writing.
     * So with pipes the stand-in stays until the agent, having read them to their end, sends SIGTERM. */
    while (!window && sigtimedwait(&release, NULL, &(struct timespec){.tv_sec = 5}) < 0 && getppid() == agent) {
    }
    return !answered ? EXIT_NO_RUN : WIFEXITED(told.status) ? WEXITSTATUS(told.status) : 128 + WTERMSIG(told.status);
}

static struct guest {
    pid_t pid;
    int caller;
    int watcher;
    enum guest_role role;
    bool terminal;
    char tag[40]; /* empty unless it is a task of oarrun */
    struct guest *next;
} *guests;

enum guest_role guest_admit(struct plan plan, const struct owner *owner, const int descriptors[GUEST_DESCRIPTORS], int watcher) {
    struct stat file;
    bool sized = !fstat(descriptors[GUEST_REQUEST], &file) && S_ISREG(file.st_mode) && file.st_size <= LONGEST_PLAN;
    char *bytes = sized ? malloc(file.st_size + 1) : NULL;
    struct guest *guest = malloc(sizeof *guest);
    int caller = fcntl(descriptors[GUEST_CALLER], F_DUPFD_CLOEXEC, 0);
    pid_t pid = -1;
    enum guest_role role = GUEST_PLAIN;
    char tag[sizeof guest->tag] = "";
    if (bytes && guest && caller >= 0 && read(descriptors[GUEST_REQUEST], bytes, file.st_size) == file.st_size) {
        struct plan request = {bytes, file.st_size};
        if (plan_number(request, "main") && plan_number(plan, "await")) {
            role = plan_number(request, "status") ? GUEST_MAIN_WITH_STATUS : GUEST_MAIN;
        }
        snprintf(tag, sizeof tag, "%s", plan_text(request, "tag"));
        pid = child_guest(plan, owner, request, descriptors);
    }
    free(bytes);
    if (pid < 0) {
        free(guest);
        close(caller);
        return GUEST_PLAIN;
    }
    *guest = (struct guest){pid, caller, watcher, role, isatty(descriptors[STDIN_FILENO]), "", guests};
    memcpy(guest->tag, tag, sizeof tag);
    guests = guest;
    epoll_ctl(watcher, EPOLL_CTL_ADD, caller, &(struct epoll_event){EPOLLRDHUP, {.fd = caller}});
    return role;
}

static enum guest_role dismiss(struct guest **place) {
    struct guest *guest = *place;
    enum guest_role role = guest->role;
    epoll_ctl(guest->watcher, EPOLL_CTL_DEL, guest->caller, NULL);
    close(guest->caller);
    *place = guest->next;
    free(guest);
    return role;
}

/* A child that has not made its session yet has no group of its own. */
static void hang_up(const struct guest *guest) {
    if (kill(-guest->pid, SIGHUP)) {
        kill(guest->pid, SIGHUP);
    }
}

enum guest_role guest_exited(pid_t pid, int status, const char *cause) {
    for (struct guest **place = &guests; *place; place = &(*place)->next) {
        if ((*place)->pid == pid) {
            /* What a task leaves behind would hold its output open, and so keep its failure from being seen. */
            if (*(*place)->tag && !*cause) {
                kill(-pid, SIGKILL);
            }
            struct farewell told = {.status = status};
            memcpy(told.cause, cause, strnlen(cause, sizeof told.cause - 1));
            send((*place)->caller, &told, sizeof told, MSG_NOSIGNAL | MSG_DONTWAIT);
            return dismiss(place);
        }
    }
    return GUEST_PLAIN;
}

enum guest_role guest_caller_left(int caller) {
    for (struct guest **place = &guests; *place; place = &(*place)->next) {
        if ((*place)->caller == caller) {
            hang_up(*place);
            return dismiss(place);
        }
    }
    return GUEST_PLAIN;
}

void guest_signal(const char *tag, int number) {
    for (const struct guest *guest = guests; guest; guest = guest->next) {
        if (strcmp(guest->tag, tag)) {
            continue;
        }
        if (number == SIGUSR1 || number == SIGUSR2) {
            confine_signal_command(guest->pid, number);
        } else {
            confine_signal_tree(guest->pid, number);
        }
    }
}

void guest_signal_tasks(int number) {
    for (const struct guest *guest = guests; guest; guest = guest->next) {
        if (*guest->tag) {
            confine_signal_tree(guest->pid, number);
        }
    }
}

void guest_hang_up_terminals(void) {
    for (const struct guest *guest = guests; guest; guest = guest->next) {
        if (guest->terminal) {
            hang_up(guest);
        }
    }
}
