/* Usage: tbon-client SCRIPT unix://SOCKET WORD...
   Wherever the instance cannot run the command, and has done nothing of it, this becomes SCRIPT --jvm WORD...
   Through a link of any other name it takes the words of the tbon command itself. */
#include "client.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_S = 30, WRITES_POLL_MS = 5, RESOURCES = 16 };

static const char SCHEME[] = "unix://", OWN_NAME[] = "tbon-client";

static char **arguments;
static const char *uri;
static bool begun;
static int signals = -1;
/* What to print if the instance goes away. */
static struct bytes parting;
/* How long the instance may be silent, or -1, and what to print then. */
static int patience_ms = PATIENCE_S * 1000;
static struct bytes lateness;

static _Noreturn void become(char **command) {
    execv(command[0], command);
    fprintf(stderr, "tbon: cannot run %s: %m\n", command[0]);
    _exit(TBON_FAILED);
}

static _Noreturn void use_jvm(void) {
    if (signals >= 0) {
        release_signals();
    }
    arguments[2] = "--jvm";
    become(arguments + 1);
}

/* What has come is still written, however slow its reader is. */
static _Noreturn void end_with_instance(void) {
    catch_signals(false);
    while (has_unwritten()) {
        if (poll(&(struct pollfd){signals, POLLIN, 0}, 1, WRITES_POLL_MS) == 1) {
            take_signal(signals);
        }
    }
    if (parting.length > 0) {
        fwrite(parting.at, 1, parting.length, stderr);
    } else {
        fprintf(stderr, "tbon: the instance at %s went away before it had answered\n", uri);
    }
    _exit(TBON_FAILED);
}

static _Noreturn void end_refused(struct bytes cause) {
    fprintf(stderr, "tbon: cannot reach the instance at %s: %.*s\n", uri, (int)cause.length, cause.at);
    _exit(TBON_FAILED);
}

static _Noreturn void give_up(void) {
    if (lateness.length > 0) {
        fwrite(lateness.at, 1, lateness.length, stderr);
    } else {
        fprintf(stderr, "tbon: cannot reach the instance at %s: it did not answer in %d s\n", uri, PATIENCE_S);
    }
    _exit(TBON_FAILED);
}

/* The instance tells a request's deadline, but may stand still before it has. So this one option is read here too. */
static void heed_request_timeout(char **words) {
    static const char OPTION[] = "--timeout=";
    static const struct {
        const char *name;
        double ms;
    } UNITS[] = {{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}, {"", 1e3}, {"m", 6e4}, {"h", 36e5}, {"d", 864e5}};
    const char *value = "";
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (strncmp(*words, OPTION, strlen(OPTION)) == 0) {
            value = *words + strlen(OPTION);
        } else if (strcmp(*words, "--timeout") == 0 && words[1]) {
            value = words[1];
        }
    }
    char *unit;
    double number = strtod(value, &unit);
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++) {
        if (unit != value && number >= 0 && strcmp(unit, UNITS[i].name) == 0) {
            double ms = number * UNITS[i].ms + GREETING_MS;
            patience_ms = ms < INT_MAX ? (int)ms : -1;
            lateness = text_of("tbon: the deadline passed before the instance had taken the request\n");
        }
    }
}

static void put_limits(struct writer *out) {
    mode_t mask = umask(0);
    umask(mask);
    size_t limits = begin_part(out);
    put_number(out, 2, 4);
    put_number(out, mask, 4);
    size_t soft = begin_part(out);
    for (unsigned resource = 0; resource < RESOURCES; resource++) {
        struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
        getrlimit(resource, &limit);
        put_number(out, limit.rlim_cur, 8);
    }
    end_part(out, soft);
    end_part(out, limits);
}

/* Writes a TypedCommand. Returns false for a process without a directory, or with a standard stream that is closed. */
static bool describe(struct writer *out) {
    char path[PATH_MAX];
    if (!getcwd(path, sizeof path)) {
        return false;
    }
    put_number(out, 8, 4);
    put_bytes(out, text_of(RELEASE));
    put_bytes(out, text_of(uri));
    put_texts(out, arguments + 3);
    put_texts(out, environ);
    put_bytes(out, text_of(path));
    put_limits(out);
    size_t descriptors = begin_part(out);
    for (char link[] = "/proc/self/fd/0", *digit = link + strlen(link) - 1; *digit <= '2'; ++*digit) {
        ssize_t length = readlink(link, path, sizeof path);
        if (length < 0) {
            return false;
        }
        put_bytes(out, (struct bytes){(uint8_t *)path, (size_t)length});
    }
    end_part(out, descriptors);
    put_number(out, (uint32_t)getpid(), 4);
    return true;
}

static int reach_instance(void) {
    int instance;
    struct bytes refusal;
    enum greeting greeting = await_greeting(uri + strlen(SCHEME), patience_ms, &instance, &refusal);
    if (greeting == ASK_JVM) {
        use_jvm();
    } else if (greeting == SILENT) {
        give_up();
    } else if (greeting == REFUSED) {
        end_refused(refusal);
    }
    return instance;
}

