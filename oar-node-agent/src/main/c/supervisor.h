/*
 * The supervisor: what a JVM cannot do for a job, and what must go on while the agent is down.
 *
 * The agent starts one spawner, which forks one supervisor for each run. A supervisor works in its run's spool folder.
 * It takes orders on the datagram socket "control", appends what happens to the file "status", and then writes the
 * folder's name to the spool's pipe "events". It runs as root, and touches a user's files only in a child that has
 * become that user.
 */
#pragma once
#define _GNU_SOURCE

#include <stdbool.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/types.h>

#define CONTROL "control"
#define LONGEST_ORDER 512
#define LONGEST_PLAN (32 << 20)
#define LARGEST_NUMBER (1LL << 56)

/* plan.c: what the agent decided, as "key=value" entries that each end in a zero byte. A key may repeat. */
struct plan {
    const char *bytes;
    size_t size;
};
/* The next value of a key after the value `previous`, or the first if that is NULL. */
const char *plan_next(struct plan plan, const char *key, const char *previous);
const char *plan_text(struct plan plan, const char *key);
/* 0 if it is missing, and never so large that a sum of a few could overflow. */
long long plan_number(struct plan plan, const char *key);

/* owner.c */
struct owner {
    const char *name, *home, *shell;
    uid_t uid;
    gid_t gid;
};
void owner_warm_up(void);
/* Returns NULL, or why this user's jobs cannot run here. Then errno is 0, unless the fault is the node's. */
const char *owner_find(struct plan plan, struct owner *owner);
/* Returns false, with errno set, unless the process is now the owner for good. */
bool owner_become(const struct owner *owner);

/* confine.c */
bool confine_devices(struct plan plan);
/* Does nothing where the supervisor may not mount. */
void confine_shared_memory(void);
bool confine_self(struct plan plan);
/* Returns false if the run has no freezer. */
bool confine_freeze(struct plan plan, bool frozen);
void confine_signal_all(int number);
/* The relay of an srun would pass the signal on to tasks that have had it. */
void confine_signal_all_but_relays(int number);
/* To a process and all beneath it. */
void confine_signal_tree(pid_t top, int number);
/* To the command, unless it has no handler for the signal and programs that it has started do. */
void confine_signal_command(pid_t command, int number);

/* child.c: each function forks, and returns the child's pid or -1. */
/* The run's command. Why it could not start is written to `trouble`, which is closed otherwise. */
pid_t child_command(struct plan plan, const struct owner *owner, int trouble);
/* A further command, on the three given streams. */
pid_t child_guest(struct plan plan, const struct owner *owner, struct plan request, const int streams[3]);
/* Appends a line to the job's stderr. */
pid_t child_note(struct plan plan, const struct owner *owner, const char *text);

/* guest.c: further commands inside a run. The order "enter" carries their streams, their request and a socket. */
enum { GUEST_REQUEST = 3, GUEST_CALLER, GUEST_DESCRIPTORS };
/* The caller's side, in a process of its own, which ends with the command's status. With no window it uses pipes. */
int guest_enter(const char *folder, const char *request, const struct winsize *window);
/* An interactive run ends with its main guest, and may take that one's status for its own. */
enum guest_role { GUEST_PLAIN, GUEST_MAIN, GUEST_MAIN_WITH_STATUS };
/* These three return the guest's role. */
enum guest_role guest_admit(struct plan plan, const struct owner *owner, const int descriptors[GUEST_DESCRIPTORS], int watcher);
enum guest_role guest_exited(pid_t pid, int status, const char *cause);
enum guest_role guest_caller_left(int caller);
/* To the task of oarrun that has this tag. */
void guest_signal(const char *tag, int number);
/* To every task, and all beneath it. */
void guest_signal_tasks(int number);
/* A shell at a terminal ignores SIGTERM. */
void guest_hang_up_terminals(void);

/* cuda.c: prints a line for each GPU that CUDA shows, after writing to its memory and reading that back. */
int cuda_try(void);

/* port.c: returns the process's exit status. */
int port_carry(const char *port);

/* terminal.c */
/* Returns the master, and sets the streams to the slave, or returns -1. */
int terminal_open(const struct winsize *window, int streams[3]);
/* Returns true once the supervisor has a last word, or false if the agent has hung up. */
bool terminal_carry(int master, int supervisor);

/* order.c */
/* Both work in the current folder, and return -1 with errno set on failure. An empty order only tests for a listener. */
int order_listen(void);
int order_send(const char *order, const int *descriptors, size_t count);
/* Returns how many descriptors came with the order, or -1 if none is waiting. */
int order_receive(int control, char order[LONGEST_ORDER], int descriptors[GUEST_DESCRIPTORS]);

/* source.c: each returns the process's exit status, having said on stderr what went wrong. */
/* Becomes the plan's user, and prints "d|f|x SIZE IDENTITY NAME", a zero byte and perhaps the contents for each entry. */
int source_send(struct plan plan, bool contents);
/* Lets these users into a folder, and no others. */
int source_admit(const char *folder, char **users, int count);

/* run.c */
_Noreturn void supervise(struct plan plan, const char *name, int control, int events);
