/* One run, from its start until no process of it is left. The clock is here so that it holds while the agent is down. */
#include "supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NEVER LLONG_MAX
#define NOTE_MILLIS 2000
#define SETUP_MILLIS 2000
#define LONGEST_PAUSE_MILLIS 2000

static struct plan plan;
static struct owner owner;
static const char *name;
static int events, status_file, watcher;

static pid_t command;    /* 0 if there is none, or no longer */
static int trouble = -1; /* open until the command has started or failed to */
static bool started, checkpointed;
static bool attended; /* the terminal of an interactive run has come */

/* Milliseconds on the monotonic clock. A suspension moves `began` forward by its length. */
static long long began, walltime, grace, suspended_at = NEVER, kill_at = NEVER;

static char ending[256]; /* why the run is ending, once it is */
static bool terminated, owes_note;

static long long millis(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Returns whether the line is in the file. The agent also looks now and then, so a full pipe only delays the news. */
__attribute__((format(printf, 1, 2))) static bool record(const char *format, ...) {
    va_list values;
    va_start(values, format);
    bool written = vdprintf(status_file, format, values) > 0;
    va_end(values);
    dprintf(events, "changed %s\n", name);
    return written;
}

/* The status exists nowhere else, so with the disk full it waits for room, unless the folder itself is gone. */
static _Noreturn void finish(void) {
    long long now = millis(CLOCK_REALTIME);
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    long long cpu = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000LL + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1000;
    while (!record("\ncpu %lld\nended %lld %s.\n", cpu, now, ending) && !access(CONTROL, F_OK)) {
        sleep(1);
    }
    _exit(0);
}

static _Noreturn void fail(const char *step, const char *detail) {
    snprintf(ending, sizeof ending, "%s %s", step, detail);
    finish();
}

static void end_because(const char *cause) {
    if (!*ending) {
        snprintf(ending, sizeof ending, "%.255s", cause);
        owes_note = command != 0;
    }
}

/* The start is dated from the launch, since the job has held its resources from then on. */
static void mark_started(void) {
    if (!started) {
        started = true;
        record("started %lld\n", millis(CLOCK_REALTIME) - (millis(CLOCK_MONOTONIC) - began));
    }
}

static void hear_from_command(void) {
    char why[sizeof ending] = {0};
    ssize_t length = read(trouble, why, sizeof why - 1);
    epoll_ctl(watcher, EPOLL_CTL_DEL, trouble, NULL);
    close(trouble);
    trouble = -1;
    if (length > 0) {
        command = 0;
        end_because(why);
    } else {
        mark_started();
    }
}

/* Returns whether any process is left. */
static bool reap(void) {
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == command && trouble >= 0) {
            hear_from_command();
        }
        enum guest_role role = pid == command ? GUEST_PLAIN : guest_exited(pid, status, ending);
        if (pid == command || role == GUEST_MAIN_WITH_STATUS) {
            char cause[32];
            snprintf(cause, sizeof cause, "exited %d", status);
            command = pid == command ? 0 : command;
            end_because(cause);
        } else if (role == GUEST_MAIN) {
            end_because("left");
        }
    }
    return pid == 0;
}

/* The targets are those of SignalTarget.java. */
static void send_signal(const char *target, int number, const char *note) {
    if (*ending) {
        return;
    }
    if (!strcmp(target, "TASKS")) {
        guest_signal_tasks(number);
    } else if (!strcmp(target, "ALL")) {
        confine_signal_all_but_relays(number);
    } else if (command && !strcmp(target, "SCRIPT")) {
        kill(command, number);
    } else if (command) {
        confine_signal_command(command, number);
        child_note(plan, &owner, note);
    }
}

static void suspend(void) {
    if (!confine_freeze(plan, true)) {
        /* The second round catches what was forked during the first. */
        confine_signal_all(SIGSTOP);
        confine_signal_all(SIGSTOP);
    }
    suspended_at = millis(CLOCK_MONOTONIC);
    record("suspended\n");
}

