package io.tbon.cli.bulk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tbon.cli.caller.Failures;
import io.tbon.job.JobResult;
import io.tbon.job.internal.shared.RawText;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The CSV file of a bulk, with a row for each try. A line is done if a row gives it the code 0. Its text has the input's own bytes.
 * A log that a spreadsheet has saved goes on with the separator and the columns that it has. */
final class BulkLog implements Closeable {
    private static final List<String> COLUMNS =
            List.of("line", "input", "job", "exit_code", "hosts", "started", "seconds");
    private static final List<String> NEEDED = List.of("line", "input", "exit_code");
    private static final String SEPARATORS = ",;\t";
    private static final String NUMBER = "[-+]?\\d{1,30}(\\.\\d{1,30})?";
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    /** A spreadsheet would run a cell that starts with one of these, so it gets an apostrophe, as does one that has an apostrophe already. */
    private static final String FORMULA_STARTS = "=+-@\t\r'";

    private record Logged(String cell, boolean done) {}

    private final Path path;
    private final FileChannel file;
    private final NavigableMap<Long, Logged> earlier = new TreeMap<>();
    private List<String> columns = COLUMNS;
    private CSVFormat format = formatWith(',');

    private BulkLog(Path path, FileChannel file) {
        this.path = path;
        this.file = file;
    }

