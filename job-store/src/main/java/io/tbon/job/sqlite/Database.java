package io.tbon.job.sqlite;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.internal.store.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** The SQLite file of a state directory: its format, its checks and its statements. One thread uses it at a time. */
final class Database implements AutoCloseable {
    static final String FILE = "state.db";

    private static final int FORMAT = 1;
    /** "TBON" in ASCII. */
    private static final int APPLICATION = 0x54424f4e;

    /** Each {@code job}, {@code spec}, {@code record} and {@code drains} is a message, which a later release can read. */
    private static final String SCHEMA = """
            CREATE TABLE jobs (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                identity TEXT,
                name TEXT,
                exit_code INTEGER,
                ended_ms INTEGER,
                ending INTEGER, -- 1 for the first job to end, 2 for the second, and so on
                last_event INTEGER,
                job BLOB NOT NULL);
            CREATE INDEX jobs_by_ending ON jobs (ending);
            CREATE INDEX jobs_by_identity ON jobs (identity) WHERE identity IS NOT NULL;
            CREATE INDEX jobs_by_name ON jobs (name, ending) WHERE name IS NOT NULL;
            CREATE TABLE events (sequence INTEGER PRIMARY KEY AUTOINCREMENT, job INTEGER NOT NULL, state TEXT NOT NULL);
            CREATE TABLE environments (id INTEGER PRIMARY KEY, entries BLOB NOT NULL UNIQUE);
            CREATE TABLE specs (job INTEGER PRIMARY KEY, spec BLOB NOT NULL, environment INTEGER NOT NULL);
            CREATE INDEX specs_by_environment ON specs (environment);
            CREATE TRIGGER unused_environment AFTER DELETE ON specs BEGIN
                DELETE FROM environments WHERE id = old.environment
                    AND NOT EXISTS (SELECT 1 FROM specs WHERE environment = old.environment);
            END;
            CREATE TABLE unnoticed (job INTEGER PRIMARY KEY, record BLOB NOT NULL);
            CREATE TABLE drains (id INTEGER PRIMARY KEY CHECK (id = 0), drains BLOB NOT NULL);
            CREATE TABLE retained (key TEXT PRIMARY KEY, value BLOB NOT NULL);
            """;

    /** Takes one row of a query's result. */
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Statements that count as one. */
    interface Transaction {
        void run() throws SQLException;
    }

    private final Path file;
    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    private Database(Path file, SQLiteConfig config) throws SQLException {
        this.file = file;
        config.setGetGeneratedKeys(false);
        connection = config.createConnection("jdbc:sqlite:" + file.toUri());
    }

    static Database open(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        try {
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                check(file);
            } else {
                create(file);
            }
            SQLiteConfig config = new SQLiteConfig();
            config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
            config.setTempStore(SQLiteConfig.TempStore.MEMORY);
            return new Database(file, config);
        } catch (SQLException e) {
            throw failure(file, e);
        }
    }

    void update(String sql, @Nullable Object... values) throws SQLException {
        try {
            prepare(sql, values).executeUpdate();
        } catch (SQLException e) {
            throw discard(sql, e);
        }
    }

    <T> List<T> query(String sql, RowReader<T> reader, @Nullable Object... values) throws IOException {
        List<T> found = new ArrayList<>();
        try (ResultSet rows = prepare(sql, values).executeQuery()) {
            while (rows.next()) {
                found.add(reader.read(rows));
            }
            return found;
        } catch (SQLException e) {
            throw failure(file, discard(sql, e));
        } catch (RuntimeException unreadable) {
            throw damage(file, Threads.explain(unreadable));
        }
    }

    /** Returns the one number that a query gives, or 0 if it gives none. */
    long number(String sql) throws IOException {
        List<Long> found = query(sql, row -> row.getLong(1));
        return found.isEmpty() ? 0 : found.get(0);
    }

    void commit(Transaction transaction) throws IOException {
        try {
            update("BEGIN IMMEDIATE");
            transaction.run();
            update("COMMIT");
        } catch (SQLException e) {
            try {
                update("ROLLBACK");
            } catch (SQLException rolledBackAlready) {
                e.addSuppressed(rolledBackAlready);
            }
            throw failure(file, e);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    /** It gets its name only when it is whole, so a file of that name without tables has been damaged. */
    private static void create(Path file) throws IOException, SQLException {
        Path draft = file.resolveSibling(FILE + ".new");
        Files.deleteIfExists(draft);
        Files.createFile(draft, PrivateFiles.FILE);
        try (Database empty = new Database(draft, new SQLiteConfig());
                Statement statement = empty.connection.createStatement()) {
            statement.executeUpdate(
                    "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d; %s COMMIT; PRAGMA journal_mode = WAL"
                            .formatted(APPLICATION, FORMAT, SCHEMA));
        }
        Files.move(draft, file);
        try (FileChannel directory = FileChannel.open(Objects.requireNonNull(file.getParent()))) {
            directory.force(true);
        }
    }

    /** A connection that may write would copy its log into the file when it closed. */
    private static void check(Path file) throws IOException, SQLException {
        if (Files.size(file) == 0) {
            throw damage(file, "it is empty");
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        try (Database found = new Database(file, config)) {
            long format = found.number("PRAGMA user_version");
            if (found.number("PRAGMA application_id") != APPLICATION) {
                throw damage(file, "it is not TBON's");
            } else if (format > FORMAT) {
                throw new IOException(
                        file + " has format " + format + ", from a later release; this one reads format " + FORMAT);
            }
            String verdict = found.query("PRAGMA quick_check(1)", row -> row.getString(1))
                    .get(0);
            if (!verdict.equals("ok")) {
                throw damage(file, verdict.replaceAll("\\s+", " "));
            }
        }
    }

    private PreparedStatement prepare(String sql, @Nullable Object... values) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i] instanceof Payload bytes ? bytes.toArray() : values[i]);
        }
        return statement;
    }

    /** The driver has finalized a statement that failed. */
    private SQLException discard(String sql, SQLException failure) {
        statements.remove(sql);
        return failure;
    }

    private static IOException failure(Path file, SQLException e) {
        int code = e.getErrorCode();
        if (code == SQLiteErrorCode.SQLITE_CORRUPT.code || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
            return damage(file, String.valueOf(e.getMessage()));
        }
        return new IOException(
                file + ": " + (code == SQLiteErrorCode.SQLITE_FULL.code ? "the disk is full" : e.getMessage()), e);
    }

    private static IOException damage(Path file, String evidence) {
        return new IOException(file + " is damaged (" + evidence
                + "); restore its directory, or move that away to start without history");
    }
}