static void resume(void) {
    if (!confine_freeze(plan, false)) {
        confine_signal_all(SIGCONT);
    }
    began += millis(CLOCK_MONOTONIC) - suspended_at;
    suspended_at = NEVER;
    record("resumed\n");
}

static void obey(const char *order) {
    int number, note = 0;
    long long value;
    char tag[40];
    if (!strcmp(order, "stop")) {
        end_because("stopped");
    } else if (sscanf(order, "disk %lld", &value) == 1) {
        /* With a grace time it would go on writing. */
        grace = 0;
        end_because(order);
    } else if (!strcmp(order, "suspend") && suspended_at == NEVER) {
        suspend();
    } else if (!strcmp(order, "resume") && suspended_at != NEVER) {
        resume();
    } else if (sscanf(order, "walltime %lld", &value) == 1 && value >= 0 && value <= LARGEST_NUMBER) {
        /* A job that was told to save itself, and then given more time, is told again before its new end. */
        checkpointed &= value <= walltime;
        walltime = value;
    } else if (sscanf(order, "signal %d %n", &number, &note) == 1 && note) {
        send_signal("COMMAND", number, order + note);
    } else if (sscanf(order, "aim %39s %d", tag, &number) == 2) {
        send_signal(tag, number, "");
    } else if (sscanf(order, "task %39s %d", tag, &number) == 2) {
        guest_signal(tag, number);
    }
}

static void take_orders(int control) {
    char order[LONGEST_ORDER];
    int descriptors[GUEST_DESCRIPTORS];
    for (int count; (count = order_receive(control, order, descriptors)) >= 0;) {
        if (*ending) {
            /* Nothing may start, stop or postpone anything now. */
        } else if (count == GUEST_DESCRIPTORS) {
            attended |= guest_admit(plan, &owner, descriptors, watcher) != GUEST_PLAIN;
        } else {
            obey(order);
        }
        while (count > 0) {
            close(descriptors[--count]);
        }
    }
}

static void take_signals(int signals) {
    struct signalfd_siginfo signal;
    while (read(signals, &signal, sizeof signal) > 0) {
        if (signal.ssi_signo == SIGTERM) {
            end_because("shutdown");
        }
    }
}

/* Returns when to look at the clock again. */
static long long keep_time(long long now) {
    if (suspended_at != NEVER) {
        return NEVER;
    }
    /* A command that blocks on its folder or its output, as on a FIFO or a hung mount, is shown and charged as running. */
    if (!started && now >= began + SETUP_MILLIS) {
        mark_started();
    } else if (!started && walltime > SETUP_MILLIS) {
        return began + SETUP_MILLIS;
    }
    long long end = began + walltime, notice = plan_number(plan, "checkpoint");
    const char *target = plan_text(plan, "checkpoint-target");
    bool due = notice && started && (command || *target) && !checkpointed;
    long long patience = attended ? 0 : plan_number(plan, "await");
    if (now >= end) {
        end_because("walltime");
    } else if (patience && now >= began + patience) {
        end_because("abandoned");
    } else if (patience && patience < walltime) {
        return began + patience;
    } else if (due && now >= end - notice) {
        checkpointed = true;
        send_signal(target, plan_number(plan, "checkpoint-signal"), plan_text(plan, "checkpoint-note"));
        record("checkpointed\n");
    } else if (due) {
        return end - notice;
    }
    return end;
}

