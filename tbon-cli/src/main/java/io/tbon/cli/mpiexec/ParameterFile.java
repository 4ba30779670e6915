package io.tbon.cli.mpiexec;

import io.tbon.internal.shared.TextFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Open MPI's {@code mca-params.conf}: lines of {@code NAME = VALUE}. */
final class ParameterFile {
    private ParameterFile() {}

    /** Returns the parameters up to the first thing that cannot be read. The file is not tbon's to refuse. */
    static Map<String, String> read(Path path) {
        Map<String, String> parameters = new LinkedHashMap<>();
        try {
            TextFile.forEachLine(path, (number, line) -> {
                String text = line.replace('\u00a0', ' ').split("#", 2)[0];
                int equals = text.indexOf('=');
                if (equals > 0) {
                    parameters.put(
                            text.substring(0, equals).strip(),
                            text.substring(equals + 1).strip());
                }
            });
        } catch (IOException | IllegalArgumentException unreadable) {
            return parameters;
        }
        return parameters;
    }
}
