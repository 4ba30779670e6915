package io.tbon.cli.command;

import io.tbon.cli.caller.Caller;
import io.tbon.internal.shared.settings.Setting;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;

/** What a command accepts. Its parser and its help both come from this, so they cannot disagree. */
public final class Syntax {
    private final String usage;
    private final String summary;
    private final List<String> examples = new ArrayList<>();
    private final Map<String, List<Option>> groups = new LinkedHashMap<>();
    private final Options options = new Options();
    private List<Option> group = new ArrayList<>();
    private List<String> operands = List.of();
    private String note = "";
    private boolean takesProgram;

    /** Takes the usage after {@code tbon}, and one sentence on what the command does. */
    public Syntax(String usage, String summary) {
        this.usage = usage;
        this.summary = summary;
        groups.put("Options", group);
        flag("debug", "Show stack traces, and every process's log");
        flag('h', "help", "Show this help");
    }

    /** Adds a whole command line to the help. */
    public Syntax example(String commandLine) {
        examples.add(commandLine);
        return this;
    }

    /** Adds lines to the help, before the options. */
    public Syntax note(String lines) {
        note = "\n" + lines;
        return this;
    }

    /** Starts a heading in the help, for the options that follow. */
    public Syntax group(String title) {
        group = new ArrayList<>();
        groups.put(title, group);
        return this;
    }

    /** Adds an option without a value. */
    public Syntax flag(String name, String description) {
        return add(option(name, false, description));
    }

    /** Adds an option with a value; a name of one letter takes one dash. */
    public Syntax value(String name, String placeholder, String description) {
        Option option = option(name, true, description);
        option.setArgName(placeholder);
        return add(option);
    }

    /** Adds the option of a tree's setting. */
    public Syntax value(Setting<?> setting) {
        return value(setting.name(), setting.placeholder(), setting.help());
    }

    /** Adds an option without a value that also has a letter. */
    public Syntax flag(char letter, String name, String description) {
        return add(new Option(String.valueOf(letter), name, false, description));
    }

    /** Adds an option with a value that also has a letter. */
    public Syntax value(char letter, String name, String placeholder, String description) {
        Option option = new Option(String.valueOf(letter), name, true, description);
        option.setArgName(placeholder);
        return add(option);
    }

    /** Requires exactly these operands, such as {@code FILE} or a last {@code [TEXT]} that may be left out or {@code [ID...]}, among the options. Without this there are none. */
    public Syntax operands(String... names) {
        operands = List.of(names);
        return this;
    }

    /** Makes the first operand, if any, a program: every word after it is the program's own. */
    public Syntax program() {
        takesProgram = true;
        return this;
    }

    public String summary() {
        return summary;
    }

    public List<String> namesIn(String title) {
        List<String> names = new ArrayList<>();
        for (Option option : groups.getOrDefault(title, List.of())) {
            names.add(nameOf(option));
        }
        return names;
    }

    public boolean accepts(String name) {
        return options.hasOption(name);
    }

    public boolean takesValue(String name) {
        return options.getOption(name).hasArg();
    }

    /** Returns the name of the option that has this letter, or an empty string. */
    public String nameOf(char letter) {
        return options.hasShortOption(String.valueOf(letter)) ? nameOf(options.getOption(String.valueOf(letter))) : "";
    }

    /** Returns an option as it is typed. */
    public static String spelling(String name) {
        return (name.length() == 1 ? "-" : "--") + name;
    }

    public Arguments parse(Caller caller, String... words) {
        CommandLine line = tokenize(words);
        Arguments arguments = new Arguments(caller, line.getArgList());
        for (Option option : line.getOptions()) {
            arguments.add(nameOf(option), option.hasArg() ? option.getValue() : "");
        }
        if (!arguments.has("help")) {
            checkOperands(line.getArgList(), words);
        }
        return arguments;
    }

