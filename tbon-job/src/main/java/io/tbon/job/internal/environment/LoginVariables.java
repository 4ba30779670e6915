package io.tbon.job.internal.environment;

import io.tbon.Payload;
import io.tbon.job.internal.posix.ProcFiles;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a login, a display, an agent or a service manager has set for the caller, and means nothing on another host. There a rank gets that
 * host's own value, or none. It looks at files, so it may block.
 */
final class LoginVariables {
    /** They name a socket or a session, and TBON's process on this host may have one of its own. */
    private static final Set<String> OF_A_SESSION = Set.of(
            "SSH_AUTH_SOCK",
            "SSH_AGENT_PID",
            "SSH_CLIENT",
            "SSH_CONNECTION",
            "GPG_AGENT_INFO",
            "GNOME_KEYRING_CONTROL",
            "DBUS_SESSION_BUS_ADDRESS",
            "DBUS_SESSION_BUS_PID",
            "SESSION_MANAGER",
            "WAYLAND_DISPLAY",
            "XDG_RUNTIME_DIR",
            "XDG_SESSION_ID",
            "XDG_SESSION_TYPE",
            "XDG_SESSION_CLASS",
            "XDG_SESSION_DESKTOP",
            "XDG_SEAT",
            "XDG_VTNR");

    /** They are about the caller's own terminal or systemd unit. The values of TBON's process are not a rank's either. */
    private static final Set<String> OF_THE_CALLER = Set.of(
            "SSH_TTY",
            "SSH_TUNNEL",
            "SSH_USER_AUTH",
            "SSH_ORIGINAL_COMMAND",
            "GPG_TTY",
            "TMUX",
            "TMUX_PANE",
            "STY",
            "WINDOWID",
            "INVOCATION_ID",
            "JOURNAL_STREAM",
            "NOTIFY_SOCKET",
            "LISTEN_FDS",
            "LISTEN_PID",
            "LISTEN_FDNAMES",
            "WATCHDOG_PID",
            "WATCHDOG_USEC",
            "MAINPID",
            "MANAGERPID",
            "SYSTEMD_EXEC_PID",
            "RUNTIME_DIRECTORY",
            "CREDENTIALS_DIRECTORY");

    /** They name a file, which may be on a shared file system. */
    private static final Set<String> OF_CREDENTIALS = Set.of("XAUTHORITY", "ICEAUTHORITY", "KRB5CCNAME");

    private static final Set<String> OTHERS = Set.of("DISPLAY", "HOSTNAME", "HOST", "TMPDIR");
    private static final List<String> LOCAL_DISPLAYS = List.of(":", "/", "unix:", "localhost", "127.", "[::1]:");

    private final Map<String, Payload> callers;
    private final Map<String, String> own;

    private LoginVariables(Map<String, Payload> callers, Map<String, String> own) {
        this.callers = callers;
        this.own = own;
    }

    /** Changes the caller's entries, which are kept by name, given this process's variables. It adds no name. */
    static void localize(Map<String, Payload> entries, Map<String, String> own) {
        LoginVariables host = new LoginVariables(new HashMap<>(entries), own);
        for (String name : host.callers.keySet()) {
            if (OF_THE_CALLER.contains(name)) {
                entries.remove(name);
            } else if (OF_A_SESSION.contains(name) || OF_CREDENTIALS.contains(name) || OTHERS.contains(name)) {
                String value = host.valueOf(name);
                if (value == null) {
                    entries.remove(name);
                } else if (!value.equals(host.callers(name))) {
                    entries.put(name, Payload.of(name + "=" + value));
                }
            }
        }
    }

    private @Nullable String valueOf(String name) {
        String callers = callers(name);
        String here = ownValue(name);
        return switch (name) {
            case "HOSTNAME" -> ProcFiles.hostName();
            case "HOST" -> namesCallersHost(callers) ? ProcFiles.hostName() : callers;
            case "DISPLAY" -> Inheritance.startsWithAny(callers, LOCAL_DISPLAYS) ? here : callers;
            // A rank may be about to make it.
            case "TMPDIR" -> here == null || existsHere(callers) ? callers : here;
            default ->
                OF_CREDENTIALS.contains(name) && (callers.indexOf('/') < 0 || existsHere(callers)) ? callers : here;
        };
    }

    /** srun and other launchers hand the caller's variables to this process too, so a value must show that it is this host's. */
    private @Nullable String ownValue(String name) {
        String value = own.get(name);
        boolean holds = value != null && (value.indexOf('/') >= 0 ? existsHere(value) : !value.equals(callers(name)));
        return holds ? value : null;
    }

    /** tcsh sets HOST, beside VENDOR, and so do some profiles. To a build it means a platform. */
    private boolean namesCallersHost(String host) {
        return (callers("HOSTNAME") + ".").startsWith(host + ".")
                || (callers.containsKey("VENDOR") && !host.contains("-linux"));
    }

    private String callers(String name) {
        Payload entry = callers.get(name);
        return entry == null ? "" : entry.text().substring(name.length() + 1);
    }

    /** Looks for the path in a value such as {@code FILE:/tmp/krb5cc_1} or {@code unix:path=/run/bus,guid=1}. */
    private static boolean existsHere(String value) {
        int start = Math.max(0, value.indexOf('/'));
        int comma = value.indexOf(',', start);
        return new File(value.substring(start, comma < 0 ? value.length() : comma)).exists();
    }
}
