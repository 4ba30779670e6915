#include "client.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static enum greeting read_greeting(struct bytes *refusal) {
    static struct frame frame;
    if (!read_frame(&frame) || frame.kind != REPLY) {
        return ASK_JVM;
    }
    return read_reply(frame.body, refusal) ? GREETED : refusal->length > 0 ? REFUSED : ASK_JVM;
}

static int open_directory_of(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* The JVM knows which commands can do without the instance, or are not to wait for it. But if every client of a busy instance became
   a JVM, the instance would never catch up. So they take turns, by a lock that each holds for GREETING_MS before it goes. */
enum greeting await_greeting(const char *path, int patience_ms, int *instance, struct bytes *refusal) {
    int directory = open_directory_of(path);
    enum greeting greeting = SILENT;
    *instance = -1;
    for (long waited_ms = 0; greeting == SILENT && (patience_ms < 0 || waited_ms < patience_ms); waited_ms += GREETING_MS) {
        bool has_turn = flock(directory, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
        if (*instance < 0) {
            *instance = connect_to(path);
        }
        if (*instance >= 0 && poll(&(struct pollfd){*instance, POLLIN, 0}, 1, GREETING_MS) == 1) {
            greeting = read_greeting(refusal);
        } else if (has_turn || *instance == NOBODY) {
            greeting = ASK_JVM;
        }
        if (greeting == REFUSED && has_turn) {
            poll(NULL, 0, GREETING_MS);
            greeting = ASK_JVM;
        }
    }
    close(directory);
    return greeting;
}
