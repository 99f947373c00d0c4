package dev.oarlock.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.site.SiteFileReader;
import dev.oarlock.core.site.SiteFileText;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admin.SiteFiles;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Futures;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "site",
        description =
                "Keep the queues, projects, quotas, budgets, shares, rules and properties in one YAML file. For administrators.",
        footer = {
            "  oar site export > site.yaml",
            "  oar site diff site.yaml      exits with 0 if nothing would change, else 1, or 2 for a mistake",
            "  oar site apply site.yaml"
        })
public final class ManageSite extends ServerCommand {
    private static final int MISTAKE = 2;

    @Parameters(
            index = "0",
            paramLabel = "export|diff|apply",
            description = "Print the file, show what one would change, or change that.")
    private String action = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "The file, or - for standard input.")
    private @Nullable String file;

    @Option(
            names = {"-y", "--yes"},
            description = "On a terminal, do not ask before removing anything.")
    private boolean confirmed;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        SiteFiles site = administration(session).site();
        String path = file;
        if (action.equals("export") && path == null) {
            return Listing.print(session, Stream.of(site.export()));
        }
        if (path == null || !List.of("diff", "apply").contains(action)) {
            throw Refusal.malformed("write \"oar site export\", \"oar site diff FILE\" or \"oar site apply FILE\"");
        }
        return session.readFile(path, SiteFileReader.LONGEST)
                .thenCompose(contents -> site.plan(path, contents))
                .thenCompose(plan -> {
                    plan.warnings().forEach(session::notice);
                    plan.changes().forEach(change -> session.println(change.text()));
                    if (plan.changes().isEmpty()) {
                        session.notice("nothing to change");
                        return RelayCommand.exit(0);
                    }
                    return action.equals("diff") ? RelayCommand.exit(1) : apply(session, site, plan, path);
                })
                .exceptionally(failure -> {
                    throw Futures.cause(failure) instanceof Refusal refusal
                                    && refusal.kind() != Refusal.Kind.UNAVAILABLE
                            ? new Failure(MISTAKE, refusal.getMessage())
                            : new CompletionException(Futures.cause(failure));
                });
    }

    private CompletableFuture<Integer> apply(Session session, SiteFiles site, SiteFiles.Plan plan, String path) {
        boolean asks =
                !confirmed && !path.equals("-") && plan.changes().stream().anyMatch(SiteFileText.Change::removes);
        return session.drained()
                .thenCompose(shown -> asks ? agrees(session) : CompletableFuture.completedFuture(true))
                .thenComposeAsync(
                        agreed -> {
                            if (!agreed) {
                                throw Refusal.wrongState("nothing is changed");
                            }
                            return say(
                                    session,
                                    site.apply(plan),
                                    done -> "Applied " + plan.changes().size() + " change(s)");
                        },
                        Background::run);
    }

    /** A script has nobody to ask, and goes on. */
    private static CompletableFuture<Boolean> agrees(Session session) {
        return session.rawTerminal(size -> {})
                .handle((done, noTerminal) -> noTerminal == null)
                .thenCompose(terminal -> {
                    if (!terminal) {
                        return CompletableFuture.completedFuture(true);
                    }
                    session.restoreTerminal();
                    session.printError("This removes what is shown above. Go on? [y/N] ");
                    return session.readInput()
                            .thenApply(
                                    answer -> new String(answer, UTF_8).strip().matches("(?i)y(es)?"));
                });
    }
}
