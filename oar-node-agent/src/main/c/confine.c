/* Holding on to a run's processes. The agent has made the cgroups and set their limits. */
#include "supervisor.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool put(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool written = write(file, text, strlen(text)) >= 0;
    close(file);
    return written;
}

bool confine_self(struct plan plan) {
    /* An agent that is shielded from the out-of-memory killer must not pass that on to a job at its limit. */
    put("/proc/self/oom_score_adj", "0");
    for (const char *file = NULL; (file = plan_next(plan, "join", file));) {
        if (!put(file, "0")) {
            return false;
        }
    }
    return true;
}

/* The new /dev/shm goes with the run's last process. Only /dev stops sharing its mounts, so automounted homes still come and go. */
void confine_shared_memory(void) {
    if (!unshare(CLONE_NEWNS) && !mount(NULL, "/dev", NULL, MS_REC | MS_SLAVE, NULL)) {
        mount("tmpfs", "/dev/shm", "tmpfs", MS_NOSUID | MS_NODEV, "mode=1777,size=100%");
    }
}

bool confine_freeze(struct plan plan, bool frozen) {
    const char *freezer = plan_next(plan, "freezer", NULL);
    return freezer && put(freezer, plan_text(plan, frozen ? "frozen" : "thawed"));
}

#define LOAD(to, field) \
    (struct bpf_insn){BPF_LDX | BPF_MEM | BPF_W, to, BPF_REG_1, offsetof(struct bpf_cgroup_dev_ctx, field), 0}
#define SKIP_UNLESS(reg, value, count) (struct bpf_insn){BPF_JMP | BPF_JNE | BPF_K, reg, 0, count, value}
#define ANSWER(allowed) (struct bpf_insn){BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, allowed}
#define EXIT (struct bpf_insn){BPF_JMP | BPF_EXIT, 0, 0, 0, 0}
#define MOST_DEVICES 800

/* Cgroup v2 has no file for device rules. It asks a BPF program, which here refuses the listed character devices. */
bool confine_devices(struct plan plan) {
    const char *folder = plan_next(plan, "filter", NULL);
    if (!folder) {
        return true;
    }
    static struct bpf_insn code[6 + 5 * MOST_DEVICES];
    struct bpf_insn *next = code;
    *next++ = LOAD(BPF_REG_2, access_type);
    *next++ = (struct bpf_insn){BPF_ALU | BPF_AND | BPF_K, BPF_REG_2, 0, 0, 0xFFFF};
    *next++ = LOAD(BPF_REG_3, major);
    *next++ = LOAD(BPF_REG_4, minor);
    int count = 0, major, minor;
    for (const char *device = NULL; (device = plan_next(plan, "deny", device));) {
        if (++count > MOST_DEVICES || sscanf(device, "%d:%d", &major, &minor) != 2) {
            return false;
        }
        *next++ = SKIP_UNLESS(BPF_REG_2, BPF_DEVCG_DEV_CHAR, 4);
        *next++ = SKIP_UNLESS(BPF_REG_3, major, 3);
        *next++ = SKIP_UNLESS(BPF_REG_4, minor, 2);
        *next++ = ANSWER(0);
        *next++ = EXIT;
    }
    *next++ = ANSWER(1);
    *next++ = EXIT;

    /* The kernel wants every unused byte of the union to be zero, which an initialiser does not promise. */
    union bpf_attr call;
    memset(&call, 0, sizeof call);
    call.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
    call.insns = (uintptr_t)code;
    call.insn_cnt = next - code;
    call.license = (uintptr_t) "";
    int program = syscall(SYS_bpf, BPF_PROG_LOAD, &call, sizeof call);
    int cgroup = program < 0 ? -1 : open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (cgroup < 0) {
        return false;
    }
    memset(&call, 0, sizeof call);
    call.target_fd = cgroup;
    call.attach_bpf_fd = program;
    call.attach_type = BPF_CGROUP_DEVICE;
    call.attach_flags = BPF_F_ALLOW_MULTI;
    bool attached = !syscall(SYS_bpf, BPF_PROG_ATTACH, &call, sizeof call);
    close(cgroup);
    close(program);
    return attached;
}

struct process {
    pid_t pid, parent;
    unsigned long long born; /* in ticks since the boot, which tells it from a later process with its pid */
    unsigned long handled; /* a bit for each of the signals 1 to 31 that it has a handler for */
    bool relay;
};

#define SKIP_5 " %*s %*s %*s %*s %*s"

static struct process describe(pid_t pid) {
    struct process process = {.pid = pid};
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return process;
    }
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = 0;
    /* The name comes first, and may hold anything, brackets included. Fields 4, 22 and 34 are wanted. */
    const char *after_name = strrchr(text, ')');
    if (after_name) {
        process.relay = strstr(text, " (oar-relay) ");
        sscanf(after_name, ") %*c %d" SKIP_5 SKIP_5 SKIP_5 " %*s %*s %llu" SKIP_5 SKIP_5 " %*s %lu", &process.parent,
               &process.born, &process.handled);
    }
    return process;
}

static size_t list_processes(struct process **list) {
    size_t count = 0, room = 0;
    DIR *proc = opendir("/proc");
    for (struct dirent *entry; proc && (entry = readdir(proc));) {
        pid_t pid = atoi(entry->d_name);
        if (pid <= 0) {
            continue;
        }
        if (count == room) {
            struct process *larger = reallocarray(*list, room = 2 * room + 256, sizeof **list);
            if (!larger) {
                break;
            }
            *list = larger;
        }
        (*list)[count++] = describe(pid);
    }
    if (proc) {
        closedir(proc);
    }
    return count;
}

static bool handles(struct process process, int number) {
    return number >= 1 && number <= 31 && process.handled >> (number - 1) & 1;
}

/* HANDLERS are the first on each branch that handle the signal. */
enum audience { EVERYONE, NO_RELAYS, HANDLERS };

/* Returns whether there was one. */
static bool signal_descendants(pid_t parent, int number, enum audience audience) {
    struct process *list = NULL;
    size_t count = list_processes(&list), found = 0;
    bool any = false;
    /* Breadth first: the descendants gather at the front of the list, parents before children. */
    for (size_t visited = 0;; parent = list[visited++].pid) {
        for (size_t i = found; i < count; i++) {
            if (list[i].parent != parent) {
                continue;
            }
            struct process child = list[i];
            bool last = audience == HANDLERS && handles(child, number);
            bool meant = last || audience == EVERYONE || (audience == NO_RELAYS && !child.relay);
            /* The list takes a while to make, and meanwhile a pid may have gone to a stranger. */
            if (meant && describe(child.pid).born == child.born) {
                kill(child.pid, number);
                any = true;
            }
            if (!last) {
                list[i] = list[found];
                list[found++] = child;
            }
        }
        if (visited == found) {
            break;
        }
    }
    free(list);
    return any;
}

/* The supervisor is a subreaper, so the run's processes are its descendants, whatever they did to get away. */
void confine_signal_all(int number) {
    signal_descendants(getpid(), number, EVERYONE);
}

void confine_signal_all_but_relays(int number) {
    signal_descendants(getpid(), number, NO_RELAYS);
}

void confine_signal_tree(pid_t top, int number) {
    signal_descendants(top, number, EVERYONE);
    kill(top, number);
}

/* In "train >log" or a script the command is a shell, which the signal would kill while the program never heard of it. */
void confine_signal_command(pid_t command, int number) {
    if (handles(describe(command), number) || !signal_descendants(command, number, HANDLERS)) {
        kill(command, number);
    }
}
