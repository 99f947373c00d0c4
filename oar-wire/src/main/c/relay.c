/* The conversation. Frame.java describes the frames, and Invocation.java the first of them. */
#define _GNU_SOURCE
#include "relay.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define CHUNK 65536
#define LONGEST_FRAME (16 << 20)
#define RETRY_MILLISECONDS 50
#define QUIET_SECONDS 2
#define PATIENCE_SECONDS 6
/* Whoever says "try again" is alive, and a failover or a large restart fits in this. */
#define PATIENCE_WHEN_BUSY_SECONDS 20
/* Once a command was sent it may have taken effect, and only the server can tell. */
#define PATIENCE_IN_DOUBT_SECONDS 60

const char *command_name;

static int server = -1;
static char key[33];
static bool sent_before;
static char *note;              /* what the command needs to carry on after a restart */
static bool unrepeatable;       /* output was shown, or input used up */
static unsigned long long shown; /* bytes of stdout so far */
static char *busy;              /* why the server asked for another try */
static char **successor;        /* the name and arguments of a command that is to take this one's place */

static bool wants_input;
static int signals = -1;
static sigset_t forwarded, inherited;
static int unanswered_signal;
static bool raw;
static struct termios cooked;

static void restore_terminal(void) {
    if (raw) {
        tcsetattr(STDIN_FILENO, TCSADRAIN, &cooked);
        raw = false;
    }
}

void fail(int status, const char *format, ...) {
    va_list values;
    restore_terminal();
    fprintf(stderr, "%s: ", command_name);
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputs(".\n", stderr);
    exit(status);
}

static void *present(void *allocated) {
    if (!allocated) {
        fail(1, "out of memory");
    }
    return allocated;
}

