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
    umask(plan_number(plan, "umask") & 0777);
    return setsid() >= 0 && confine_self(plan) && !chdir("/") && owner_become(owner);
}

/* The first of two variables with one name stands. Those of one plan all differ. */
static void add_variable(const char *variable, char **variables, size_t earlier, size_t *count) {
    size_t same = 0, length = strcspn(variable, "=") + 1;
    while (same < earlier && strncmp(variables[same], variable, length)) {
        same++;
    }
    if (same == earlier) {
        variables[(*count)++] = (char *)variable;
    }
}

/* An entry takes at least five bytes of a plan. */
static char **room_for_entries(struct plan plan, struct plan request) {
    char **entries = calloc((plan.size + request.size) / 5 + 3, sizeof *entries);
    if (!entries) {
        _exit(126);
    }
    return entries;
}

static void set_environment(struct plan plan, struct plan request, const struct owner *owner) {
    char **variables = room_for_entries(plan, request), *home, *shell;
    size_t count = 0;
    for (const char *variable = NULL; (variable = plan_next(request, "env", variable));) {
        add_variable(variable, variables, 0, &count);
    }
    size_t requested = count;
    for (const char *variable = NULL; (variable = plan_next(plan, "env", variable));) {
        add_variable(variable, variables, requested, &count);
    }
    if (asprintf(&home, "HOME=%s", owner->home) > 0 && asprintf(&shell, "SHELL=%s", owner->shell) > 0) {
        add_variable(home, variables, count, &count);
        add_variable(shell, variables, count, &count);
    }
    environ = variables;
    for (const char *name = NULL; (name = plan_next(request, "unset", name));) {
        unsetenv(name);
    }
}

/* A shell has statuses of its own for this, where Slurm gives the error's number. */
static _Noreturn void cannot_run(const char *program, bool as_a_shell) {
    int error = errno;
    dprintf(STDERR_FILENO, "oar: cannot run %s: %s\n", program, strerror(error));
    _exit(!as_a_shell ? error : error == ENOENT ? 127 : 126);
}

/* A plain sh would drop the functions that the submitter has exported from bash. */
static const char *shell_for(const struct owner *owner) {
    for (char **variable = environ; *variable; variable++) {
        if (!strncmp(*variable, "BASH_FUNC_", 10) && !strcmp(basename(owner->shell), "sh")) {
            return "/bin/bash";
        }
    }
    return owner->shell;
}

static _Noreturn void run_shell(const struct owner *owner, const char *line, bool login) {
    const char *shell = shell_for(owner);
    char *name;
    if (asprintf(&name, "%s%s", login ? "-" : "", basename(shell)) > 0) {
        execv(shell, (char *[]){name, "-c", (char *)line, NULL});
    }
    cannot_run(shell, true);
}

static _Noreturn void run_words(struct plan request) {
    char **words = room_for_entries(request, request);
    size_t count = 0;
    for (const char *word = NULL; (word = plan_next(request, "word", word));) {
        words[count++] = (char *)word;
    }
    execvp(words[0], words);
    cannot_run(words[0], !plan_number(request, "errno"));
}

static _Noreturn void give_up(int trouble, const char *step) {
    dprintf(trouble, "%s %s", step, strerror(errno));
    _exit(1);
}

static void make_folders_for(const char *file) {
    char *path = strdup(file);
    for (char *slash = path; slash && *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
}

static bool redirect(struct plan plan, int stream, const char *key) {
    const char *path = plan_text(plan, key);
    if (plan_number(plan, "folders")) {
        make_folders_for(path);
    }
    int file = open(path, APPENDING | (plan_number(plan, "truncate") ? O_TRUNC : 0), 0666);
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
    if (!redirect(plan, STDOUT_FILENO, "stdout")) {
        give_up(trouble, "stdout");
    }
    if (!redirect(plan, STDERR_FILENO, "stderr")) {
        give_up(trouble, "stderr");
    }
    set_environment(plan, (struct plan){"", 0}, owner);
    run_shell(owner, plan_text(plan, "line"), false);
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
    set_environment(plan, request, owner);
    if (plan_number(request, "port")) {
        execl("/proc/self/exe", "oar-supervisor", "port", plan_text(request, "port"), NULL);
        cannot_run("the forwarder", true);
    }
    if (plan_next(request, "word", NULL)) {
        if (chdir(plan_text(request, "directory"))) {
            dprintf(STDERR_FILENO, "oar: cannot enter %s: %s\n", plan_text(request, "directory"), strerror(errno));
            _exit(255);
        }
        if (plan_next(request, "umask", NULL)) {
            umask(plan_number(request, "umask") & 0777);
        }
        run_words(request);
    }
    bool placed = false;
    if (!plan_number(request, "home") && !(placed = !chdir(plan_text(plan, "directory")))) {
        dprintf(STDERR_FILENO, "oar: cannot enter the job's directory: %s\n", strerror(errno));
    }
    if (!placed && chdir(owner->home) && chdir("/")) {
        _exit(255);
    }
    run_shell(owner, plan_text(request, "line"), plan_number(request, "login"));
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
