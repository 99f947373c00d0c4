/* The job's account. */
#include "supervisor.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Loads the name service's libraries once, in the spawner, and not again for every job. */
void owner_warm_up(void) {
    const struct passwd *self = getpwuid(geteuid());
    gid_t group;
    int count = 1;
    if (self) {
        getgrouplist(self->pw_name, self->pw_gid, &group, &count);
    }
}

const char *owner_find(struct plan plan, struct owner *owner) {
    const char *name = plan_text(plan, "user");
    errno = 0;
    const struct passwd *account = getpwnam(name);
    /* A directory service that is down would otherwise fail every job of the queue, each as its owner's fault. */
    if (!account && errno && errno != ENOENT && errno != ESRCH && errno != EBADF && errno != EPERM) {
        return "the accounts cannot be read";
    }
    errno = 0;
    char own_number[16];
    snprintf(own_number, sizeof own_number, "%u", geteuid());
    if (account) {
        const char *shell = *account->pw_shell ? account->pw_shell : "/bin/sh";
        *owner = (struct owner){name, strdup(account->pw_dir), strdup(shell), account->pw_uid, account->pw_gid};
    } else if (!strcmp(name, own_number)) {
        /* Containers often run under a uid that has no account. */
        *owner = (struct owner){name, getenv("HOME") ? getenv("HOME") : "/", "/bin/sh", geteuid(), getegid()};
    } else {
        return "unknown";
    }
    if (!owner->home || !owner->shell) {
        return "unknown";
    }
    if (owner->uid == 0 && !plan_number(plan, "root")) {
        return "root";
    }
    return geteuid() != 0 && owner->uid != geteuid() ? "unprivileged" : NULL;
}

bool owner_become(const struct owner *owner) {
    if (geteuid() != 0) {
        errno = EPERM;
        return owner->uid == geteuid();
    }
    return !initgroups(owner->name, owner->gid) && !setresgid(owner->gid, owner->gid, owner->gid) &&
           !setresuid(owner->uid, owner->uid, owner->uid);
}
