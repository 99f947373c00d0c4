package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmCommand;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that Slurm can send to another cluster with {@code -M}. Tools pass the name of this one, so that is accepted. */
abstract class ClusterCommand extends SlurmCommand {
    @Option(
            names = {"-M", "--clusters", "--cluster"},
            paramLabel = "NAME",
            hidden = true)
    private @Nullable String clusters;

    @Override
    protected final CompletableFuture<Integer> execute(Session session) {
        requireThisCluster(clusters);
        return executeHere(session);
    }

    protected abstract CompletableFuture<Integer> executeHere(Session session);
}
