package dev.oarlock.cli.accounting;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "oaraccounting",
        description = "Add finished jobs to the totals, as the server does every minute, or delete old detail.",
        footer = {
            "  oaraccounting --purge-before 2030-01-01   delete older jobs, and keep their totals",
            "  oarstat --accounting 2031-01-01,2031-02-01   read the totals"
        })
public final class Oaraccounting extends ServerCommand {

    @Option(
            names = "--purge-before",
            paramLabel = "DATE",
            description = "Delete the jobs that ended before this. No total changes.")
    private @Nullable String purgeBefore;

    @Option(
            names = "--delete-before",
            paramLabel = "SECONDS",
            description = "Delete the daily totals that are older than this. The monthly ones stay.")
    private @Nullable Long age;

    @Option(names = "--reinitialize", description = "Work all totals out again from the jobs.")
    private boolean reinitialize;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (countGiven(purgeBefore != null, age != null, reinitialize) > 1) {
            throw Refusal.malformed("give only one of --purge-before, --delete-before and --reinitialize");
        }
        return say(session, CompletableFuture.supplyAsync(() -> work(caller(session)), Background::run), line -> line);
    }

    private String work(Caller caller) {
        Accounting accounting = service().accounting();
        long now = service().now();
        if (purgeBefore != null) {
            long before = Dates.parse(purgeBefore, caller.zone(), now);
            return "Deleted " + accounting.purge(caller, before) + " job(s) that ended before "
                    + Dates.text(before, caller.zone()) + ". Their totals stay.";
        }
        if (age != null) {
            if (age < 0) {
                throw Refusal.malformed("--delete-before takes an age in seconds, which cannot be negative");
            }
            return "Deleted " + accounting.forgetDays(caller, now - age) + " daily total(s). The monthly ones stay.";
        }
        return reinitialize
                ? "Worked the totals out again from " + accounting.rebuild(caller) + " job(s)."
                : "Added " + accounting.rollUp() + " job(s). The totals are up to date.";
    }
}
