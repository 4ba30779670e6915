/* The native client. It parses next to nothing: it sends its command line to a running instance, which runs the command and
   says what to write, when to read, and how to exit. ControlFrame.java and ClientMessages.java define what is sent. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TBON_FAILED = 125, GREETING_MS = 1000 };

/* message.c: fields as the codecs of Java write them. */

struct bytes {
    const uint8_t *at;
    size_t length;
};

struct writer {
    uint8_t *data;
    size_t length, capacity;
};

struct bytes text_of(const char *text);
bool is_text(struct bytes bytes, const char *text);
void *allocate(void *earlier, size_t length);
void put_number(struct writer *out, uint64_t value, int width);
void put_bytes(struct writer *out, struct bytes value);
void put_texts(struct writer *out, char *const *texts);
/* A part is a field that holds fields. Its length is filled in when it ends. */
size_t begin_part(struct writer *out);
void end_part(struct writer *out, size_t part);
/* Past the end these give zero and nothing. */
uint32_t take_number(struct bytes *in);
struct bytes take_bytes(struct bytes *in);

/* frames.c: the control socket. Any thread may send, and the main one reads. */

enum kind { REQUEST, REPLY, ITEM, CREDIT };
enum { NO_CALL, COMMAND_CALL, INPUT_CALL };

struct frame {
    enum kind kind;
    uint32_t call;
    struct bytes body;
    void *memory; /* the receiver frees it */
};

enum { NOBODY = -1, BACKLOG_FULL = -2 };

/* Returns the socket, NOBODY if no instance of this user listens there, or after GREETING_MS that it has no room. */
int connect_to(const char *path);
/* Returns false at the socket's end, or for bytes that are no frame. */
bool read_frame(struct frame *frame);
/* Reads a ClientReply. Returns whether it is an answer, and gives that or the failure's message. */
bool read_reply(struct bytes reply, struct bytes *payload);
void give_credit(uint32_t call, size_t bytes);
void send_command(struct bytes command);
void set_handle(uint32_t handle);
/* With NO_CALL the news gets a number of its own, and its answer is dropped. */
void send_news(uint32_t call, const char *what, int number, struct bytes bytes);

/* greeting.c: nothing is sent before the instance has greeted, so until then the command can be left to the JVM. */

enum greeting { GREETED, REFUSED, SILENT, ASK_JVM };

/* Connects, and waits this long, or with -1 for ever. Gives the socket, and the reason for a refusal. */
enum greeting await_greeting(const char *path, int patience_ms, int *instance, struct bytes *refusal);

/* streams.c: standard input, output and error, each on a thread that may be stuck for ever. */

enum { LANES = 2 };

/* Takes over the memory that holds the bytes. */
void write_later(unsigned lane, int descriptor, struct bytes bytes, void *memory, bool flush);
bool has_unwritten(void);
void begin_input(void);
void answer_input(bool more);

/* signals.c */

/* Blocks the signals that a command may want, and returns a descriptor that delivers them. */
int hold_signals(void);
/* Gives each its first meaning again. */
void release_signals(void);
/* Says whether they go to the instance, or have their usual effect. */
void catch_signals(bool value);
/* Acts on the signal that the descriptor has. */
void take_signal(int descriptor);
