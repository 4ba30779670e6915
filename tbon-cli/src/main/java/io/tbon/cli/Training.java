package io.tbon.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.agrona.IoUtil;

/**
 * Makes a start-up archive for this JVM's options and class path: an AOT cache from JDK 25 on, and an AppCDS archive
 * before. It works beside the archive and {@linkplain Archives#publish publishes} it at the end, so no other start ever maps half of one.
 */
final class Training implements AutoCloseable {
    static final String CLASS_LIST = ".classlist";

    private static final boolean AOT = Runtime.version().feature() >= 25;
    private static final String ARCHIVE_OPTION = AOT ? "-XX:AOTCache=" : "-XX:SharedArchiveFile=";
    private static final List<String> SMALL_JOB =
            List.of(Main.class.getName(), "run", "--size", "4", "--pmi", "fd", "true");
    private static final List<String> OUTER_LAUNCHERS =
            List.of("TBON_URI", "SLURM_", "PBS_", "LSB_", "PE_HOSTFILE", "SRUN_", "PMI_", "PMIX_");
    private static final int COMPARISONS = 3;
    private static final long STEP_LIMIT_S = 180;

    /** How many classes a job loaded, and how many of them from the archive. */
    record Use(long archived, long loaded) {}

    /** A job's median times. */
    record Gain(Duration with, Duration without) {}

    private final Path archive;
    private final Path scratch;

    Training(Path archive) throws IOException {
        this.archive = archive;
        Path directory = Files.createDirectories(Objects.requireNonNull(archive.getParent()));
        scratch = Files.createTempDirectory(directory, "training");
    }

    Use writeArchive() throws IOException, InterruptedException {
        Path fresh = scratch.resolve("archive");
        List<String> rehearsal = List.of(Rehearsal.class.getName(), scratch.toString());
        if (AOT) {
            String profile = "-XX:AOTConfiguration=" + scratch.resolve("profile");
            java("the training run", rehearsal, "-XX:AOTMode=record", profile);
            java("writing the archive", List.of(), "-XX:AOTMode=create", profile, ARCHIVE_OPTION + fresh);
        } else {
            java("the training run", rehearsal, "-XX:DumpLoadedClassList=" + scratch.resolve("root" + CLASS_LIST));
            String list = "-XX:SharedClassListFile=" + Files.write(scratch.resolve("all"), archivedClasses());
            java("writing the archive", List.of(), "-Xshare:dump", list, ARCHIVE_OPTION + fresh);
        }
        Use use = check(fresh);
        new Archives(archive).publish(fresh);
        return use;
    }

    Gain compare() throws IOException, InterruptedException {
        List<Duration> with = new ArrayList<>();
        List<Duration> without = new ArrayList<>();
        for (int i = 0; i < COMPARISONS; i++) {
            with.add(java("a job with the archive", SMALL_JOB, ARCHIVE_OPTION + archive));
            without.add(java("a job without the archive", SMALL_JOB));
        }
        Collections.sort(with);
        Collections.sort(without);
        return new Gain(with.get(COMPARISONS / 2), without.get(COMPARISONS / 2));
    }

    @Override
    public void close() {
        IoUtil.delete(scratch.toFile(), true);
    }

    /** Returns the entries of all the class lists that JVMs wrote to a directory. */
    static List<String> listedClasses(Path directory) throws IOException {
        List<String> classes = new ArrayList<>();
        Set<String> earlier = new HashSet<>();
        try (DirectoryStream<Path> lists = Files.newDirectoryStream(directory, "*" + CLASS_LIST)) {
            for (Path list : lists) {
                // A method reference that a class makes twice is listed twice, and needs both entries.
                entries(list).stream().filter(entry -> !earlier.contains(entry)).forEach(classes::add);
                earlier.addAll(classes);
            }
        }
        return classes;
    }

    /**
     * Adds all of TBON's and JNA's classes to those that were listed, and the lambdas of the others. A class in the archive costs
     * nothing until it is used, and the first that is missing has the JVM open the jars.
     */
    private List<String> archivedClasses() throws IOException {
        List<String> classes = listedClasses(scratch);
        Set<String> listed = new HashSet<>(classes);
        Path lib = Path.of(System.getProperty("java.class.path")).resolveSibling(".");
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(lib, "{tbon,pmi-server,aeron,agrona,jna}*.jar")) {
            for (Path jar : jars) {
                try (ZipFile zip = new ZipFile(jar.toFile())) {
                    zip.stream()
                            .map(ZipEntry::getName)
                            .filter(name -> name.endsWith(".class"))
                            .map(name -> name.substring(0, name.lastIndexOf('.')))
                            .filter(name -> name.startsWith("io/tbon/")
                                    || name.startsWith("com/sun/jna/")
                                    || name.contains("$$Lambda"))
                            .filter(name -> !listed.contains(name))
                            .forEach(classes::add);
                }
            }
        }
        return classes;
    }

    /** Each JVM numbers its classes its own way, and the numbers would clash. */
    private static List<String> entries(Path list) throws IOException {
        return Files.readAllLines(list).stream()
                .filter(line -> !line.startsWith("#") && !line.contains(" source: "))
                .map(line -> line.replaceFirst(" id: \\d+$", ""))
                .toList();
    }

    /** Unless told that it must use an archive, a JVM drops one that does not fit without a word. */
    private Use check(Path fresh) throws IOException, InterruptedException {
        String insist = AOT ? "-XX:AOTMode=on" : "-Xshare:on";
        java("a job with the archive", SMALL_JOB, insist, ARCHIVE_OPTION + fresh, "-Xlog:class+load:file=loaded");
        List<String> loaded = Files.readAllLines(scratch.resolve("loaded"), ISO_8859_1);
        return new Use(
                loaded.stream()
                        .filter(line -> line.contains("source: shared objects file"))
                        .count(),
                loaded.size());
    }

    /** Runs a JVM like this one to its end, and returns how long that took. */
    private Duration java(String purpose, List<String> program, String... options)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(program);
        Path errors = scratch.resolve("errors");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(scratch.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(errors.toFile());
        // The training stays on this host, even inside an allocation or another instance.
        builder.environment().keySet().removeIf(name -> OUTER_LAUNCHERS.stream().anyMatch(name::startsWith));
        long startedNs = System.nanoTime();
        Process process = builder.start();
        if (!process.waitFor(STEP_LIMIT_S, TimeUnit.SECONDS)) {
            process.destroyForcibly();
            throw new IOException(purpose + " did not end within " + STEP_LIMIT_S + " seconds");
        }
        Duration taken = Duration.ofNanos(System.nanoTime() - startedNs);
        if (process.exitValue() != 0) {
            String said = Files.readString(errors, ISO_8859_1).strip();
            throw new IOException(purpose + " exited " + process.exitValue() + ": "
                    + said.substring(Math.max(0, said.length() - 400)));
        }
        return taken;
    }
}
