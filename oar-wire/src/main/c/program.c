/* A program that runs at the caller's own terminal, for salloc. */
#define _GNU_SOURCE
#include "relay.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become(char **words) {
    close(server);
    restore_signals();
    for (; *words && **words; words++) {
        putenv(*words);
    }
    if (*words && *++words) {
        execvp(*words, words);
        fprintf(stderr, "cannot run %s: %s\n", *words, strerror(errno));
    }
    _exit(127);
}

void run_program(char **words) {
    /* Ctrl-C is meant for the program, which may well outlive it. */
    sigset_t keyboard;
    sigemptyset(&keyboard);
    sigaddset(&keyboard, SIGINT);
    sigaddset(&keyboard, SIGQUIT);
    sigprocmask(SIG_BLOCK, &keyboard, NULL);
    signal(SIGCHLD, SIG_DFL);
    unrepeatable = true;
    pid_t child = fork();
    if (!child) {
        become(words);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        send_text('F', strerror(errno));
        return;
    }
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    char byte = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    send_frame('D', &byte, 1);
    send_text('F', "");
}
