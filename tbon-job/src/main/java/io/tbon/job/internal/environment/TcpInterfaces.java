package io.tbon.job.internal.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.job.internal.posix.Executables;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;

/** Open MPI refuses a list of interfaces to include beside one to exclude, so TBON's own gives way to the user's. */
final class TcpInterfaces {
    private static final String INCLUDE = "OMPI_MCA_btl_tcp_if_include";
    private static final String EXCLUDE = "btl_tcp_if_exclude";
    private static final String SITE_FILE = "/openmpi-mca-params.conf";
    private static final int MAX_FILE_BYTES = 64 * 1024;

    private TcpInterfaces() {}

    static void yieldToUser(MpiSearch found, RankEnvironment environment) {
        Map<String, String> variables = environment.variables;
        if (environment.isDefault(INCLUDE)
                && (variables.containsKey("OMPI_MCA_" + EXCLUDE) || anyExcludes(files(found, variables)))) {
            environment.withdraw(INCLUDE);
        }
    }

    /** An installation keeps its file in {@code etc}, beside the directories of its programs and libraries. */
    private static List<String> files(MpiSearch found, Map<String, String> variables) {
        List<String> files = new ArrayList<>(List.of(
                variables.getOrDefault("HOME", "") + "/.openmpi/mca-params.conf",
                "/etc/openmpi" + SITE_FILE,
                "/etc/openmpi-x86_64" + SITE_FILE,
                "/etc/openmpi-aarch64" + SITE_FILE));
        for (String name : List.of("mca_param_files", "mca_base_param_files")) {
            String named = variables.getOrDefault("OMPI_MCA_" + name, "");
            for (StringTokenizer each = new StringTokenizer(named, ",:"); each.hasMoreTokens(); ) {
                files.add(each.nextToken());
            }
        }
        String directories = variables.getOrDefault("PATH", "") + ":" + variables.getOrDefault("LD_LIBRARY_PATH", "")
                + ":" + found.installation;
        for (StringTokenizer each = new StringTokenizer(directories, ":"); each.hasMoreTokens(); ) {
            files.add(each.nextToken() + "/../etc" + SITE_FILE);
        }
        return files;
    }

    private static boolean anyExcludes(List<String> files) {
        for (String path : files) {
            String text = read(path).replace('\r', '\n');
            for (int at = text.indexOf(EXCLUDE); at >= 0; at = text.indexOf(EXCLUDE, at + 1)) {
                boolean inComment = text.lastIndexOf('#', at) > text.lastIndexOf('\n', at);
                if (!inComment) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns nothing for a file that Open MPI could not read either. */
    private static String read(String path) {
        try (RandomAccessFile file = Executables.openRegular(path)) {
            if (file == null) {
                return "";
            }
            byte[] bytes = new byte[(int) Math.min(file.length(), MAX_FILE_BYTES)];
            file.readFully(bytes);
            return new String(bytes, ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
