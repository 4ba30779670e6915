package io.tbon.cli;

/** {@code tbon cancel}: ends a job, whose own {@code tbon run} then exits 143. */
final class CancelCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax("cancel ID", "Ends a job of a running instance; status lists the IDs."))
                .operands("ID")
                .example("tbon cancel 1");
    }

    @Override
    public int run(Arguments arguments) {
        long job = Values.jobId(arguments.operand(0));
        ClientOptions.client(arguments).cancel(job);
        return 0;
    }
}
