/*
 * The supervisor as root, on a pretend kernel: the input is its plan, its orders and its guests' requests, and chooses
 * what happens next and which calls fail. At a fork it may follow the child. Nothing is started, signalled or written.
 */
#include "input.h"

#include <sched.h>
#include <sys/mount.h>

#define SELF 100
#define FIRST_CHILD 1000
#define MOST_CHILDREN 16
#define STRANGER 5000
#define USER 1234

static struct kernel {
    uid_t uid;
    gid_t gid;
    bool has_groups, in_child, confined;
    bool alive[MOST_CHILDREN], killed[MOST_CHILDREN];
    int forks, listed, signals[2], control[2], trouble, caller, idle_rounds;
} kernel;

static bool fails(void) {
    errno = EIO;
    return choice(32) == 31;
}

static int might_fail(void) {
    return fails() ? -1 : 0;
}

static void check_path(const char *path);
static void check_exec(char *const arguments[], char *const variables[]);
static int pretend_wait(struct epoll_event *event, int millis);

static pid_t pretend_fork(void) {
    if (kernel.forks == MOST_CHILDREN || fails()) {
        return -1;
    }
    kernel.in_child = choice(4) == 3;
    kernel.alive[kernel.forks] = true;
    return kernel.in_child ? 0 : FIRST_CHILD + kernel.forks++;
}

static int pretend_kill(pid_t pid, int number) {
    int child = abs(pid) - FIRST_CHILD;
    require(child >= 0 && child < kernel.forks && kernel.alive[child], "only the run's own processes are signalled");
    kernel.killed[child] |= number == SIGKILL;
    return might_fail();
}

static pid_t pretend_waitpid(int *status) {
    pid_t none = -1;
    for (int child = 0; child < kernel.forks; child++) {
        if (kernel.alive[child] && (kernel.killed[child] || choice(8) == 7)) {
            kernel.alive[child] = false;
            *status = choice(256) << 8 | choice(128);
            return FIRST_CHILD + child;
        }
        none = kernel.alive[child] ? 0 : none;
    }
    return none;
}

/* Lists the children, and then a stranger. */
static struct dirent *pretend_readdir(void) {
    static struct dirent entry;
    while (kernel.listed < kernel.forks && !kernel.alive[kernel.listed]) {
        kernel.listed++;
    }
    snprintf(entry.d_name, sizeof entry.d_name, "%d", kernel.listed < kernel.forks ? FIRST_CHILD + kernel.listed : STRANGER);
    return kernel.listed++ <= kernel.forks ? &entry : NULL;
}

/* A process chooses its own name, and may make it look like the fields that follow. */
static int process_status(int pid) {
    char name[16] = {0}, text[128];
    for (unsigned at = 0, length = choice(16); at < length; at++) {
        name[at] = ") S100(\n"[choice(8)];
    }
    return file_with(text, snprintf(text, sizeof text, "%d (%s) S %d 1 1\n", pid, name, pid == STRANGER ? 1 : SELF));
}

static int pretend_open(const char *path, int flags, ...) {
    int pid;
    if (flags == (O_RDONLY | O_CLOEXEC) && sscanf(path, "/proc/%d/stat", &pid) == 1) {
        return process_status(pid);
    }
    check_path(path);
    return fails() ? -1 : file_with("", 0);
}

static int pretend_fstat(int file, struct stat *status) {
    int result = fstat(file, status);
    status->st_uid = 0;
    status->st_mode = (status->st_mode & S_IFMT) | 0700;
    return result;
}

static struct passwd *pretend_account(const char *name) {
    static struct passwd account;
    account = (struct passwd){.pw_name = "someone", .pw_dir = "/home", .pw_shell = choice(2) ? "" : "sh"};
    account.pw_uid = account.pw_gid = strcmp(name, "root") ? USER : 0;
    return fails() ? NULL : &account;
}

/* The real order matters: once the user id has gone, nothing else can be changed. */
static int pretend_change(unsigned *id, unsigned value) {
    return kernel.uid != 0 || fails() ? -1 : (*id = value, 0);
}

