package io.tbon.cli.srun;

import io.tbon.bootstrap.Host;
import io.tbon.cli.command.Arguments;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.internal.shared.RawText;
import java.util.List;
import java.util.Map;

/** Translates srun's flags for the three streams into {@code run}'s options. */
final class StepOutput {
    /** What Slurm writes for a job that is in no array. */
    private static final String NO_ARRAY_TASK = "4294967294";

    private static final int MAX_WIDTH = 9;

    private final StepRequest request;
    private final Arguments flags;

    /** Whether a pattern has what only the reader of the output can fill in. */
    private boolean needsReader;

    private StepOutput(StepRequest request) {
        this.request = request;
        flags = request.flags();
    }

    static void translate(StepRequest request, List<Host> nodeOfTask, Arguments run) {
        StepOutput streams = new StepOutput(request);
        streams.input(nodeOfTask.size(), run);
        String out = streams.pattern("output");
        String err = request.flags().has("error") ? streams.pattern("error") : out;
        if (!out.isEmpty() && out.equals(err) && !streams.needsReader) {
            // The tasks write it themselves, and the native client can serve.
            run.add("output", out);
        } else if (!(out + err).isEmpty()) {
            run.add("stdout", streams.inDirectory(out));
            run.add("stderr", streams.inDirectory(err));
            run.addAll("rank-host", nodeOfTask.stream().map(Host::name).toList());
        }
    }

    private void input(int tasks, Arguments run) {
        String mode = flags.has("input") ? flags.text("input") : "0";
        if (mode.equals("none") || mode.equals("/dev/null")) {
            run.add("stdin", "none");
        } else if (mode.equals("all") && tasks == 1) {
            run.add("stdin", "0");
        } else if (isNumber(mode)) {
            run.add("stdin", mode);
        } else {
            throw new IllegalArgumentException("srun does not support --input=" + mode
                    + ", since input goes to one task; the nearest is sh -c 'PROGRAM <FILE'");
        }
    }

    /** Returns it in TBON's form, or an empty string for this command's own stream. */
    private String pattern(String flag) {
        String given = flags.has(flag) ? flags.raw(flag) : "all";
        if (given.equals("all") || given.equals("-")) {
            return "";
        } else if (given.equals("none")) {
            return "/dev/null";
        } else if (isNumber(given)) {
            throw new IllegalArgumentException(
                    "srun does not support one task's number for --" + flag + "; the nearest is --label");
        } else if (given.contains("\\")) {
            return given.replace("\\", "").replace("%", "%%");
        }
        StringBuilder pattern = new StringBuilder();
        for (int at = 0; at < given.length(); at++) {
            if (given.charAt(at) == '%') {
                int start = ++at;
                while (at < given.length() && at - start < 2 && Character.isDigit(given.charAt(at))) {
                    at++;
                }
                int width = start == at ? 0 : Math.min(MAX_WIDTH, Integer.parseInt(given.substring(start, at)));
                pattern.append(escape(flag, given.substring(at, Math.min(at + 1, given.length())), width));
            } else {
                pattern.append(given.charAt(at));
            }
        }
        return pattern.toString();
    }

    /** The job is no step of Slurm's, so its id in the instance stands for the step's. */
    private String escape(String flag, String letter, int width) {
        Map<String, String> variables = request.variables();
        String job = variables.get("SLURM_JOB_ID");
        return switch (letter) {
            case "%" -> "%%";
            case "t", "n", "N" -> {
                needsReader |= width > 0 || !letter.equals("t");
                yield letter.equals("N") ? "%h" : "%" + (width > 0 ? width : "") + letter.replace('t', 'r');
            }
            case "s" -> "%j";
            case "J" -> job == null ? "%j" : literal(job, width) + ".%j";
            case "j" -> job == null ? "%j" : literal(job, width);
            case "A" -> job == null ? "%j" : literal(variables.getOrDefault("SLURM_ARRAY_JOB_ID", job), width);
            case "a" -> literal(variables.getOrDefault("SLURM_ARRAY_TASK_ID", NO_ARRAY_TASK), width);
            case "u" -> literal(variables.getOrDefault("USER", System.getProperty("user.name")), 0);
            case "x" ->
                literal(
                        flags.has("job-name") ? flags.raw("job-name") : variables.getOrDefault("SLURM_JOB_NAME", ""),
                        0);
            default ->
                throw Values.bad(
                        "an escape in --" + flag,
                        "one of %t %n %N %j %J %s %A %a %x %u %%",
                        "%" + RawText.decode(letter));
        };
    }

    private String inDirectory(String pattern) {
        boolean isRelative = !pattern.isEmpty() && !pattern.startsWith("/");
        return isRelative && flags.has("chdir") ? literal(flags.raw("chdir"), 0) + "/" + pattern : pattern;
    }

    private static String literal(String text, int width) {
        return "0".repeat(Math.max(0, width - text.length())) + text.replace("%", "%%");
    }

    private static boolean isNumber(String text) {
        return !text.isEmpty() && text.chars().allMatch(c -> c >= '0' && c <= '9');
    }
}
