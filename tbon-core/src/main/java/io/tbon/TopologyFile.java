package io.tbon;

import io.tbon.internal.shared.TextFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.StringTokenizer;
import org.agrona.collections.IntArrayList;

/** Reads a topology from a file of {@code child parent} lines. */
final class TopologyFile {
    private TopologyFile() {}

    static Topology read(Path file) throws IOException {
        IntArrayList parents = new IntArrayList();
        TextFile.forEachLine(file, (number, line) -> add(line, parents));
        try {
            if (parents.isEmpty()) {
                throw new IllegalArgumentException("no 'child parent' pairs");
            }
            return Topology.ofParents(parents.toIntArray());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    private static void add(String line, IntArrayList parents) {
        int comment = line.indexOf('#');
        StringTokenizer words = new StringTokenizer(comment < 0 ? line : line.substring(0, comment));
        if (!words.hasMoreTokens()) {
            return;
        }
        if (words.countTokens() != 2) {
            throw new IllegalArgumentException("expected 'child parent', but found '" + line + "'");
        }
        int child = broker(words.nextToken());
        int parent = broker(words.nextToken());
        while (parents.size() <= Math.max(child, parent)) {
            parents.addInt(Topology.NONE);
        }
        int earlier = parents.setInt(child, parent);
        if (earlier != Topology.NONE && earlier != parent) {
            throw new IllegalArgumentException("broker " + child + " has two parents, " + earlier + " and " + parent);
        }
    }

    private static int broker(String word) {
        try {
            return BrokerSet.of(Integer.parseInt(word)).first();
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'" + word + "' is not a broker's number", e);
        }
    }
}
