#include "client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct bytes text_of(const char *text) {
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

bool is_text(struct bytes bytes, const char *text) {
    return bytes.length == strlen(text) && memcmp(bytes.at, text, bytes.length) == 0;
}

void *allocate(void *earlier, size_t length) {
    void *memory = realloc(earlier, length ? length : 1);
    if (!memory) {
        fputs("tbon: out of memory; raise `ulimit -v`\n", stderr);
        _exit(TBON_FAILED);
    }
    return memory;
}

static uint8_t *extend(struct writer *out, size_t more) {
    if (out->length + more > out->capacity) {
        out->capacity = 2 * (out->length + more) + 1024;
        out->data = allocate(out->data, out->capacity);
    }
    out->length += more;
    return out->data + out->length - more;
}

static void store(uint8_t *at, uint64_t value, int width) {
    for (int i = 0; i < width; i++) {
        at[i] = (uint8_t)(value >> 8 * (width - 1 - i));
    }
}

void put_number(struct writer *out, uint64_t value, int width) {
    store(extend(out, (size_t)width), value, width);
}

void put_bytes(struct writer *out, struct bytes value) {
    put_number(out, value.length, 4);
    memcpy(extend(out, value.length), value.at, value.length);
}

void put_texts(struct writer *out, char *const *texts) {
    size_t list = begin_part(out);
    for (; *texts; texts++) {
        put_bytes(out, text_of(*texts));
    }
    end_part(out, list);
}

size_t begin_part(struct writer *out) {
    put_number(out, 0, 4);
    return out->length;
}

void end_part(struct writer *out, size_t part) {
    store(out->data + part - 4, out->length - part, 4);
}

static struct bytes take(struct bytes *in, size_t length) {
    struct bytes taken = {in->at, length <= in->length ? length : 0};
    in->at += taken.length;
    in->length = length <= in->length ? in->length - length : 0;
    return taken;
}

uint32_t take_number(struct bytes *in) {
    struct bytes field = take(in, 4);
    uint32_t value = 0;
    for (size_t i = 0; i < field.length; i++) {
        value = value << 8 | field.at[i];
    }
    return value;
}

struct bytes take_bytes(struct bytes *in) {
    return take(in, take_number(in));
}
