package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmCommand;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sacctmgr",
        description =
                "List the accounts that you may use, for tools that check one as on Slurm. It prints none if any name will do.",
        footer = "  sacctmgr -n -s list user $USER format=account")
public final class Sacctmgr extends SlurmCommand {
    @Parameters(
            paramLabel = "list user|associations|accounts|clusters [WORD]...",
            hideParamSyntax = true,
            description = "What to list.")
    private @Nullable List<String> words;

    /** A list of bare names looks the same with any of these. */
    @Option(
            names = {"-n", "--noheader", "-s", "--associations", "-p", "--parsable", "-P", "--parsable2"},
            hidden = true)
    boolean @Nullable [] asAlways;

    @Override
    protected CompletableFuture<Integer> execute(Session session) {
        String request = words == null ? "" : String.join(" ", words).toLowerCase(Locale.ROOT);
        if (request.matches("(?s)(list|show) cluster.*")) {
            session.println(SlurmVariables.CLUSTER);
        } else if (request.matches("(?s)(list|show) (user|assoc|account).*")) {
            printAccounts(session);
        } else {
            throw Refusal.impossible(
                    "only accounts and clusters can be listed; see and set limits with oar quota, and shares with oar shares");
        }
        return RelayCommand.exit(0);
    }
}
