/* The caller's terminal and signals. */
#define _GNU_SOURCE
#include "relay.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

int signals = -1;

static sigset_t forwarded, inherited;
static int unanswered_signal;
static bool raw;
static struct termios cooked;

void remember_signals(void) {
    sigprocmask(SIG_SETMASK, NULL, &inherited);
}

void restore_signals(void) {
    sigprocmask(SIG_SETMASK, &inherited, NULL);
}

void restore_terminal(void) {
    if (raw) {
        tcsetattr(STDIN_FILENO, TCSADRAIN, &cooked);
        raw = false;
    }
}

static void send_window_size(void) {
    struct winsize window = {0};
    char text[16];
    ioctl(STDIN_FILENO, TIOCGWINSZ, &window);
    snprintf(text, sizeof text, "%u %u", window.ws_row, window.ws_col);
    send_text('Z', text);
}

/* The signals are read from a descriptor. A handler only shows the supervisor that this process wants them. */
static void never_called(int number) {
    (void)number;
}

void forward_signals(void) {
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
        signal(SIGUSR1, sigismember(&forwarded, SIGUSR1) ? never_called : SIG_IGN);
        signal(SIGUSR2, sigismember(&forwarded, SIGUSR2) ? never_called : SIG_IGN);
    }
}

/* A shell stops its loop only for a child that the signal really ended. */
static _Noreturn void die_of(int number) {
    restore_terminal();
    signal(number, SIG_DFL);
    restore_signals();
    raise(number);
    exit(128 + number);
}

void send_signal(void) {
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

void take_terminal(void) {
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

_Noreturn void finish(int status) {
    if (unanswered_signal && status == 128 + unanswered_signal) {
        die_of(unanswered_signal);
    }
    restore_terminal();
    exit(status);
}
