/* The relay runs when someone types oarsub. It hands its arguments to a resident server and does what that asks. */
#ifndef RELAY_H
#define RELAY_H

#include <stdbool.h>
#include <stddef.h>

#define PROTOCOL_VERSION "1"
#define EXIT_UNREACHABLE 3
#define CHUNK 65536
/* Once a command was sent it may have taken effect, and only the server can tell. */
#define PATIENCE_IN_DOUBT_SECONDS 60

/* The name that the relay was called by. */
extern const char *command_name;

_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Says that the server does not answer, and exits. */
_Noreturn void give_up(void);

/* Output was shown, or input used up, so the command cannot be sent again. */
extern bool unrepeatable;

/* Exits if the allocation failed. */
void *present(void *allocated);

/* frames.c */

extern int server;

/* Returns 0 or an error number. */
int write_all(int to, const char *bytes, size_t length);

/* A failure to send shows as the end of the stream at the next read. */
void send_frame(char type, const char *payload, size_t length);
void send_text(char type, const char *text);

/* The payload, with a zero byte behind it, for the caller to free. NULL if the connection is lost. */
char *receive_frame(char *type, size_t *length);

/* files.c */

void read_file(const char *request);
void list_folder(const char *request);
void write_file(const char *request, size_t length, int how);

void make_folders_for(const char *file);

/* Copies what a file has gained since the last request for that stream. Returns "", or what went wrong. */
const char *print_growth(int to, const char *path);

/* terminal.c */

/* Readable when a signal is to be forwarded, or -1. */
extern int signals;

void remember_signals(void);
void restore_signals(void);
void forward_signals(void);
void send_signal(void);
void take_terminal(void);
void restore_terminal(void);

/* Exits with the command's status, or dies of the signal that it stands for. */
_Noreturn void finish(int status);

/* program.c */

/* The words are assignments of variables, an empty one, and then the program with its arguments. */
void run_program(char **words);

/* cluster.c */

/* Chooses the cluster for the whole run, so that a retry never lands on another. */
void cluster_choose(void);

/* A connection to the cluster, or -1 when it has a socket on which nobody listens. Exits when there is no socket. */
int cluster_connect(void);

void cluster_say_waiting(void);
_Noreturn void cluster_give_up(void);

/* caller.c */

/* The directory as the user's shell spells it, or "" if it is gone. */
const char *caller_directory(void);

/* A name for the caller's time zone, or "". */
const char *caller_zone(void);

#endif
