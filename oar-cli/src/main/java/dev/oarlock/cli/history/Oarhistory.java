package dev.oarlock.cli.history;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.history.ReplayHistory;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "oarhistory",
        description = "Print the cluster and its ended jobs, for oarsim to replay or to train on.",
        footer = {
            "  oarhistory --since 2031-01-01 | gzip > history.jsonl.gz",
            "  oarsim compare --trace live       runs oarhistory by itself"
        })
public final class Oarhistory extends ServerCommand {

    @Option(names = "--since", paramLabel = "DATE", description = "Only jobs submitted from then on.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "DATE", description = "Only jobs submitted before then.")
    private @Nullable String until;

    @Option(names = "--no-jobs", description = "Only the first line: nodes, queues and quotas.")
    private boolean noJobs;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        ZoneId zone = session.invocation().zone();
        long now = service().now();
        long from = since == null ? 0 : Dates.parse(since, zone, now);
        long to = until == null ? Long.MAX_VALUE : Dates.parse(until, zone, now);
        if (from >= to) {
            throw Refusal.malformed("--since is not before --until, which leaves no job; swap them");
        }
        ReplayHistory past = service().pastWork();
        session.print(service().historyHeader());
        return noJobs ? RelayCommand.exit(0) : Listing.print(session, past.pages(from, to));
    }
}