    public String help() {
        StringBuilder text = new StringBuilder("Usage: tbon " + usage + "\n\n" + summary + "\n" + note);
        groups.forEach((title, members) -> {
            text.append('\n').append(title).append(":\n");
            for (Option option : members) {
                String letter = option.hasLongOpt() && option.getOpt() != null ? "-" + option.getOpt() + ", " : "";
                String form = letter + spelling(nameOf(option)) + (option.hasArg() ? " " + option.getArgName() : "");
                text.append(String.format("  %-28s %s\n", form, option.getDescription()));
            }
        });
        text.append(examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n");
        examples.forEach(example -> text.append("  ").append(example).append('\n'));
        return text.toString();
    }

    private CommandLine tokenize(String[] words) {
        try {
            return DefaultParser.builder()
                    .setAllowPartialMatching(false)
                    .setStripLeadingAndTrailingQuotes(false)
                    .get()
                    .parse(options, words, takesProgram);
        } catch (UnrecognizedOptionException e) {
            throw unknownOption(e.getOption());
        } catch (MissingArgumentException e) {
            throw new IllegalArgumentException(spelling(nameOf(e.getOption())) + " needs a value", e);
        } catch (ParseException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private void checkOperands(List<String> given, String[] words) {
        if (takesProgram) {
            // The parser takes an unknown option for the start of the program.
            int first = words.length - given.size();
            if (!given.isEmpty() && given.get(0).startsWith("-") && (first == 0 || !words[first - 1].equals("--"))) {
                throw unknownOption(given.get(0));
            }
        } else if (given.size() < operands.size() && !operands.get(given.size()).startsWith("[")) {
            throw new IllegalArgumentException(operands.get(given.size()) + " is missing; usage: tbon " + usage);
        } else if (given.size() > operands.size() && !String.join("", operands).endsWith("...]")) {
            throw new IllegalArgumentException(
                    "unexpected argument '" + RawText.decode(given.get(operands.size())) + "'; usage: tbon " + usage);
        }
    }

    private Syntax add(Option option) {
        options.addOption(option);
        group.add(option);
        return this;
    }

    private IllegalArgumentException unknownOption(String raw) {
        String nearest = nearestOfRun(raw.split("=", 2)[0]);
        boolean helps = accepts("cpus-per-rank") && accepts(nearest);
        return new IllegalArgumentException(
                "unknown option " + RawText.decode(raw) + (helps ? "; the nearest is " + spelling(nearest) : ""));
    }

    private static Option option(String name, boolean hasValue, String description) {
        return name.length() == 1
                ? new Option(name, hasValue, description)
                : new Option(null, name, hasValue, description);
    }

    private static String nameOf(Option option) {
        return option.hasLongOpt() ? option.getLongOpt() : option.getOpt();
    }

    /** Returns the name of run's option for one of srun's or mpiexec's, or an empty string. */
    private static String nearestOfRun(String flag) {
        return switch (flag) {
            case "--ntasks", "-np", "--np" -> "n";
            case "--ntasks-per-node" -> "ppn";
            case "--ntasks-per-socket", "--ntasks-per-core" -> "map-by";
            case "-N", "--nodes", "-w", "--nodelist", "--exclude", "-H", "--host" -> "hosts";
            case "-c", "--cpus-per-task" -> "cpus-per-rank";
            case "--gpus-per-task", "--gpu-bind", "--gres", "--gpus" -> "gpus-per-rank";
            case "--cpu-bind", "--mem-bind", "--bind-to" -> "bind";
            case "-m", "--distribution" -> "map";
            case "-l" -> "label";
            case "-o" -> "stdout";
            case "-e", "--error" -> "stderr";
            case "-i", "--input" -> "stdin";
            case "-t", "--time" -> "timeout";
            case "-D", "--chdir" -> "wdir";
            case "-x", "--export" -> "env";
            case "--mpi" -> "pmi";
            case "-K", "--kill-on-bad-exit", "-k", "--no-kill" -> "keep-going";
            default -> "";
        };
    }
}
