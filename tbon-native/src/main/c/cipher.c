/* AES-256-GCM for a batch of datagrams, by the host's libcrypto 3 or 1.1. It is found at run time, so the build needs no headers. */
#include "buffers.h"
#include "io_tbon_jni_NativeCipher.h"
#include <dlfcn.h>
#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KEY_BYTES = io_tbon_jni_NativeCipher_KEY_BYTES,
    ID_BYTES = io_tbon_jni_NativeCipher_ID_BYTES,
    HEADER_BYTES = io_tbon_jni_NativeCipher_HEADER_BYTES,
    OVERHEAD = io_tbon_jni_NativeCipher_OVERHEAD,
    TAG_BYTES = OVERHEAD - HEADER_BYTES,
    NONCE_AT = HEADER_BYTES - 12,
    MOST_ASSOCIATED = 32,
    FAILED = io_tbon_jni_NativeCipher_FAILED,
};

/* OpenSSL's own numbers. */
enum { DECRYPT = 0, ENCRYPT = 1, GET_TAG = 0x10, SET_TAG = 0x11, NO_ATEXIT = 0x80000 };

static struct {
    int (*OPENSSL_init_crypto)(uint64_t options, const void *settings);
    const void *(*EVP_sha256)(void);
    const void *(*EVP_aes_256_gcm)(void);
    unsigned char *(*HMAC)(const void *digest, const void *key, int key_length, const void *text, size_t length, void *mac,
                           unsigned *mac_length);
    void *(*EVP_CIPHER_CTX_new)(void);
    void (*EVP_CIPHER_CTX_free)(void *context);
    int (*EVP_CIPHER_CTX_ctrl)(void *context, int command, int length, void *argument);
    int (*EVP_CipherInit_ex)(void *context, const void *cipher, void *engine, const void *key, const void *nonce, int direction);
    int (*EVP_CipherUpdate)(void *context, void *out, int *written, const void *in, int length);
    int (*EVP_CipherFinal_ex)(void *context, void *out, int *written);
} ssl;

/* Keys share a context for each direction, so they hold nothing that must be freed. */
struct direction {
    void *context;
    jlong key_number;
};

struct cipher {
    struct direction directions[2];
};

/* What the datagrams of one call have in common. */
struct batch {
    void *context;
    int direction;
    int associated_length;
    jbyte associated[MOST_ASSOCIATED];
};

#define FIND(name) ((*(void **)&ssl.name = dlsym(library, #name)) != NULL)

JNIEXPORT jboolean JNICALL Java_io_tbon_jni_NativeCipher_findLibcrypto(JNIEnv *env, jclass type) {
    (void)env;
    (void)type;
    void *library = dlopen("libcrypto.so.3", RTLD_LAZY | RTLD_LOCAL);
    if (library == NULL) {
        library = dlopen("libcrypto.so.1.1", RTLD_LAZY | RTLD_LOCAL);
    }
    /* The library would otherwise free its tables at the JVM's exit, under the threads that still use them. */
    return library != NULL && FIND(OPENSSL_init_crypto) && FIND(EVP_sha256) && FIND(EVP_aes_256_gcm) && FIND(HMAC) &&
           FIND(EVP_CIPHER_CTX_new) && FIND(EVP_CIPHER_CTX_free) && FIND(EVP_CIPHER_CTX_ctrl) && FIND(EVP_CipherInit_ex) &&
           FIND(EVP_CipherUpdate) && FIND(EVP_CipherFinal_ex) && ssl.OPENSSL_init_crypto(NO_ATEXIT, NULL) == 1;
}

JNIEXPORT void JNICALL Java_io_tbon_jni_NativeCipher_free(JNIEnv *env, jclass type, jlong handle) {
    (void)env;
    (void)type;
    struct cipher *cipher = (struct cipher *)(intptr_t)handle;
    if (cipher != NULL) {
        ssl.EVP_CIPHER_CTX_free(cipher->directions[DECRYPT].context);
        ssl.EVP_CIPHER_CTX_free(cipher->directions[ENCRYPT].context);
        free(cipher);
    }
}

JNIEXPORT jlong JNICALL Java_io_tbon_jni_NativeCipher_create(JNIEnv *env, jclass type) {
    struct cipher *cipher = calloc(1, sizeof *cipher);
    for (int direction = DECRYPT; cipher != NULL && direction <= ENCRYPT; direction++) {
        void *context = cipher->directions[direction].context = ssl.EVP_CIPHER_CTX_new();
        if (context == NULL || ssl.EVP_CipherInit_ex(context, ssl.EVP_aes_256_gcm(), NULL, NULL, NULL, direction) != 1) {
            Java_io_tbon_jni_NativeCipher_free(env, type, (intptr_t)cipher);
            return 0;
        }
    }
    return (intptr_t)cipher;
}

JNIEXPORT jboolean JNICALL Java_io_tbon_jni_NativeCipher_fillAtRandom(JNIEnv *env, jclass type, jbyteArray target) {
    (void)type;
    jbyte bytes[256];
    for (jsize done = 0, length = (*env)->GetArrayLength(env, target), step; done < length; done += step) {
        step = length - done < (jsize)sizeof bytes ? length - done : (jsize)sizeof bytes;
        if (getentropy(bytes, (size_t)step) != 0) {
            return JNI_FALSE;
        }
        (*env)->SetByteArrayRegion(env, target, done, step, bytes);
    }
    return JNI_TRUE;
}

