package io.tbon.bootstrap.internal.hosts;

/** The rule for names that may reach the command line of ssh or srun. */
public final class HostNames {
    static final int MAX_LENGTH = 255;
    private static final int SHOWN_LENGTH = 60;

    private HostNames() {}

    /** Accepts letters, digits, dots, hyphens and underscores, or an IPv6 address. */
    public static void checkHost(String name) {
        check("host name", name, name.indexOf(':') >= 0 && isIpv6(name) ? ".:" : "._-");
    }

    /** Accepts letters, digits, dots, hyphens and underscores. */
    public static void checkUser(String name) {
        check("user name", name, "._-");
    }

    /** Whether the text has the form of an IPv6 address: hexadecimal groups, all eight or with one gap. */
    public static boolean isIpv6(String text) {
        int colons = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == ':') {
                colons++;
            } else if (c != '.' && "0123456789abcdefABCDEF".indexOf(c) < 0) {
                return false;
            }
        }
        int gap = text.indexOf("::");
        return gap < 0 ? colons == 7 : gap == text.lastIndexOf("::") && colons <= 8;
    }

    /** Quotes a user's text so that it stays on one short line of an error message. */
    static String quote(String text) {
        StringBuilder shown = new StringBuilder("'");
        for (int i = 0; i < Math.min(text.length(), SHOWN_LENGTH); i++) {
            shown.append(Character.isISOControl(text.charAt(i)) ? '?' : text.charAt(i));
        }
        return shown.append(text.length() > SHOWN_LENGTH ? "...'" : "'").toString();
    }

    private static void check(String what, String name, String punctuation) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("a " + what + " is empty");
        }
        if (name.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(what + " " + quote(name) + " is over " + MAX_LENGTH + " characters");
        }
        if (name.charAt(0) == '-') {
            throw new IllegalArgumentException(what + " " + quote(name) + " begins with '-'");
        }
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (!(c < 128 && Character.isLetterOrDigit(c)) && punctuation.indexOf(c) < 0) {
                throw new IllegalArgumentException(
                        what + " " + quote(name) + " may not hold " + quote(String.valueOf(c)));
            }
        }
    }
}
