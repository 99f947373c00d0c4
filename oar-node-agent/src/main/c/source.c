/*
 * A job's inputs. The source is walked by a process that has become the owner, so that a link in it leads only where
 * the owner could go. The agent writes the copy, which the owner therefore cannot change.
 */
#include "supervisor.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static int fail_on(const char *path, const char *cause) {
    fprintf(stderr, "%s: %s", path, cause);
    return 1;
}

static int by_name(const FTSENT **one, const FTSENT **other) {
    return strcmp((*one)->fts_name, (*other)->fts_name);
}

/* Returns NULL, or what went wrong. Opening proves the right to read, and makes NFS ask its server. */
static const char *send_file(const char *path, const char *within, bool contents) {
    static char chunk[1 << 16];
    struct stat status;
    int file = open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 || fstat(file, &status)) {
        return strerror(errno);
    }
    if (!S_ISREG(status.st_mode)) {
        return "it changed during the copy";
    }
    printf("%c %lld %llx.%llx.%lld.%ld.%lld.%ld %s%c", status.st_mode & 0111 ? 'x' : 'f', (long long)status.st_size,
           (unsigned long long)status.st_dev, (unsigned long long)status.st_ino, (long long)status.st_mtim.tv_sec,
           status.st_mtim.tv_nsec, (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, within, 0);
    for (off_t left = contents ? status.st_size : 0; left > 0;) {
        ssize_t got = read(file, chunk, left < (off_t)sizeof chunk ? (size_t)left : sizeof chunk);
        if (got <= 0 || fwrite(chunk, 1, got, stdout) != (size_t)got) {
            return got ? strerror(errno) : "it changed during the copy";
        }
        left -= got;
    }
    close(file);
    return NULL;
}

static const char *send_entry(const FTSENT *entry, const char *within, bool contents) {
    switch (entry->fts_info) {
    case FTS_D: printf("d 0 - %s%c", within, 0); return NULL;
    case FTS_DP: return NULL;
    case FTS_F: return send_file(entry->fts_accpath, within, contents);
    case FTS_DC: return "it is a link to a folder that holds it";
    case FTS_SLNONE: return "it is a link to nothing that you can reach";
    case FTS_DEFAULT: return "it is neither a file nor a folder";
    default: return strerror(entry->fts_errno);
    }
}

int source_send(struct plan plan, bool contents) {
    struct owner owner;
    const char *problem = owner_find(plan, &owner);
    if (problem || chdir("/") || !owner_become(&owner)) {
        return fail_on(plan_text(plan, "user"), "this node cannot read files as that user");
    }
    const char *root = plan_text(plan, "path");
    FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *within = entry->fts_level ? entry->fts_path + strlen(root) : "";
        if ((problem = send_entry(entry, within + (*within == '/'), contents))) {
            return fail_on(entry->fts_path, problem);
        }
    }
    /* At the end of a whole walk, fts_read clears errno. */
    return errno || fflush(stdout) ? fail_on(root, strerror(errno)) : 0;
}

static struct posix_acl_xattr_entry right(int tag, int permissions, uid_t uid) {
    return (struct posix_acl_xattr_entry){htole16(tag), htole16(permissions), htole32(uid)};
}

int source_admit(const char *folder, char **users, int count) {
    struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry rights[];
    } *list = malloc(sizeof *list + (count + 4) * sizeof *list->rights);
    if (!list) {
        return fail_on(folder, strerror(errno));
    }
    int size = 0;
    list->header.a_version = htole32(POSIX_ACL_XATTR_VERSION);
    list->rights[size++] = right(ACL_USER_OBJ, ACL_READ | ACL_WRITE | ACL_EXECUTE, ACL_UNDEFINED_ID);
    for (int at = 0; at < count; at++) {
        const struct passwd *account = getpwnam(users[at]);
        if (account) {
            list->rights[size++] = right(ACL_USER, ACL_READ | ACL_EXECUTE, account->pw_uid);
        }
    }
    list->rights[size++] = right(ACL_GROUP_OBJ, 0, ACL_UNDEFINED_ID);
    list->rights[size++] = right(ACL_MASK, ACL_READ | ACL_EXECUTE, ACL_UNDEFINED_ID);
    list->rights[size++] = right(ACL_OTHER, 0, ACL_UNDEFINED_ID);
    int failed = setxattr(folder, "system.posix_acl_access", list, sizeof *list + size * sizeof *list->rights, 0);
    int status = failed ? fail_on(folder, strerror(errno)) : 0;
    free(list);
    return status;
}
