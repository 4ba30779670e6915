#pragma once
#include <jni.h>
#include <stddef.h>

/* The memory of part of a direct buffer. Where the buffer has no such part it is NULL, and an exception is pending. */
static inline unsigned char *part_of(JNIEnv *env, jobject buffer, jlong offset, jlong length) {
    unsigned char *start = buffer == NULL ? NULL : (*env)->GetDirectBufferAddress(env, buffer);
    if (start != NULL && offset >= 0 && length >= 0 && offset + length <= (*env)->GetDirectBufferCapacity(env, buffer)) {
        return start + offset;
    }
    jclass type = (*env)->FindClass(env, "java/lang/IndexOutOfBoundsException");
    if (type != NULL) {
        (*env)->ThrowNew(env, type, "the bytes are not within a direct buffer");
    }
    return NULL;
}