/* Returns 0 or an error number. */
static int write_all(int to, const char *bytes, size_t length) {
    while (length) {
        ssize_t written = to == server ? send(to, bytes, length, MSG_NOSIGNAL) : write(to, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = to, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* A failure to send shows as the end of the stream at the next read. */
static void send_frame(char type, const char *payload, size_t length) {
    char *frame = present(malloc(5 + length));
    uint32_t size = htonl(length);
    frame[0] = type;
    memcpy(frame + 1, &size, 4);
    memcpy(frame + 5, payload, length);
    write_all(server, frame, 5 + length);
    free(frame);
}

static void send_text(char type, const char *text) {
    send_frame(type, text, strlen(text));
}

static bool receive(char *bytes, size_t length) {
    while (length) {
        ssize_t got = read(server, bytes, length);
        if (got > 0) {
            bytes += got;
            length -= got;
        } else if (got == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

static void send_invocation(char **arguments) {
    int count = 0;
    while (arguments[count]) {
        count++;
    }
    char *payload;
    size_t length;
    time_t now = time(NULL);
    struct tm local;
    FILE *fields = present(open_memstream(&payload, &length));
    fprintf(fields, "%s%c%s%c%s%c%d%c", PROTOCOL_VERSION, 0, command_name, 0, key, 0, sent_before, 0);
    fprintf(fields, "%s%c%llu%c%s%c", note ? note : "", 0, shown, 0, caller_directory(), 0);
    fprintf(fields, "%s%c%ld%c%d%c", caller_zone(), 0, localtime_r(&now, &local) ? local.tm_gmtoff : 0, 0, count, 0);
    for (int i = 0; i < count; i++) {
        fwrite(arguments[i], 1, strlen(arguments[i]) + 1, fields);
    }
    for (char **variable = environ; *variable; variable++) {
        fwrite(*variable, 1, strlen(*variable) + 1, fields);
    }
    fclose(fields);
    send_frame('H', payload, length);
    free(payload);
    sent_before = true;
}

/* Sends the file in pieces. Returns "", or what went wrong. */
static const char *send_contents(int file, long long limit) {
    static char chunk[CHUNK];
    struct stat status;
    if (fstat(file, &status)) {
        return strerror(errno);
    }
    if (S_ISREG(status.st_mode) && status.st_size > limit) {
        return "limit";
    }
    unrepeatable |= file == STDIN_FILENO || !S_ISREG(status.st_mode);
    for (;;) {
        ssize_t got = read(file, chunk, sizeof chunk);
        if (got <= 0) {
            return got ? strerror(errno) : "";
        }
        if ((limit -= got) < 0) {
            return "limit";
        }
        send_frame('D', chunk, got);
    }
}

static void read_file(const char *request) {
    char *path;
    long long limit = strtoll(request, &path, 10);
    path += *path == ' ';
    int file = strcmp(path, "-") ? open(path, O_RDONLY | O_NOCTTY) : STDIN_FILENO;
    send_text('F', file < 0 ? strerror(errno) : send_contents(file, limit));
    if (file > STDIN_FILENO) {
        close(file);
    }
}

/* What cannot be read within the folder counts for nothing: whoever comes to use it will be told. */
static void list_folder(const char *request) {
    char *path, line[512];
    long long limit = strtoll(request, &path, 10), bytes = 0;
    FTS *walk = fts_open((char *[]){path + (*path == ' '), NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    const char *problem = walk ? "" : strerror(errno);
    for (const FTSENT *entry; !*problem && (entry = fts_read(walk));) {
        bytes += entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0;
        if (entry->fts_level == 0 && entry->fts_errno) {
            problem = strerror(entry->fts_errno);
        } else if (entry->fts_level == 1 && entry->fts_info != FTS_D) {
            int length = snprintf(line, sizeof line, "%lld %.255s", bytes, entry->fts_name) + 1;
            bytes = 0;
            if ((limit -= length) < 0) {
                problem = "limit";
            } else {
                send_frame('D', line, length);
            }
        }
    }
    send_text('F', problem);
    if (walk) {
        fts_close(walk);
    }
}

static void write_file(const char *request, size_t length, int how) {
    size_t start = strlen(request) + 1;
    int file = open(request, O_WRONLY | O_CREAT | O_NOCTTY | how, 0666);
    int error = file < 0 ? errno : write_all(file, request + start, length < start ? 0 : length - start);
    if (file >= 0 && close(file) && !error) {
        error = errno;
    }
    send_text('F', error ? strerror(error) : "");
}

static void send_input(void) {
    static char chunk[CHUNK];
    ssize_t got = read(STDIN_FILENO, chunk, sizeof chunk);
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) {
        return;
    }
    wants_input = false;
    unrepeatable = true;
    send_frame('I', chunk, got < 0 ? 0 : got);
}

static void send_window_size(void) {
    struct winsize window = {0};
    char text[16];
    ioctl(STDIN_FILENO, TIOCGWINSZ, &window);
    snprintf(text, sizeof text, "%u %u", window.ws_row, window.ws_col);
    send_text('Z', text);
}

static void forward_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
    sigemptyset(&forwarded);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        /* What nohup or the shell has ignored stays ignored. */
        if (!sigaction(numbers[i], NULL, &action) && action.sa_handler != SIG_IGN) {
            sigaddset(&forwarded, numbers[i]);
        }
    }
    if ((signals = signalfd(signals, &forwarded, 0)) >= 0) {
        sigprocmask(SIG_BLOCK, &forwarded, NULL);
    }
}

/* A shell stops its loop only for a child that the signal really ended. */
static _Noreturn void die_of(int number) {
    restore_terminal();
    sigprocmask(SIG_SETMASK, &inherited, NULL);
    raise(number);
    exit(128 + number);
}

static void send_signal(void) {
    struct signalfd_siginfo caught;
    char text[16];
    if (read(signals, &caught, sizeof caught) != sizeof caught) {
        return;
    }
    int number = caught.ssi_signo;
    if (number == SIGWINCH) {
        if (raw) {
            send_window_size();
        }
        return;
    }
    /* Asking twice works even when the server is stuck. */
    if (number == unanswered_signal && number != SIGUSR1 && number != SIGUSR2) {
        die_of(number);
    }
    unanswered_signal = number;
    snprintf(text, sizeof text, "%d", number);
    send_text('G', text);
}

static void take_terminal(void) {
    forward_signals();
    if (!raw && !tcgetattr(STDIN_FILENO, &cooked)) {
        struct termios settings = cooked;
        cfmakeraw(&settings);
        raw = !tcsetattr(STDIN_FILENO, TCSADRAIN, &settings);
    }
    if (raw) {
        send_window_size();
    }
    send_text('F', raw ? "" : "standard input is not a terminal");
}

static void print(int to, const char *bytes, size_t length) {
    int error = write_all(to, bytes, length);
    if (to == STDOUT_FILENO) {
        if (error) {
            fail(1, "cannot write the output: %s", strerror(error));
        }
        shown += length;
        unrepeatable = true;
    }
}

/* Copies what a file has gained since the last request for that stream. Returns "", or what went wrong. */
static const char *print_growth(int to, const char *path) {
    static char chunk[CHUNK];
    static off_t copied[STDERR_FILENO + 1];
    struct stat status;
    /* NFS shows what another host wrote only to a file that is opened anew. */
    int file = open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
    int error = file < 0 || fstat(file, &status) ? errno : 0;
    if (!error && S_ISREG(status.st_mode)) {
        copied[to] = status.st_size < copied[to] ? 0 : copied[to];
        for (ssize_t got = 1; got > 0 && copied[to] < status.st_size;) {
            if ((got = pread(file, chunk, sizeof chunk, copied[to])) < 0) {
                error = errno;
            } else if (write_all(to, chunk, got)) {
                fail(1, "cannot write the output: %s", strerror(errno));
            } else {
                copied[to] += got;
            }
        }
    }
    if (file >= 0) {
        close(file);
    }
    return error ? strerror(error) : "";
}

/* The words, with a zero byte between them, go into one block behind the list of them. */
static char **split_words(const char *words, size_t length) {
    size_t count = 0;
    for (size_t at = 0; at <= length; at += strlen(words + at) + 1) {
        count++;
    }
    char **list = present(calloc(1, (count + 1) * sizeof *list + length + 1));
    char *word = memcpy(list + count + 1, words, length);
    for (size_t i = 0; i < count; word += strlen(word) + 1) {
        list[i++] = word;
    }
    return list;
}

static void replace(char **text, const char *with) {
    free(*text);
    *text = with ? present(strdup(with)) : NULL;
}

static _Noreturn void finish(int status) {
    if (unanswered_signal && status == 128 + unanswered_signal) {
        die_of(unanswered_signal);
    }
    restore_terminal();
    exit(status);
}

static void serve(char type, const char *payload, size_t length) {
    switch (type) {
    case 'o': print(STDOUT_FILENO, payload, length); break;
    case 'e': print(STDERR_FILENO, payload, length); break;
    case 'r': read_file(payload); break;
    case 'l': list_folder(payload); break;
    case 'w': write_file(payload, length, O_TRUNC); break;
    case 'a': write_file(payload, length, O_APPEND); break;
    case 'O': send_text('F', print_growth(STDOUT_FILENO, payload)); break;
    case 'E': send_text('F', print_growth(STDERR_FILENO, payload)); break;
    case 'i': wants_input = true; break;
    case 'g': forward_signals(); break;
    case 't': take_terminal(); break;
    case 'T': restore_terminal(); break;
    case 'n': replace(&note, payload); break;
    case 'b': replace(&busy, payload); break;
    case 'c': successor = split_words(payload, length); break;
    case 'x': finish(atoi(payload));
    default: fail(1, "the server speaks another protocol; install the same version of Oarlock on both sides");
    }
}

/* Serves requests. Returns only if the connection is lost, or the command has a successor. */
static void converse(void) {
    while (!successor) {
        struct pollfd watched[] = {{.fd = server, .events = POLLIN},
                                   {.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN},
                                   {.fd = signals, .events = POLLIN}};
        if (poll(watched, 3, -1) < 0) {
            continue;
        }
        if (watched[2].revents) {
            send_signal();
        }
        if (watched[1].revents) {
            send_input();
        }
        if (!watched[0].revents) {
            continue;
        }
        char header[5];
        uint32_t length;
        if (!receive(header, sizeof header)) {
            return;
        }
        memcpy(&length, header + 1, 4);
        if ((length = ntohl(length)) > LONGEST_FRAME) {
            fail(1, "what listens on the socket is not an Oarlock server");
        }
        char *payload = present(calloc(1, length + 1));
        bool whole = receive(payload, length);
        if (whole) {
            serve(header[0], payload, length);
        }
        free(payload);
        if (!whole) {
            return;
        }
    }
}

static void hang_up(void) {
    close(server);
    server = -1;
    wants_input = false;
    restore_terminal();
    sigprocmask(SIG_SETMASK, &inherited, NULL);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static _Noreturn void give_up(void) {
    if (busy) {
        fail(EXIT_UNREACHABLE, "%s", busy);
    }
    if (sent_before) {
        fprintf(stderr, "%s: the connection was lost, so the command may or may not have taken effect.\n", command_name);
    }
    cluster_give_up();
}

/* It starts with the time, so that the index of keys grows at one end, and a commit writes few pages. */
static void make_key(void) {
    unsigned long long random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random) {
        fail(1, "cannot get random bytes: %s", strerror(errno));
    }
    snprintf(key, sizeof key, "%08x%08x%016llx", (unsigned)time(NULL), (unsigned)random[0], random[1]);
}

/* Returns only if the command has a successor. */
static void run(char **words) {
    command_name = words[0];
    cluster_choose();
    sent_before = unrepeatable = false;
    shown = 0;
    replace(&note, NULL);

    double since = seconds();
    bool told = false;
    for (;;) {
        if ((server = cluster_connect()) >= 0) {
            bool was_sent = sent_before;
            replace(&busy, NULL);
            send_invocation(words + 1);
            converse();
            hang_up();
            if (successor) {
                return;
            }
            if (unrepeatable && !note) {
                fail(EXIT_UNREACHABLE, "%s", busy ? busy : "the server went away before the command had ended");
            }
            if (!was_sent || (note && !busy)) {
                since = seconds();
            }
        }
        double waited = seconds() - since;
        if (!note && waited > (busy ? PATIENCE_WHEN_BUSY_SECONDS : sent_before ? PATIENCE_IN_DOUBT_SECONDS : PATIENCE_SECONDS)) {
            give_up();
        }
        if (!told && waited > QUIET_SECONDS) {
            cluster_say_waiting();
            told = true;
        }
        poll(NULL, 0, waited > PATIENCE_SECONDS ? 4 * RETRY_MILLISECONDS : RETRY_MILLISECONDS);
    }
}

int main(int count, char **arguments) {
    if (count < 1) {
        return 1;
    }
    char *slash = strrchr(arguments[0], '/');
    command_name = arguments[0] = slash ? slash + 1 : arguments[0];
    /* A shell script cannot choose the name that it runs a program by, so it gives it first. */
    if (!strcmp(command_name, "oar-relay") && count > 1) {
        command_name = *++arguments;
    }
    /* The socket must not take the place of a standard stream that the caller closed. */
    for (int stream = 0; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) {
            return 1;
        }
    }
    sigprocmask(SIG_SETMASK, NULL, &inherited);
    make_key();
    for (char **words = arguments;;) {
        run(words);
        if (words != arguments) {
            free(words);
        }
        words = successor;
        successor = NULL;
    }
}
