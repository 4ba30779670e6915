package io.tbon.job.internal.shared;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The digest that checks a copied file and names a staged program. */
public final class Sha256 {
    private Sha256() {}

    public static MessageDigest start() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