/* Carries out a ClientOrder. Returns whether the frame's memory is still needed. */
static bool obey(struct frame frame) {
    struct bytes rest = frame.body, order = take_bytes(&rest);
    take_number(&order);
    struct bytes deed = take_bytes(&order);
    uint32_t number = take_number(&order), lane = take_number(&order);
    bool flush = is_text(deed, "FLUSH");
    if ((flush || is_text(deed, "WRITE")) && lane < LANES) {
        write_later(lane, number == 1 ? STDOUT_FILENO : STDERR_FILENO, rest, frame.memory, flush);
        return true;
    } else if (is_text(deed, "BEGIN")) {
        begun = true;
        set_handle(number);
    } else if (is_text(deed, "CATCH_SIGNALS")) {
        catch_signals(true);
    } else if (is_text(deed, "WAIT")) {
        patience_ms = number > 0 && number <= INT_MAX ? (int)number : -1;
        lateness = rest;
        return true;
    } else if (is_text(deed, "FOLLOW_JOB")) {
        patience_ms = -1;
        parting = rest;
        if (number) {
            begin_input();
        }
        return true;
    } else if (is_text(deed, "EXIT")) {
        _exit((int)(number & 0xff));
    } else if (is_text(deed, "USE_JVM")) {
        use_jvm();
    }
    return false;
}

static void take_frame(void) {
    struct frame frame;
    struct bytes payload;
    if (!read_frame(&frame)) {
        end_with_instance();
    }
    if (frame.kind == ITEM) {
        give_credit(frame.call, frame.body.length);
        if (obey(frame)) {
            return;
        }
    } else if (frame.call == INPUT_CALL) {
        answer_input(read_reply(frame.body, &payload) && payload.length > 0);
    } else if (frame.call == NO_CALL && !begun && !read_reply(frame.body, &payload) && payload.length > 0) {
        end_refused(payload);
    } else if (frame.call <= COMMAND_CALL) {
        /* An instance that an embedder started has no service for commands. */
        begun ? end_with_instance() : use_jvm();
    }
    free(frame.memory);
}

/* Returns bin/tbon, beside lib in a distribution or at the top of a checkout. */
static char *find_script(void) {
    static char path[PATH_MAX + 32];
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    char *name = length > 0 ? strrchr(path, '/') : NULL;
    if (name) {
        strcpy(name, "/../bin/tbon");
        if (access(path, X_OK) != 0) {
            strcpy(name, "/../../../bin/tbon");
        }
    }
    return path;
}

/* Returns the arguments that bin/tbon would have given, or becomes bin/tbon if TBON_URI names no socket of this host. */
static char **as_link(const char *name, int count, char **words) {
    char **all = allocate(NULL, ((size_t)count + 4) * sizeof *all), **next = all + 3;
    all[1] = find_script();
    all[2] = getenv("TBON_URI");
    if (strcmp(name, "mpiexec") == 0 || strcmp(name, "mpirun") == 0) {
        *next++ = "mpiexec";
    } else if (strcmp(name, "srun") == 0) {
        *next++ = "srun";
    }
    memcpy(next, words + 1, (size_t)count * sizeof *all);
    const char *client = getenv("TBON_CLIENT");
    if (!all[2] || strncmp(all[2], SCHEME, strlen(SCHEME)) != 0 || (client && strcmp(client, "jvm") == 0)) {
        all[2] = all[1];
        become(all + 2);
    }
    return all;
}

/* Such a command is not to wait its turn at an instance that is slow or full. */
static bool needs_no_instance(const char *command) {
    static const char *const COMMANDS[] = {"start", "daemon", "keygen", "sweep", "logp", "tune", "replay", "train", "--help", "--version"};
    for (size_t i = 0; command && i < sizeof COMMANDS / sizeof *COMMANDS; i++) {
        if (strcmp(command, COMMANDS[i]) == 0) {
            return true;
        }
    }
    return !command;
}

int main(int count, char **words) {
    const char *name = count > 0 ? basename(words[0]) : OWN_NAME;
    if (strncmp(name, OWN_NAME, strlen(OWN_NAME)) != 0) {
        words = as_link(name, count, words);
        count += 2;
    }
    if (count < 3 || strncmp(words[2], SCHEME, strlen(SCHEME)) != 0) {
        fputs("usage: tbon-client SCRIPT unix://SOCKET WORD...; bin/tbon runs it\n", stderr);
        return 2;
    }
    arguments = words;
    uri = words[2];
    struct writer command = {0};
    if (needs_no_instance(words[3]) || !describe(&command)) {
        use_jvm();
    }
    if (words[3] && strcmp(words[3], "request") == 0) {
        heed_request_timeout(words + 4);
    }
    int instance = reach_instance();
    signals = hold_signals();
    if (signals < 0) {
        use_jvm();
    }
    send_command((struct bytes){command.data, command.length});
    free(command.data);
    for (;;) {
        struct pollfd ready[] = {{instance, POLLIN, 0}, {signals, POLLIN, 0}};
        bool writing = has_unwritten();
        if (poll(ready, 2, patience_ms) == 0 && !writing) {
            give_up();
        }
        if (ready[0].revents) {
            take_frame();
        }
        /* Before a job is followed, the orders that say what to do with a signal may be there, or just about to be. */
        if (ready[1].revents && (parting.length > 0 || poll(ready, 1, begun ? 0 : GREETING_MS) == 0)) {
            take_signal(signals);
        }
    }
}
