package io.tbon.cli;

import io.tbon.OverlayBuilder;
import io.tbon.bootstrap.Setup;
import io.tbon.cli.nativeclient.CommandService;
import java.util.List;

/** What {@code start} and {@code daemon} add to an instance, to make it quick to reach. */
public final class StandingSetup implements Setup {
    @Override
    public void configure(OverlayBuilder tree, List<String> arguments) {
        tree.processService(CommandService.NAME, overlay -> new CommandService(overlay, Main::execute));
    }
}
