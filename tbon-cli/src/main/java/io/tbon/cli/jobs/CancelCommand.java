package io.tbon.cli.jobs;

import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** {@code tbon cancel}: ends jobs, whose own {@code tbon run} then exits 143. */
public final class CancelCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("cancel ID... | --all", "Ends queued or running jobs; tbon jobs lists the IDs."))
                .operands("[ID...]")
                .flag("all", "Every job that is queued or running")
                .example("tbon cancel 1");
    }

    @Override
    public int run(Arguments arguments) {
        List<Long> named = JobIds.unlessAll(arguments);
        InstanceClient client = ClientOptions.patientClient(arguments);

        Set<Long> missed = new LinkedHashSet<>(named);
        client.cancel(arguments.has("all") ? client.outstanding() : named).forEach(missed::remove);
        if (!missed.isEmpty()) {
            throw new IllegalArgumentException("no job "
                    + missed.stream().map(String::valueOf).collect(Collectors.joining(", ")) + " is running or queued");
        }
        return 0;
    }
}
