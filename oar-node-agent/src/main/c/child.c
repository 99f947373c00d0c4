/* The supervisor's children. Each becomes the job's owner before it uses any path that the owner chose. */
#include "supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define APPENDING (O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC)

static bool enter_run(struct plan plan, const struct owner *owner) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    umask(022);
    return setsid() >= 0 && confine_self(plan) && !chdir("/") && owner_become(owner);
}

/* The first of two variables with one name stands. */
static void add_variables(struct plan plan, char **variables, size_t *count) {
    size_t earlier = *count;
    for (const char *variable = NULL; (variable = plan_next(plan, "env", variable));) {
        size_t same = 0, length = strcspn(variable, "=") + 1;
        while (same < earlier && strncmp(variables[same], variable, length)) {
            same++;
        }
        if (same == earlier) {
            variables[(*count)++] = (char *)variable;
        }
    }
}

static _Noreturn void run_shell(struct plan plan, struct plan request, const struct owner *owner, const char *line) {
    /* An entry takes at least five bytes of a plan. */
    char **variables = calloc((plan.size + request.size) / 5 + 3, sizeof *variables), *login;
    const char *slash = strrchr(owner->shell, '/'), *name = slash ? slash + 1 : owner->shell;
    size_t count = 2;
    if (variables && asprintf(&variables[0], "HOME=%s", owner->home) > 0 &&
        asprintf(&variables[1], "SHELL=%s", owner->shell) > 0 && asprintf(&login, "-%s", name) > 0) {
        add_variables(request, variables, &count);
        add_variables(plan, variables, &count);
        execve(owner->shell, (char *[]){plan_number(request, "login") ? login : (char *)name, "-c", (char *)line, NULL}, variables);
    }
    int error = errno;
    dprintf(STDERR_FILENO, "oar: cannot run the shell %s: %s\n", owner->shell, strerror(error));
    _exit(error == ENOENT ? 127 : 126);
}

static _Noreturn void give_up(int trouble, const char *step) {
    dprintf(trouble, "%s %s", step, strerror(errno));
    _exit(1);
}

static bool redirect(int stream, const char *path) {
    int file = open(path, APPENDING, 0666);
    return file >= 0 && dup2(file, stream) >= 0;
}

pid_t child_command(struct plan plan, const struct owner *owner, int trouble) {
    pid_t pid = fork();
    if (pid) {
        return pid;
    }
    if (!enter_run(plan, owner)) {
        give_up(trouble, "launch");
    }
    if (chdir(plan_text(plan, "directory"))) {
        give_up(trouble, "directory");
    }
    if (!redirect(STDOUT_FILENO, plan_text(plan, "stdout"))) {
        give_up(trouble, "stdout");
    }
    if (!redirect(STDERR_FILENO, plan_text(plan, "stderr"))) {
        give_up(trouble, "stderr");
    }
    run_shell(plan, (struct plan){"", 0}, owner, plan_text(plan, "line"));
}

/* Programs open their streams again by name: tmux and gpg their terminal, and scripts /dev/stderr. */
static bool give_streams(const struct owner *owner) {
    for (int stream = 0; stream < 3; stream++) {
        struct stat file;
        if (fstat(stream, &file) || ((S_ISFIFO(file.st_mode) || isatty(stream)) && fchown(stream, owner->uid, -1))) {
            return false;
        }
    }
    return true;
}

pid_t child_guest(struct plan plan, const struct owner *owner, struct plan request, const int streams[3]) {
    pid_t pid = fork();
    if (pid) {
        return pid;
    }
    for (int stream = 0; stream < 3; stream++) {
        if (dup2(streams[stream], stream) < 0) {
            _exit(255);
        }
    }
    /* The terminal or the pipes were made for this guest alone. */
    if (!give_streams(owner) || !enter_run(plan, owner) || (isatty(STDIN_FILENO) && ioctl(STDIN_FILENO, TIOCSCTTY, 0))) {
        dprintf(STDERR_FILENO, "oar: cannot enter the job: %s\n", strerror(errno));
        _exit(255);
    }
    bool placed = false;
    if (!plan_number(request, "home") && !(placed = !chdir(plan_text(plan, "directory")))) {
        dprintf(STDERR_FILENO, "oar: cannot enter the job's directory: %s\n", strerror(errno));
    }
    if (!placed && chdir(owner->home) && chdir("/")) {
        _exit(255);
    }
    run_shell(plan, request, owner, plan_text(request, "line"));
}

pid_t child_note(struct plan plan, const struct owner *owner, const char *text) {
    pid_t pid = fork();
    if (pid) {
        return pid;
    }
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%F %T", localtime(&now));
    /* The owner may have made the name a link to a device, which only the run's cgroup would refuse. */
    if (enter_run(plan, owner) && !chdir(plan_text(plan, "directory"))) {
        int file = open(plan_text(plan, "stderr"), (APPENDING & ~O_CREAT) | O_NONBLOCK);
        dprintf(file, "## OAR [%s] Job %s %s ##\n", date, plan_text(plan, "job"), text);
    }
    _exit(0);
}