static int pretend_pipe(int ends[2]) {
    kernel.trouble = ends[0] = choice(4) == 3 ? file_with("stdout No such file", 19) : file_with("", 0);
    ends[1] = file_with("", 0);
    return might_fail();
}

static int pretend_watch(int operation, int descriptor, const struct epoll_event *event) {
    if (operation == EPOLL_CTL_ADD && event->events == EPOLLRDHUP) {
        kernel.caller = descriptor;
    } else if (operation == EPOLL_CTL_DEL) {
        *(descriptor == kernel.trouble ? &kernel.trouble : &kernel.caller) = 0;
    }
    return 0;
}

#define main supervisor_main
#define _exit pretend_exit
#define bind(socket, address, size) might_fail()
#define chdir(path) (check_path(path), might_fail())
#define chown(...) might_fail()
#define clock_gettime pretend_clock
#define closedir(folder) (void)0
#define connect(socket, address, size) (errno = ECONNREFUSED, -1)
#define dup2(from, to) ((void)(from), (void)(to), might_fail())
#define epoll_ctl(watcher, operation, descriptor, ...) pretend_watch(operation, descriptor, __VA_ARGS__)
#define epoll_wait(watcher, event, count, millis) pretend_wait(event, millis)
#define execl(path, ...) check_exec((char *const *) (const char *[]){__VA_ARGS__}, environ)
#define execv(path, ...) check_exec(__VA_ARGS__, environ)
#define execvp(path, ...) check_exec(__VA_ARGS__, environ)
#define fchdir(folder) might_fail()
#define fchown(file, uid, gid) ((void)(uid), might_fail())
#define fork pretend_fork
#define fstat pretend_fstat
#define geteuid() kernel.uid
#define getpid() SELF
#define getpwnam pretend_account
#define getpwuid(uid) NULL
#define initgroups(name, gid) (kernel.uid != 0 || fails() ? -1 : (kernel.has_groups = true, 0))
#define isatty(stream) (choice(2) == 1)
#define kill pretend_kill
#define mkdir(...) might_fail()
#define mkfifoat(...) might_fail()
#define mount(...) might_fail()
#define open pretend_open
#define openat(folder, ...) pretend_open(__VA_ARGS__)
#define opendir(path) (kernel.listed = 0, (DIR *)&kernel)
#define pipe2(ends, flags) pretend_pipe(ends)
#define prctl(...) might_fail()
#define readdir(folder) pretend_readdir()
#define setresgid(id, ...) pretend_change(&kernel.gid, id)
#define setresuid(id, ...) pretend_change(&kernel.uid, id)
#define setsid might_fail
#define signal(...) (void)0
#define signalfd(...) kernel.signals[0]
#define sigprocmask(...) (void)0
#define syscall(...) (fails() ? -1 : bpf_calls++ % 2 ? 0 : file_with("", 0))
#define umask(mask) (void)0
#define unlink(path) might_fail()
#define unshare(flags) might_fail()
#define waitpid(which, status, flags) pretend_waitpid(status)
static int bpf_calls;

#define confine_self real_confine_self
#include "../oar-node-agent/src/main/c/confine.c"
#undef confine_self
static bool confine_self(struct plan plan) {
    return kernel.confined = real_confine_self(plan);
}
#include "../oar-node-agent/src/main/c/child.c"
#include "../oar-node-agent/src/main/c/guest.c"
#include "../oar-node-agent/src/main/c/order.c"
#include "../oar-node-agent/src/main/c/owner.c"
#include "../oar-node-agent/src/main/c/plan.c"
#include "../oar-node-agent/src/main/c/run.c"
#include "../oar-node-agent/src/main/c/source.c"
#include "../oar-node-agent/src/main/c/terminal.c"
#define cuda_try() 1
#define port_carry(port) 1
#define start spawn
#define events spawner_events
#include "../oar-node-agent/src/main/c/main.c"
#undef dup2

static bool is_the_owner(void) {
    return kernel.in_child && kernel.confined && kernel.has_groups && kernel.uid == owner.uid && kernel.gid == owner.gid;
}

