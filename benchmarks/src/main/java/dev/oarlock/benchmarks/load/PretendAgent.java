package dev.oarlock.benchmarks.load;

import dev.oarlock.agent.uplink.Membership;
import dev.oarlock.agent.uplink.Uplink;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.wire.link.OpeningMessage;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The real agent's link, with nothing behind it: a job "runs" from its launch until the fleet ends it. */
final class PretendAgent implements Uplink.Client, AutoCloseable {
    private final List<Hardware> hardware;
    private final Uplink uplink;
    private final Fleet fleet;
    private final Map<Place, RunReport> runs = new ConcurrentHashMap<>();

    private final CompletableFuture<Boolean> joined = new CompletableFuture<>();

    private record Place(UUID run, String node) {}

    PretendAgent(Membership membership, List<Hardware> hardware, Fleet fleet) {
        this.hardware = hardware;
        this.uplink =
                new Uplink(membership, hardware.stream().map(Hardware::name).toList());
        this.fleet = fleet;
    }

    void start(Runnable whenJoined) {
        var unused = joined.thenRun(whenJoined);
        Thread thread = new Thread(() -> uplink.run(this), "agent");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public Hello hello() {
        return new Hello(
                hardware.stream()
                        .map(node -> new Hello.OfferedNode(node, true, List.of()))
                        .toList(),
                List.copyOf(runs.values()));
    }

    @Override
    public OpeningMessage.@Nullable Endpoint endpoint(InetAddress local) {
        return null;
    }

    @Override
    public void connected() {
        joined.complete(true);
    }

    @Override
    public void obey(ToAgent message) {
        if (message instanceof ToAgent.Launch launch) {
            launch(launch.node(), launch.spec());
        } else if (message instanceof ToAgent.Stop stop) {
            end(stop.run(), stop.node(), Outcome.Cause.STOPPED);
        } else if (message instanceof ToAgent.Forget forget) {
            RunReport last = runs.remove(new Place(forget.run(), forget.node()));
            if (last != null && last.outcome() != null && last.outcome().cause() == Outcome.Cause.EXITED) {
                fleet.ended();
            }
        }
    }

    private void launch(String node, RunSpec spec) {
        RunReport known = runs.get(new Place(spec.run(), node));
        if (known != null) {
            report(known);
        } else if (spec.hosts().get(0).name().equals(node)) {
            UUID run = spec.run();
            report(new RunReport(run, node, RunReport.Phase.RUNNING, System.currentTimeMillis(), false, null));
            fleet.started(spec.job().name(), () -> end(run, node, Outcome.Cause.EXITED));
        } else {
            report(new RunReport(spec.run(), node, RunReport.Phase.PREPARED, 0, false, null));
        }
    }

    private void end(UUID run, String node, Outcome.Cause cause) {
        RunReport before = runs.get(new Place(run, node));
        Outcome outcome =
                new Outcome(cause, cause == Outcome.Cause.EXITED ? 0 : null, "", System.currentTimeMillis(), 0);
        report(new RunReport(
                run, node, RunReport.Phase.ENDED, before == null ? 0 : before.startedAtMillis(), false, outcome));
    }

    private void report(RunReport report) {
        runs.put(new Place(report.run(), report.node()), report);
        uplink.send(report);
    }

    @Override
    public void close() {
        uplink.close();
    }
}