JNIEXPORT jboolean JNICALL
Java_io_tbon_jni_NativeCipher_hmac(JNIEnv *env, jclass type, jbyteArray key, jbyteArray message, jbyteArray mac_out) {
    (void)type;
    jsize key_length = (*env)->GetArrayLength(env, key);
    jsize length = (*env)->GetArrayLength(env, message);
    size_t both_length = (size_t)key_length + (size_t)length;
    jbyte *both = malloc(both_length + 1);
    if (both == NULL) {
        return JNI_FALSE;
    }
    (*env)->GetByteArrayRegion(env, key, 0, key_length, both);
    (*env)->GetByteArrayRegion(env, message, 0, length, both + key_length);
    jbyte mac[KEY_BYTES] = {0};
    jboolean done = ssl.HMAC(ssl.EVP_sha256(), both, key_length, both + key_length, (size_t)length, mac, NULL) != NULL;
    (*env)->SetByteArrayRegion(env, mac_out, 0, KEY_BYTES, mac);
    explicit_bzero(mac, sizeof mac);
    explicit_bzero(both, both_length);
    free(both);
    return done;
}

/* Expands the key only if it is not the last that was used in this direction. */
static int begin_batch(JNIEnv *env, struct batch *batch, jlong handle, jlong key_number, jbyteArray key, jbyteArray associated) {
    struct direction *state = &((struct cipher *)(intptr_t)handle)->directions[batch->direction];
    batch->context = state->context;
    batch->associated_length = (*env)->GetArrayLength(env, associated);
    if (batch->associated_length > MOST_ASSOCIATED) {
        return 0;
    }
    (*env)->GetByteArrayRegion(env, associated, 0, batch->associated_length, batch->associated);
    if (state->key_number != key_number) {
        jbyte bytes[KEY_BYTES];
        (*env)->GetByteArrayRegion(env, key, 0, KEY_BYTES, bytes);
        int set = !(*env)->ExceptionCheck(env) &&
                  ssl.EVP_CipherInit_ex(batch->context, NULL, NULL, bytes, NULL, batch->direction) == 1;
        explicit_bzero(bytes, sizeof bytes);
        state->key_number = set ? key_number : 0;
        return set;
    }
    return 1;
}

static int transform(const struct batch *batch, const unsigned char *header, const void *in, int length, void *out) {
    int written;
    return ssl.EVP_CipherInit_ex(batch->context, NULL, NULL, NULL, header + NONCE_AT, batch->direction) == 1 &&
           ssl.EVP_CipherUpdate(batch->context, NULL, &written, batch->associated, batch->associated_length) == 1 &&
           ssl.EVP_CipherUpdate(batch->context, out, &written, in, length) == 1;
}

static int least(int a, int b) {
    return a < b ? a : b;
}

JNIEXPORT jint JNICALL Java_io_tbon_jni_NativeCipher_sealBatch(
        JNIEnv *env, jclass type, jlong handle, jlong key_number, jbyteArray key, jbyteArray associated, jobject plain,
        jint offset, jint length, jint datagram_bytes, jobject sealed) {
    (void)type;
    if (datagram_bytes <= 0) {
        return FAILED;
    }
    jlong datagrams = ((jlong)length + datagram_bytes - 1) / datagram_bytes;
    const unsigned char *in = part_of(env, plain, offset, length);
    unsigned char *first = in == NULL ? NULL : part_of(env, sealed, 0, length + datagrams * OVERHEAD);
    struct batch batch = {.direction = ENCRYPT};
    if (first == NULL || !begin_batch(env, &batch, handle, key_number, key, associated)) {
        return FAILED;
    }
    unsigned char *out = first;
    for (int i = 0, written; i < datagrams; i++) {
        int bytes = least(datagram_bytes, length - i * datagram_bytes);
        uint64_t count;
        memcpy(&count, first + ID_BYTES, sizeof count);
        count = htobe64(be64toh(count) + (uint64_t)i);
        memmove(out, first, ID_BYTES);
        memcpy(out + ID_BYTES, &count, sizeof count);
        unsigned char *tag = out + HEADER_BYTES + bytes;
        if (!transform(&batch, out, in, bytes, out + HEADER_BYTES) ||
            ssl.EVP_CipherFinal_ex(batch.context, tag, &written) != 1 ||
            ssl.EVP_CIPHER_CTX_ctrl(batch.context, GET_TAG, TAG_BYTES, tag) != 1) {
            return FAILED;
        }
        in += bytes;
        out = tag + TAG_BYTES;
    }
    return (jint)datagrams;
}

JNIEXPORT jint JNICALL Java_io_tbon_jni_NativeCipher_openBatch(
        JNIEnv *env, jclass type, jlong handle, jlong key_number, jbyteArray key, jbyteArray associated, jobject sealed,
        jint offset, jint length, jint datagram_bytes, jobject plain) {
    (void)type;
    unsigned char *in = part_of(env, sealed, offset, length);
    unsigned char *out = in == NULL ? NULL : part_of(env, plain, 0, length);
    struct batch batch = {.direction = DECRYPT};
    if (out == NULL || !begin_batch(env, &batch, handle, key_number, key, associated)) {
        return FAILED;
    }
    int opened = 0;
    for (int bytes, written; (bytes = least(datagram_bytes, length)) >= OVERHEAD; opened++) {
        int text_bytes = bytes - OVERHEAD;
        if (!transform(&batch, in, in + HEADER_BYTES, text_bytes, out) ||
            ssl.EVP_CIPHER_CTX_ctrl(batch.context, SET_TAG, TAG_BYTES, in + HEADER_BYTES + text_bytes) != 1) {
            return FAILED;
        }
        if (ssl.EVP_CipherFinal_ex(batch.context, out, &written) != 1) {
            memset(out, 0, (size_t)text_bytes);
            break;
        }
        in += bytes;
        length -= bytes;
        out += text_bytes;
    }
    return opened;
}