static void check_path(const char *path) {
    bool owners = path == owner.home || path == plan_next(plan, "directory", NULL) ||
                  path == plan_next(plan, "stdout", NULL) || path == plan_next(plan, "stderr", NULL);
    require(!owners || is_the_owner(), "the owner's paths are used only as the owner, inside the run");
}

static void check_exec(char *const arguments[], char *const variables[]) {
    require(is_the_owner() && (owner.uid != 0 || plan_number(plan, "root")), "a program runs only as the owner, inside the run");
    /* As the kernel would, so that the sanitizer sees each byte read. */
    size_t bytes = 0;
    for (int list = 0; list < 2; list++) {
        for (char *const *word = list ? variables : arguments; *word; word++) {
            bytes += strlen(*word);
        }
    }
    require(bytes > 0, "a program has a name");
}

static void send_order(const char *order, size_t length, const int *descriptors, size_t count) {
    union rights rights = {.header = {CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&rights.header), descriptors, count * sizeof(int));
    struct msghdr message = {.msg_iov = &(struct iovec){(char *)order, length}, .msg_iovlen = 1};
    message.msg_control = &rights;
    message.msg_controllen = count ? CMSG_SPACE(count * sizeof(int)) : 0;
    sendmsg(kernel.control[1], &message, 0);
}

/* Once the input is used up only time passes, and a stop comes, after which the run must end. */
static int pretend_wait(struct epoll_event *event, int millis) {
    require(millis >= 0 && kernel.idle_rounds < 100, "a run that is stopped ends");
    size_t length = 4;
    const char *text = "stop";
    int happening = front < back ? choice(6) : kernel.idle_rounds++ ? 2 : 0, files[GUEST_DESCRIPTORS] = {0};
    if (happening < 2 && !kernel.idle_rounds) {
        text = next_text(&length);
    }
    event->data.fd = happening < 2 ? kernel.control[0] : happening == 3 ? kernel.trouble : happening == 4 ? kernel.caller : 0;
    if (happening == 0) {
        send_order(text, length, files, 0);
    } else if (happening == 1) {
        int request = file_with(text, length);
        for (int i = 0; i < GUEST_DESCRIPTORS; i++) {
            files[i] = request;
        }
        send_order("enter", 5, files, GUEST_DESCRIPTORS - choice(3));
        close(request);
    } else if (happening == 5) {
        struct signalfd_siginfo caught = {.ssi_signo = choice(2) ? SIGTERM : SIGCHLD};
        event->data.fd = write(kernel.signals[1], &caught, sizeof caught) > 0 ? kernel.signals[0] : 0;
    }
    /* A long grace time would take more rounds than it is worth. */
    clock_millis = event->data.fd ? clock_millis + 1 : kernel.idle_rounds && kill_at != NEVER ? kill_at : clock_millis + millis;
    return event->data.fd != 0;
}

static void forget_the_last_run(void) {
    for (struct guest *next; guests; guests = next) {
        next = guests->next;
        free(guests);
    }
    kernel = (struct kernel){0};
    plan = (struct plan){"", 0};
    owner = (struct owner){0};
    command = started = checkpointed = attended = terminated = owes_note = ending[0] = bpf_calls = 0;
    trouble = -1;
    suspended_at = kill_at = NEVER;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    forget_the_last_run();
    begin_input(bytes, size);
    unsigned role = choice(8);
    size_t length;
    const char *text = next_text(&length);
    /* A copy of the exact size, so that the sanitizer sees a read past its end. */
    char *first = memcpy(malloc(length), text, length);
    require(!socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, kernel.control) &&
                !socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, kernel.signals), "the harness can make sockets");
    dup2(file_with(first, length), STDIN_FILENO);
    if (setjmp(ended)) {
        /* The program has exited. */
    } else if (role == 7) {
        terminal_carry(file_with("shown", 5), choice(4) == 3 ? file_with("", 0) : -1);
    } else if (role == 6) {
        kernel.forks = MOST_CHILDREN;
        rewind(stdin);
        supervisor_main(3, (char *[]){"oar-supervisor", "serve", "spool", NULL});
    } else {
        supervise((struct plan){first, length}, "run", kernel.control[0], file_with("", 0));
    }
    free(first);
    return end_input();
}
