package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sshare",
        description = "List the accounts that you may use, as sacctmgr does. \"oar shares\" shows the fair shares.",
        footer = "  sshare -U --format Account --noheader")
public final class Sshare extends SlurmCommand {
    @Option(
            names = {"-o", "--format"},
            paramLabel = "Account",
            description = "The one field that there is.")
    private @Nullable String format;

    /** A list of bare names looks the same with any of these. */
    @Option(
            names = {"-n", "--noheader", "-U", "--Users", "-p", "--parsable", "-P", "--parsable2"},
            hidden = true)
    boolean @Nullable [] asAlways;

    @Override
    protected CompletableFuture<Integer> execute(Session session) {
        if (format == null || !format.matches("(?i)account(%-?\\d+)?")) {
            throw Refusal.impossible("only --format Account can be shown; \"oar shares\" has the fair shares");
        }
        printAccounts(session);
        return RelayCommand.exit(0);
    }
}
