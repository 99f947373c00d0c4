/* The relay runs when someone types oarsub. It hands its arguments to a resident server and does what that asks. */
#ifndef RELAY_H
#define RELAY_H

#include <stdbool.h>
#include <stddef.h>

#define PROTOCOL_VERSION "1"
#define EXIT_UNREACHABLE 3

/* The name that the relay was called by. */
extern const char *command_name;

_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Chooses the cluster for the whole run, so that a retry never lands on another. */
void cluster_choose(void);

/* A connection to the cluster, or -1 when it has a socket on which nobody listens. Exits when there is no socket. */
int cluster_connect(void);

void cluster_say_waiting(void);
_Noreturn void cluster_give_up(void);

/* The directory as the user's shell spells it, or "" if it is gone. */
const char *caller_directory(void);

/* A name for the caller's time zone, or "". */
const char *caller_zone(void);

#endif
