/* Many datagrams to a system call, by UDP segmentation and receive offload. See udp(7). */
#include "buffers.h"
#include "io_tbon_jni_NativeSocket.h"
#include <errno.h>
#include <netinet/in.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

/* Older C libraries lack these names. */
enum { OPTION_SEGMENT = 103, OPTION_GRO = 104 };

enum {
    SLOTS = io_tbon_jni_NativeSocket_SLOTS,
    SLOT_BYTES = io_tbon_jni_NativeSocket_SLOT_BYTES,
    NOTES_A_SLOT = io_tbon_jni_NativeSocket_NOTES_A_SLOT,
};

/* What Java reads about a slot. An IPv4 address is mapped into IPv6, and its words are in the host's order. */
struct notes {
    jint length, datagram_bytes, port, scope, address[4];
};
_Static_assert(sizeof(struct notes) == NOTES_A_SLOT * sizeof(jint), "NativeSocket reads these by number");

struct control {
    _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(sizeof(int))];
};

JNIEXPORT jint JNICALL Java_io_tbon_jni_NativeSocket_prepare(JNIEnv *env, jclass type, jobject channel, jboolean merge) {
    (void)type;
    jmethodID getter = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, channel), "getFDVal", "()I");
    int fd = getter == NULL ? -1 : (*env)->CallIntMethod(env, channel, getter);
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionClear(env);
        return -1;
    }
    /* A kernel before 4.18 would ignore the segments' size, and send a batch as one datagram. */
    int value = 0;
    socklen_t size = sizeof value;
    if (getsockopt(fd, IPPROTO_UDP, OPTION_SEGMENT, &value, &size) != 0) {
        return -1;
    }
    if (merge) {
        value = 1;
        /* Where this fails, datagrams arrive one by one. */
        (void)setsockopt(fd, IPPROTO_UDP, OPTION_GRO, &value, sizeof value);
    }
    return fd;
}

JNIEXPORT jint JNICALL Java_io_tbon_jni_NativeSocket_sendBatch(
        JNIEnv *env, jclass type, jint fd, jobject batch, jint offset, jint length, jint datagram_bytes) {
    (void)type;
    struct iovec bytes = {part_of(env, batch, offset, length), (size_t)length};
    if (bytes.iov_base == NULL) {
        return 0;
    }
    struct control control = {{0}};
    struct msghdr message = {.msg_iov = &bytes, .msg_iovlen = 1};
    int segmented = length > datagram_bytes;
    if (segmented) {
        uint16_t segment = (uint16_t)datagram_bytes;
        message.msg_control = control.bytes;
        message.msg_controllen = CMSG_SPACE(sizeof segment);
        struct cmsghdr *option = CMSG_FIRSTHDR(&message);
        option->cmsg_level = IPPROTO_UDP;
        option->cmsg_type = OPTION_SEGMENT;
        option->cmsg_len = CMSG_LEN(sizeof segment);
        memcpy(CMSG_DATA(option), &segment, sizeof segment);
    }
    if (sendmsg(fd, &message, MSG_DONTWAIT) >= 0) {
        return 0;
    } else if (errno == ECONNREFUSED) {
        return io_tbon_jni_NativeSocket_UNREACHABLE;
    }
    /* The path's MTU is smaller than a datagram, or the device or IPsec cannot segment. Any other error is a loss. */
    return segmented && (errno == EMSGSIZE || errno == EINVAL || errno == EIO) ? io_tbon_jni_NativeSocket_NO_BATCHES : 0;
}

static void note_sender(struct notes *notes, const struct sockaddr_in6 *sender) {
    if (sender->sin6_family == AF_INET6) {
        notes->port = ntohs(sender->sin6_port);
        notes->scope = (jint)sender->sin6_scope_id;
        for (int i = 0; i < 4; i++) {
            uint32_t word;
            memcpy(&word, &sender->sin6_addr.s6_addr[4 * i], sizeof word);
            notes->address[i] = (jint)ntohl(word);
        }
    } else {
        struct sockaddr_in old;
        memcpy(&old, sender, sizeof old);
        notes->port = ntohs(old.sin_port);
        notes->address[2] = 0xffff;
        notes->address[3] = (jint)ntohl(old.sin_addr.s_addr);
    }
}

JNIEXPORT jint JNICALL
Java_io_tbon_jni_NativeSocket_receiveBatches(JNIEnv *env, jclass type, jint fd, jobject slots, jintArray notes_out) {
    (void)type;
    unsigned char *memory = part_of(env, slots, 0, SLOTS * SLOT_BYTES);
    if (memory == NULL) {
        return 0;
    }
    struct mmsghdr messages[SLOTS];
    struct iovec bytes[SLOTS];
    struct sockaddr_in6 senders[SLOTS];
    struct control controls[SLOTS];
    for (int i = 0; i < SLOTS; i++) {
        bytes[i] = (struct iovec){memory + i * SLOT_BYTES, SLOT_BYTES};
        messages[i].msg_hdr = (struct msghdr){
            .msg_name = &senders[i],
            .msg_namelen = sizeof senders[i],
            .msg_iov = &bytes[i],
            .msg_iovlen = 1,
            .msg_control = controls[i].bytes,
            .msg_controllen = sizeof controls[i].bytes,
        };
    }
    int count = recvmmsg(fd, messages, SLOTS, MSG_DONTWAIT, NULL);
    if (count < 0) {
        return errno == ECONNREFUSED ? io_tbon_jni_NativeSocket_UNREACHABLE : 0;
    }
    struct notes notes[SLOTS];
    for (int i = 0; i < count; i++) {
        notes[i] = (struct notes){.length = (jint)messages[i].msg_len, .datagram_bytes = (jint)messages[i].msg_len};
        note_sender(&notes[i], &senders[i]);
        struct cmsghdr *option = CMSG_FIRSTHDR(&messages[i].msg_hdr);
        if (option != NULL && option->cmsg_level == IPPROTO_UDP && option->cmsg_type == OPTION_GRO) {
            memcpy(&notes[i].datagram_bytes, CMSG_DATA(option), sizeof(int));
        }
    }
    (*env)->SetIntArrayRegion(env, notes_out, 0, count * NOTES_A_SLOT, (const jint *)notes);
    return count;
}
