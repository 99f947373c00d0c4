/* The whole relay against a server that says anything. Each text of the input is what one connection brings. */
#include "input.h"

static int master = -1, slave;

static int pretend_connect(int socket, const struct sockaddr *address, socklen_t size) {
    (void)address, (void)size;
    int pair[2];
    size_t length;
    if (front == back || choice(8) == 7) {
        errno = front == back ? ENOENT : ECONNREFUSED;
        return -1;
    }
    const char *frames = next_text(&length);
    require(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair) && write(pair[1], frames, length) == (ssize_t)length &&
                dup2(pair[0], socket) >= 0, "the harness can make a socket");
    close(pair[0]);
    return close(pair[1]);
}

static int pretend_open(const char *path, int flags, ...) {
    (void)flags;
    switch (choice(4)) {
    case 1: errno = EACCES; return -1;
    case 2: return open("/", O_RDONLY);
    case 3: return open("/dev/full", O_WRONLY);
    default: return file_with(path, strlen(path));
    }
}

static int pretend_poll(struct pollfd *watched, nfds_t count, int millis) {
    clock_millis += count ? 0 : 100 * millis;
    return count ? poll(watched, count, millis) : 0;
}

/* A pipe with a few signals waiting in it. */
static int pretend_signalfd(int known, const sigset_t *mask, int flags) {
    (void)mask, (void)flags;
    static const int numbers[] = {SIGINT, SIGWINCH, SIGUSR1, SIGHUP};
    int ends[2];
    if (known >= 0 || pipe(ends)) {
        return known;
    }
    for (unsigned left = choice(4); left; left--) {
        struct signalfd_siginfo caught = {.ssi_signo = numbers[choice(4)]};
        require(write(ends[1], &caught, sizeof caught) > 0, "the harness can send a signal");
    }
    return ends[0];
}

#define main relay_main
#define exit pretend_exit
#define raise pretend_exit
#define clock_gettime pretend_clock
#define connect pretend_connect
#define fork() (errno = EAGAIN, -1)
#define mkdir(...) (void)0
#define fts_open(...) (errno = ENOENT, NULL)
#define open pretend_open
#define poll pretend_poll
#define signalfd pretend_signalfd
#define sigprocmask(...) (void)0
#include "../oar-wire/src/main/c/caller.c"
#include "../oar-wire/src/main/c/cluster.c"
#include "../oar-wire/src/main/c/files.c"
#include "../oar-wire/src/main/c/frames.c"
#include "../oar-wire/src/main/c/program.c"
#include "../oar-wire/src/main/c/relay.c"
#include "../oar-wire/src/main/c/terminal.c"
#undef open

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (master < 0) {
        master = posix_openpt(O_RDWR | O_NOCTTY);
        require(!unlockpt(master) && (slave = open(ptsname(master), O_RDWR | O_NOCTTY | O_NONBLOCK)) >= 0,
                "the harness can make a terminal");
        setenv("OAR_DIR", "/nonexistent", 1);
    }
    begin_input(bytes, size);
    dup2(choice(2) ? slave : file_with("typed\n", 6), STDIN_FILENO);
    server = signals = -1;
    wants_input = unanswered_signal = 0;
    successor = NULL;
    if (!setjmp(ended)) {
        relay_main(3, (char *[]){"/libexec/oar-relay", "oarsub", "true", NULL});
    }
    struct termios modes;
    require(!tcgetattr(slave, &modes) && modes.c_lflag & ICANON, "the relay leaves the terminal as it found it");
    return end_input();
}
