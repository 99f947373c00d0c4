/* The conversation, and its retries. Invocation.java describes the first frame. */
#define _GNU_SOURCE
#include "relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define RETRY_MILLISECONDS 50
#define QUIET_SECONDS 2
#define PATIENCE_SECONDS 6
/* Whoever says "try again" is alive, and a failover or a large restart fits in this. */
#define PATIENCE_WHEN_BUSY_SECONDS 20
/* A server at work sends a heartbeat several times in this. */
#define SILENCE_SECONDS 10
#define ASIDE_SECONDS 2

const char *command_name;
bool unrepeatable;

static char key[33];
static bool sent_before;
static char *note;              /* what the command needs to carry on after a restart */
static unsigned long long shown; /* bytes of stdout so far */
static char *busy;              /* why the server asked for another try */
static char **successor;        /* the name and arguments of a command that is to take this one's place */

static bool wants_input;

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

void *present(void *allocated) {
    if (!allocated) {
        fail(1, "out of memory");
    }
    return allocated;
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
    mode_t mask = umask(0);
    umask(mask);
    fprintf(fields, "OAR_UMASK=%o%c", mask, 0);
    for (char **variable = environ; *variable; variable++) {
        fwrite(*variable, 1, strlen(*variable) + 1, fields);
    }
    fclose(fields);
    send_frame('H', payload, length);
    free(payload);
    sent_before = true;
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

static void run(char **words);

/* In a process of its own, so that nothing which befalls it changes this command's output or status. */
static void run_aside(char **words) {
    pid_t child = fork();
    if (!child) {
        close(server);
        signals = -1;
        restore_signals();
        alarm(ASIDE_SECONDS);
        if (freopen("/dev/null", "w", stderr)) {
            run(words);
        }
        _exit(1);
    }
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
}

static void with_words(void (*use)(char **), const char *payload, size_t length) {
    char **words = split_words(payload, length);
    use(words);
    free(words);
}

static void serve(char type, const char *payload, size_t length) {
    switch (type) {
    case 'o': print(STDOUT_FILENO, payload, length); break;
    case 'e': print(STDERR_FILENO, payload, length); break;
    case 'r': read_file(payload); break;
    case 'l': list_folder(payload); break;
    case 'w': write_file(payload, length, O_TRUNC); break;
    case 'a': write_file(payload, length, O_APPEND); break;
    case 'm': make_folders_for(payload); break;
    case 'p': with_words(run_program, payload, length); break;
    case 'k': with_words(run_aside, payload, length); break;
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
static void converse(bool patient) {
    int silence = 0;
    while (!successor) {
        struct pollfd watched[] = {{.fd = server, .events = POLLIN},
                                   {.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN},
                                   {.fd = signals, .events = POLLIN}};
        /* A command that can outlive the server, or that takes signals, waits for as long as it takes. */
        int ready = poll(watched, 3, note || patient || signals >= 0 ? -1 : SILENCE_SECONDS * 1000);
        if (ready == 0 && (silence += SILENCE_SECONDS) >= PATIENCE_IN_DOUBT_SECONDS) {
            give_up();
        } else if (ready == 0 && silence == SILENCE_SECONDS) {
            cluster_say_waiting();
        }
        if (ready <= 0) {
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
        silence = 0;
        char type;
        size_t length;
        char *payload = receive_frame(&type, &length);
        if (!payload) {
            return;
        }
        serve(type, payload, length);
        free(payload);
    }
}

static void hang_up(void) {
    close(server);
    server = -1;
    wants_input = false;
    restore_terminal();
    restore_signals();
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

void give_up(void) {
    restore_terminal();
    if (busy) {
        fail(EXIT_UNREACHABLE, "%s", busy);
    }
    if (sent_before) {
        fprintf(stderr, "%s: no answer came, so the command may or may not have taken effect.\n", command_name);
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
    /* A running job must not fail because the server restarts. */
    bool told = false, patient = !strcmp(command_name, "srun") && getenv("OAR_JOB_ID");
    for (;;) {
        if ((server = cluster_connect()) >= 0) {
            bool was_sent = sent_before;
            replace(&busy, NULL);
            send_invocation(words + 1);
            converse(patient);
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
        if (!note && !patient && waited > (busy ? PATIENCE_WHEN_BUSY_SECONDS : sent_before ? PATIENCE_IN_DOUBT_SECONDS : PATIENCE_SECONDS)) {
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
    remember_signals();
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