    static BulkLog open(Path path, boolean resume) throws IOException {
        FileChannel file;
        try {
            file = FileChannel.open(path, CREATE, READ, WRITE);
        } catch (IOException e) {
            throw Failures.cannot("write the log", path, e);
        }
        BulkLog log = new BulkLog(path, file);
        try {
            log.begin(resume);
            return log;
        } catch (IOException e) {
            file.close();
            throw Failures.cannot("write the log", path, e);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /**
     * Reads the input as far as the log goes, before any task starts, and returns those of the lines that are not done.
     *
     * @throws IllegalArgumentException if the log is of another input
     */
    Queue<TaskLines.Line> catchUp(TaskLines lines, Runnable onDone) throws IOException {
        Queue<TaskLines.Line> unfinished = new ArrayDeque<>();
        while (!earlier.isEmpty()) {
            TaskLines.Line line = lines.next();
            Map.Entry<Long, Logged> next = earlier.firstEntry();
            if (line != null && line.number() < next.getKey()) {
                unfinished.add(line);
            } else if (line == null
                    || line.number() > next.getKey()
                    || !isCellOf(line.text(), next.getValue().cell())) {
                throw new IllegalArgumentException(path + " is the log of another input, whose line " + next.getKey()
                        + " was '" + RawText.decode(next.getValue().cell()) + "'");
            } else if (earlier.pollFirstEntry().getValue().done()) {
                onDone.run();
            } else {
                unfinished.add(line);
            }
        }
        return unfinished;
    }

    void add(BulkTry task, JobResult result, List<String> hosts) throws IOException {
        boolean ran = !hosts.isEmpty() || !result.launchTime().isZero();
        Map<String, Object> cells = new HashMap<>(
                Map.of("line", task.line.number(), "input", cellOf(task.line.text()), "exit_code", result.exitCode()));
        if (task.jobId() != 0) {
            cells.put("job", task.jobId());
        }
        if (!hosts.isEmpty()) {
            cells.put("hosts", String.join(" ", hosts));
        }
        if (ran) {
            cells.put(
                    "started",
                    BigDecimal.valueOf(task.endedAt().minus(result.totalTime()).toEpochMilli(), 3));
            cells.put("seconds", BigDecimal.valueOf(result.totalTime().toMillis(), 3));
        }
        append(format.format(columns.stream().map(cells::get).toArray()) + "\n");
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void begin(boolean resume) throws IOException {
        if (isFileOf(1) || isFileOf(2)) {
            throw new IllegalArgumentException(path + " cannot be the log, since this command's output goes there");
        } else if (file.tryLock() == null) {
            throw new IllegalArgumentException(path + " is the log of a bulk that still runs");
        } else if (file.size() > 0 && !resume) {
            throw new IllegalArgumentException(path + " holds a log; give --resume to go on with it, or delete it");
        }
        if (file.size() > 0) {
            read();
        }
        if (file.size() == 0) {
            append(format.format(COLUMNS.toArray()) + "\n");
        }
    }

    private boolean isFileOf(int descriptor) throws IOException {
        Path stream = Path.of("/proc/self/fd/" + descriptor);
        return Files.isRegularFile(stream) && Files.isSameFile(stream, path);
    }

    /** An editor may leave out the last newline. A last row that lacks cells as well was cut short, as by a full disk, and is dropped. */
    private void read() throws IOException {
        String text = new String(Channels.newInputStream(file).readAllBytes(), ISO_8859_1);
        int start = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
        int lastLine = Math.max(start, text.lastIndexOf('\n') + 1);
        format = formatWith((char)
                text.chars().filter(c -> SEPARATORS.indexOf(c) >= 0).findFirst().orElse(','));
        boolean cut;
        try {
            columns = header(text.substring(start));
            boolean inCell = text.chars().limit(lastLine).filter(c -> c == '"').count() % 2 == 1;
            cut = lastLine > start && lastLine < text.length() && !inCell && !isWholeRow(text.substring(lastLine));
            try (CSVParser rows = CSVParser.parse(text.substring(start, cut ? lastLine : text.length()), format)) {
                rows.stream()
                        .skip(1)
                        .filter(row -> !row.stream().allMatch(String::isBlank))
                        .forEach(this::take);
            }
        } catch (UncheckedIOException e) {
            throw refusal(Failures.describe(e));
        }
        if (cut) {
            file.truncate(lastLine);
        } else if (lastLine < text.length()) {
            append("\n");
        }
    }

    private List<String> header(String text) throws IOException {
        try (CSVParser rows = CSVParser.parse(text, format)) {
            List<String> names = rows.stream()
                    .limit(1)
                    .flatMap(CSVRecord::stream)
                    .map(name -> name.strip().toLowerCase(Locale.ROOT))
                    .toList();
            if (!names.containsAll(NEEDED)) {
                throw refusal("its first row must name the columns " + String.join(", ", NEEDED));
            }
            return names;
        }
    }

    /** A line whose code was erased is not done. */
    private void take(CSVRecord row) {
        if (row.size() != columns.size()) {
            throw refusal(
                    "row " + row.getRecordNumber() + " has " + row.size() + " cells, and the header " + columns.size());
        }
        String code = number(row, "exit_code", "\\d*");
        earlier.merge(
                Long.parseLong(number(row, "line", "[1-9]\\d{0,17}")),
                new Logged(row.get(columns.indexOf("input")), code.matches("0+")),
                (before, now) -> before.done() ? before : now);
    }

    private String number(CSVRecord row, String column, String form) {
        String cell = row.get(columns.indexOf(column)).strip();
        if (!cell.matches(form)) {
            throw refusal("the " + column + " in row " + row.getRecordNumber() + " must be a whole number, not '"
                    + RawText.decode(cell) + "'");
        }
        return cell;
    }

    private IllegalArgumentException refusal(String cause) {
        return new IllegalArgumentException(path + " is no log of tbon bulk: " + cause);
    }

    /** One write, so that a kill leaves the row whole or out. */
    private void append(String row) throws IOException {
        try {
            Channels.newOutputStream(file.position(file.size())).write(row.getBytes(ISO_8859_1));
        } catch (IOException e) {
            throw new IOException(path + ": " + Failures.reason(e), e);
        }
    }

    private boolean isWholeRow(String line) throws IOException {
        try (CSVParser rows = CSVParser.parse(line, format)) {
            return rows.stream().anyMatch(row -> row.size() == columns.size());
        } catch (UncheckedIOException openQuote) {
            return false;
        }
    }

    private static CSVFormat formatWith(char separator) {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setRecordSeparator('\n')
                .get();
    }

    /** A spreadsheet may drop the apostrophe, and saves 007 as 7 and 1.50 as 1.5. */
    private static boolean isCellOf(String text, String cell) {
        return cell.equals(cellOf(text))
                || cell.equals(text)
                || (text.matches(NUMBER)
                        && cell.matches(NUMBER)
                        && new BigDecimal(text).compareTo(new BigDecimal(cell)) == 0);
    }

    private static String cellOf(String text) {
        return FORMULA_STARTS.indexOf(text.charAt(0)) >= 0 ? "'" + text : text;
    }
}
