package dev.oarlock.server.admin;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Run;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/** The runs on nodes that hold no allocation there, as after a restore. They keep new jobs off their nodes. */
public final class Strays {
    private Strays() {}

    public record Stray(long job, String node, UUID run) {}

    public static List<Stray> of(Nodes nodes) {
        return nodes.all().stream()
                .flatMap(
                        node -> node.status().strays().stream().map(run -> new Stray(Run.jobOf(run), node.name(), run)))
                .sorted(Comparator.comparingLong(Stray::job))
                .toList();
    }

    /** Each leaves the list once its node is clean. */
    static List<Stray> end(Transaction tx, String administrator, List<Long> jobs) {
        List<Stray> all = of(tx.nodes());
        for (long job : jobs) {
            if (all.stream().noneMatch(stray -> stray.job() == job)) {
                throw Refusal.notFound("no node has a stray run of job " + job + "; oar strays lists them");
            }
        }
        List<Stray> chosen = all.stream()
                .filter(stray -> jobs.isEmpty() || jobs.contains(stray.job()))
                .toList();
        for (Stray stray : chosen) {
            tx.send(stray.node(), new ToAgent.Stop(stray.run(), stray.node()));
            tx.audit(administrator, "end stray run", Long.toString(stray.job()), "on " + stray.node());
        }
        return chosen;
    }
}