/* SIGTERM, the grace time, then SIGKILL for as long as it takes. Returns when to go on. */
static long long wind_down(long long now, bool any_left) {
    static long long pause = 10;
    if (!any_left) {
        if (!owes_note || !started || child_note(plan, &owner, "KILLED") < 0) {
            finish();
        }
        owes_note = false;
        terminated = true;
        kill_at = now + NOTE_MILLIS;
    } else if (!terminated) {
        terminated = true;
        kill_at = now + grace;
        /* A frozen or stopped process could not use its grace time. */
        confine_freeze(plan, false);
        confine_signal_all(SIGCONT);
        confine_signal_all(SIGTERM);
        guest_hang_up_terminals();
    } else if (now >= kill_at) {
        /* Frozen, nothing can outrun the list by forking. */
        confine_freeze(plan, true);
        confine_signal_all(SIGKILL);
        confine_freeze(plan, false);
        kill_at = now + pause;
        pause = pause < LONGEST_PAUSE_MILLIS ? 2 * pause : pause;
    }
    return kill_at;
}

static bool watch(int descriptor) {
    return !epoll_ctl(watcher, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.fd = descriptor}});
}

/* Others may write to the folder above, so what is given away is the folder that was made, whatever has its name. */
static bool make_scratch(const char *path) {
    struct stat made;
    int folder = mkdir(path, 0700) ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
        return false;
    }
    errno = EEXIST;
    bool given = geteuid() != 0 || (!fstat(folder, &made) && made.st_uid == 0 && (made.st_mode & 0777) == 0700 &&
                                    !fchown(folder, owner.uid, owner.gid));
    int error = errno;
    close(folder);
    errno = error;
    return given;
}

static void prepare(void) {
    const char *refusal = owner_find(plan, &owner);
    if (refusal) {
        fail(errno ? "launch" : "account", refusal);
    }
    if (!make_scratch(plan_text(plan, "scratch"))) {
        fail("scratch", strerror(errno));
    }
    const char *script = plan_next(plan, "script", NULL);
    if (script && geteuid() == 0 && chown(script, owner.uid, owner.gid)) {
        fail("launch", strerror(errno));
    }
    if (plan_number(plan, "shm")) {
        confine_shared_memory();
    }
    if (!confine_devices(plan)) {
        fail("devices", strerror(errno));
    }
    if (dprintf(status_file, "supervisor %d\n", getpid()) < 0) {
        fail("launch", strerror(errno));
    }
}

static void start(void) {
    began = millis(CLOCK_MONOTONIC);
    walltime = plan_number(plan, "walltime");
    grace = plan_number(plan, "grace");
    if (!plan_next(plan, "line", NULL)) {
        mark_started();
        return;
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) || !watch(ends[0]) || (command = child_command(plan, &owner, ends[1])) < 0) {
        fail("launch", strerror(errno));
    }
    close(ends[1]);
    trouble = ends[0];
}

_Noreturn void supervise(struct plan given, const char *folder, int control, int pipe) {
    plan = given;
    name = folder;
    events = pipe;
    if ((status_file = open("status", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) < 0) {
        _exit(1);
    }
    char title[16];
    snprintf(title, sizeof title, "oar-job-%s", plan_text(plan, "job"));
    prctl(PR_SET_NAME, title);

    sigset_t blocked;
    sigfillset(&blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    signal(SIGCHLD, SIG_DFL);
    int signals = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
    watcher = epoll_create1(EPOLL_CLOEXEC);
    if (setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) || !watch(signals) || !watch(control)) {
        fail("launch", strerror(errno));
    }
    prepare();
    start();

    while (true) {
        bool any_left = reap();
        long long now = millis(CLOCK_MONOTONIC), next = *ending ? NEVER : keep_time(now);
        if (*ending) {
            next = wind_down(now, any_left);
        }
        struct epoll_event event;
        if (epoll_wait(watcher, &event, 1, next - now > INT_MAX ? INT_MAX : next > now ? next - now : 0) < 1) {
            continue;
        }
        if (event.data.fd == signals) {
            take_signals(signals);
        } else if (event.data.fd == control) {
            /* A command that has just ended by itself keeps its own status, even if a stop is waiting. */
            reap();
            take_orders(control);
        } else if (event.data.fd == trouble) {
            hear_from_command();
        } else if (guest_caller_left(event.data.fd) != GUEST_PLAIN) {
            end_because("left");
        }
    }
}
