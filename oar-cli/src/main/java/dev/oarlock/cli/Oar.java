package dev.oarlock.cli;

import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "oar",
        description = "Oarlock, a batch scheduler for GPU clusters. Jobs are handled with oarsub, oarstat and oardel.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "  oar demo                     see it work on a virtual GPU cluster",
            "  oar up                       schedule jobs on this machine",
            "  oarsub -l gpu=1 ./train.sh   submit a job"
        })
final class Oar implements RelayCommand {
    /** Only a line in the help: the launcher runs the agent's own program. */
    @Command(name = "agent", description = "Run a node's agent in the foreground.")
    static final class Agent {}

    private final List<Object> subcommands;

    @Spec
    private @Nullable CommandSpec spec;

    Oar(List<Object> subcommands) {
        this.subcommands = subcommands;
    }

    @Override
    public List<Object> subcommands() {
        return subcommands;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        session.print(Objects.requireNonNull(spec).commandLine().getUsageMessage());
        return RelayCommand.exit(0);
    }
}
