#include "client.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 << 10,
    INPUT_CHUNK_BYTES = 256 << 10,
    FOREGROUND_POLL_MS = 200,
    /* A pipe's default size slows a flood down, but a larger one counts against the user's limit. From here on
       the instance may write to the pipe itself: see ClientPipe.java. */
    FLOOD_BYTES = 4 << 20,
    PIPE_BYTES = 1 << 20,
};

struct piece {
    struct piece *next;
    int descriptor;
    struct bytes bytes;
    void *memory;
    bool flush;
};

/* The instance sends a lane nothing more until its flush is answered, which bounds the queue. */
static struct lane {
    struct piece *first, *last;
    sem_t queued;
    bool started;
} lanes[LANES];

static pthread_mutex_t queues = PTHREAD_MUTEX_INITIALIZER;
static atomic_int unwritten;
static sem_t input_answered;
static atomic_bool reading_input, input_wanted;

static void start_thread(void *(*work)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, work, argument) != 0) {
        fputs("tbon: too many processes; raise `ulimit -u` or the control group's pids.max, or else `ulimit -v`\n", stderr);
        _exit(TBON_FAILED);
    }
}

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}

/* Whoever shares a descriptor may have made it non-blocking. Returns whether to try again. */
static bool may_retry(int descriptor, short event) {
    return errno == EINTR || (errno == EAGAIN && poll(&(struct pollfd){descriptor, event, 0}, 1, -1) != 0);
}

/* Returns 0, or the error. */
static int write_all(int descriptor, struct bytes bytes) {
    while (bytes.length > 0) {
        ssize_t count = write(descriptor, bytes.at, bytes.length);
        if (count >= 0) {
            bytes.at += count;
            bytes.length -= (size_t)count;
        } else if (!may_retry(descriptor, POLLOUT)) {
            return errno;
        }
    }
    return 0;
}

static void *run_lane(void *argument) {
    struct lane *lane = argument;
    size_t written = 0;
    for (int error = 0;;) {
        await(&lane->queued);
        pthread_mutex_lock(&queues);
        struct piece *piece = lane->first;
        lane->first = piece->next;
        pthread_mutex_unlock(&queues);
        if (written < FLOOD_BYTES && (written += piece->bytes.length) >= FLOOD_BYTES) {
            fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
        }
        error = error ? error : write_all(piece->descriptor, piece->bytes);
        if (piece->flush) {
            send_news(NO_CALL, "WRITTEN", (int)(lane - lanes), text_of(error ? strerror(error) : ""));
            error = 0;
        }
        free(piece->memory);
        free(piece);
        unwritten--;
    }
    return NULL;
}

void write_later(unsigned number, int descriptor, struct bytes bytes, void *memory, bool flush) {
    struct lane *lane = &lanes[number];
    struct piece *piece = allocate(NULL, sizeof *piece);
    *piece = (struct piece){NULL, descriptor, bytes, memory, flush};
    unwritten++;
    pthread_mutex_lock(&queues);
    *(lane->first ? &lane->last->next : &lane->first) = piece;
    lane->last = piece;
    pthread_mutex_unlock(&queues);
    if (lane->started) {
        sem_post(&lane->queued);
    } else {
        lane->started = true;
        sem_init(&lane->queued, 0, 1);
        start_thread(run_lane, lane);
    }
}

bool has_unwritten(void) {
    return unwritten > 0;
}

static bool input_is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* A job must not take the part of a file that could be read for all of it. */
static void end_if_input_is_a_file(int error) {
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && (S_ISREG(input.st_mode) || S_ISDIR(input.st_mode))) {
        fprintf(stderr, "tbon: cannot pass on the job's input: %s\n", strerror(error));
        _exit(TBON_FAILED);
    }
}

static void *run_input(void *unused) {
    uint8_t *chunk = allocate(NULL, INPUT_CHUNK_BYTES);
    for (bool wanted = true; wanted;) {
        if (input_is_in_background()) {
            poll(NULL, 0, FOREGROUND_POLL_MS);
            continue;
        }
        ssize_t count = read(STDIN_FILENO, chunk, INPUT_CHUNK_BYTES);
        if (count > 0) {
            send_news(INPUT_CALL, "INPUT", 0, (struct bytes){chunk, (size_t)count});
            await(&input_answered);
            wanted = input_wanted;
        } else {
            int error = errno;
            /* A read from the background fails, since SIGTTIN is ignored. Any other failure is the other side's end. */
            wanted = count < 0 && (may_retry(STDIN_FILENO, POLLIN) || input_is_in_background());
            if (count < 0 && !wanted) {
                end_if_input_is_a_file(error);
            }
        }
    }
    free(chunk);
    send_news(NO_CALL, "INPUT", 0, text_of(""));
    return unused;
}

void begin_input(void) {
    if (!atomic_exchange(&reading_input, true)) {
        signal(SIGTTIN, SIG_IGN);
        sem_init(&input_answered, 0, 0);
        start_thread(run_input, NULL);
    }
}

void answer_input(bool more) {
    if (reading_input) {
        input_wanted = more;
        sem_post(&input_answered);
    }
}
