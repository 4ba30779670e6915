#include "client.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { VERSION = 2, HEADER_BYTES = 10, MAX_BODY_BYTES = 16 << 20, OWN_BROKER = -1, CREDIT_STEP_BYTES = 256 << 10 };

static int instance = -1;
static uint32_t handle;
static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;

static struct writer begin_frame(enum kind kind, uint32_t call) {
    struct writer out = {0};
    put_number(&out, VERSION, 1);
    put_number(&out, kind, 1);
    put_number(&out, 0, 4);
    put_number(&out, call, 4);
    return out;
}

/* A failure is left to the reader, which meets the socket's end after whatever the instance had still sent. */
static void send_frame(struct writer *out) {
    size_t length = out->length;
    out->length = 2;
    put_number(out, length - HEADER_BYTES, 4);
    pthread_mutex_lock(&sending);
    for (size_t sent = 0; sent < length;) {
        ssize_t count = send(instance, out->data + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            break;
        }
        sent += count < 0 ? 0 : (size_t)count;
    }
    pthread_mutex_unlock(&sending);
    free(out->data);
}

static void send_credit(uint32_t call, size_t bytes) {
    struct writer out = begin_frame(CREDIT, call);
    put_number(&out, bytes, 8);
    send_frame(&out);
}

/* A ClientRequest, up to its payload. */
static struct writer begin_request(uint32_t call, const char *topic, bool stream) {
    struct writer out = begin_frame(REQUEST, call);
    put_number(&out, 5, 4);
    put_number(&out, (uint32_t)OWN_BROKER, 4);
    put_bytes(&out, text_of(topic));
    put_number(&out, stream, 1);
    put_number(&out, INT64_MAX, 8);
    return out;
}

int connect_to(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct ucred peer;
    socklen_t peer_length = sizeof peer;
    struct timeval patience = {.tv_sec = GREETING_MS / 1000}, for_ever = {0};
    if (strlen(path) >= sizeof address.sun_path) {
        return NOBODY;
    }
    strcpy(address.sun_path, path);
    errno = 0;
    instance = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    /* The time limit is for a backlog that is full. Another user's instance is not to give this process orders. */
    if (instance < 0 || setsockopt(instance, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        connect(instance, (struct sockaddr *)&address, sizeof address) != 0 ||
        setsockopt(instance, SOL_SOCKET, SO_SNDTIMEO, &for_ever, sizeof for_ever) != 0 ||
        getsockopt(instance, SOL_SOCKET, SO_PEERCRED, &peer, &peer_length) != 0 || peer.uid != geteuid()) {
        bool full = errno == EAGAIN;
        close(instance);
        return full ? BACKLOG_FULL : NOBODY;
    }
    return instance;
}

static bool read_all(uint8_t *at, size_t length) {
    while (length > 0) {
        ssize_t count = read(instance, at, length);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        at += count < 0 ? 0 : count;
        length -= count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool read_frame(struct frame *frame) {
    uint8_t header[HEADER_BYTES];
    if (!read_all(header, sizeof header) || header[0] != VERSION || (header[1] != REPLY && header[1] != ITEM)) {
        return false;
    }
    struct bytes numbers = {header + 2, sizeof header - 2};
    uint32_t length = take_number(&numbers);
    if (length > MAX_BODY_BYTES) {
        return false;
    }
    uint8_t *memory = allocate(NULL, length);
    *frame = (struct frame){header[1], take_number(&numbers), {memory, length}, memory};
    return read_all(memory, length);
}

bool read_reply(struct bytes reply, struct bytes *payload) {
    take_number(&reply);
    bool answered = is_text(take_bytes(&reply), "ANSWERED");
    *payload = take_bytes(&reply);
    return answered;
}

void give_credit(uint32_t call, size_t bytes) {
    static size_t owed;
    owed += HEADER_BYTES + bytes;
    if (owed >= CREDIT_STEP_BYTES) {
        send_credit(call, owed);
        owed = 0;
    }
}

void send_command(struct bytes command) {
    struct writer out = begin_request(COMMAND_CALL, "tbon-command.run", true);
    put_bytes(&out, command);
    send_frame(&out);
}

void set_handle(uint32_t value) {
    handle = value;
}

void send_news(uint32_t call, const char *what, int number, struct bytes bytes) {
    static atomic_uint sent;
    call = call == NO_CALL ? INPUT_CALL + 1 + atomic_fetch_add(&sent, 1) % INT32_MAX : call;
    struct writer out = begin_request(call, "tbon-command.news", false);
    size_t news = begin_part(&out);
    put_number(&out, 4, 4);
    put_number(&out, handle, 4);
    put_bytes(&out, text_of(what));
    put_number(&out, (uint32_t)number, 4);
    put_bytes(&out, bytes);
    end_part(&out, news);
    send_frame(&out);
}
