package io.tbon.cli.admin;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.job.JobResult;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code tbon copy}: one file or directory to every host. */
public final class CopyCommand implements Subcommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("copy FILE DEST", "Puts a file or a directory on every host of a running instance."))
                .operands("FILE", "DEST")
                .value("brokers", "LIST", "Only on the hosts of these brokers, as in 0-3,8")
                .example("tbon copy ./input.dat /tmp");
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        InstanceClient client = ClientOptions.client(arguments);
        Path file = arguments.operandPath(0);
        Path destination = arguments.operandPath(1);
        if (arguments.operand(1).endsWith("/")) {
            destination = destination.resolve("."); // A Path drops the slash, which says that it must be a directory.
        }
        Map<String, String> failures;
        try {
            failures = arguments.has("brokers")
                    ? client.copy(file, destination, BrokerSet.parse(arguments.text("brokers")))
                    : client.copy(file, destination);
        } catch (FileSystemException e) {
            throw new IllegalArgumentException("cannot read " + Failures.describe(e), e);
        }
        failures.forEach((host, cause) ->
                Console.complain("cannot write " + arguments.operand(1) + " on " + host + ": " + cause));
        if (!arguments.has("brokers")) {
            nameOffline(client.status().brokers());
        }
        return failures.isEmpty() ? 0 : JobResult.TBON_FAILED;
    }

    /** They are no failure, since a host that has been taken away stays offline for good. */
    private static void nameOffline(List<Member> brokers) {
        Set<String> hosts = new LinkedHashSet<>();
        for (Member member : brokers) {
            if (member.state() == BrokerState.OFFLINE) {
                hosts.add(member.host().isEmpty() ? "the host of broker " + member.broker() : member.host());
            }
        }
        hosts.forEach(host -> Console.complain(host + " is offline, and got no copy"));
    }
}
