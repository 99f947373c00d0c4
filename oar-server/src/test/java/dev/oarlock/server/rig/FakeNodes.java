package dev.oarlock.server.rig;

import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.server.controller.AgentListener;
import dev.oarlock.server.controller.AgentSender;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands in for absent hosts, each with an agent of its own. It starts no process: a command has {@code sleep N} to
 * last that long, and {@code exit N} for its status. Messages take effect only in {@link #step}, on the test's thread.
 */
public final class FakeNodes implements AgentSender {
    private static final Pattern SLEEP = Pattern.compile("sleep (\\d+)");
    private static final Pattern EXIT = Pattern.compile("exit (\\d+)");

    private final FakeClock clock;
    private final Map<String, FakeHost> hosts = new LinkedHashMap<>();
    private final ConcurrentLinkedQueue<Runnable> inbox = new ConcurrentLinkedQueue<>();
    private final List<Started> started = new ArrayList<>();
    private final List<ToAgent> received = new ArrayList<>();
    private AgentListener listener;
    private long cleanUpSeconds;
    private boolean spoke;

    /** A command that was started. */
    public record Started(RunSpec spec, long time) {}

    private static final class FakeHost {
        Hardware hardware;
        volatile boolean connected;
        boolean reachable = true;
        int launchesToFail;
        Outcome.Cause launchFailure = Outcome.Cause.LAUNCH_FAILURE;
        final Map<UUID, FakeRun> runs = new LinkedHashMap<>();
    }

    private static final class FakeRun {
        RunSpec spec;
        boolean first;
        long start;
        long walltime;
        long suspendedAt;
        long suspendedFor;
        long stoppedAt = Long.MAX_VALUE;
        Outcome outcome;
    }

    public FakeNodes(FakeClock clock) {
        this.clock = clock;
    }

    /** Adds a host, or gives one other hardware. */
    public void install(Hardware hardware) {
        FakeHost host = hosts.computeIfAbsent(hardware.name(), name -> new FakeHost());
        host.hardware = hardware;
        drop(host);
    }

    /** For a server that has just started. */
    public void dial(AgentListener server) {
        listener = server;
        inbox.clear();
        hosts.values().forEach(host -> host.connected = false);
    }

    /** Its jobs run on. */
    public void cut(String node) {
        hosts.get(node).reachable = false;
        drop(hosts.get(node));
    }

    public void heal(String node) {
        hosts.get(node).reachable = true;
    }

    /** It comes back, and reports its runs as lost. */
    public void reboot(String node) {
        FakeHost host = hosts.get(node);
        drop(host);
        host.runs.values().stream()
                .filter(run -> run.outcome == null)
                .forEach(run -> run.outcome = outcome(Outcome.Cause.LOST, null, node + " restarted", clock.now()));
    }

    /** It comes back with no trace of its runs. */
    public void wipe(String node) {
        drop(hosts.get(node));
        hosts.get(node).runs.clear();
    }

    public void failLaunches(String node, int count, Outcome.Cause cause) {
        failLaunches(node, count);
        hosts.get(node).launchFailure = cause;
    }

    public void failLaunches(String node, int count) {
        hosts.get(node).launchesToFail = count;
    }

    /** How long a job takes to go once it is stopped. */
    public void cleanUpIn(long seconds) {
        cleanUpSeconds = seconds;
    }

    public List<Started> started() {
        return started;
    }

    /** Every message so far. */
    public List<ToAgent> received() {
        return received;
    }

    /** The runs that a node has and that have not ended. */
    public List<RunSpec> liveOn(String node) {
        return hosts.get(node).runs.values().stream()
                .filter(run -> run.outcome == null)
                .map(run -> run.spec)
                .toList();
    }

    /** Whether every run has ended and been forgotten. */
    public boolean areClean() {
        return hosts.values().stream().allMatch(host -> host.runs.isEmpty());
    }

    /** When a run next ends by itself, or {@code Long.MAX_VALUE}. */
    public long nextEnd() {
        return hosts.values().stream()
                .flatMap(host -> host.runs.values().stream())
                .filter(run -> run.outcome == null)
                .mapToLong(run -> Math.min(run.stoppedAt, Math.min(exitTime(run), walltimeEnd(run))))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public void send(String node, Supplier<ToAgent> made) {
        FakeHost host = hosts.get(node);
        if (host.connected) {
            inbox.add(() -> {
                if (host.connected) {
                    ToAgent message = made.get();
                    received.add(message);
                    obey(host, message);
                }
            });
        }
    }

    @Override
    public void disconnectAll() {
        inbox.add(() -> hosts.values().forEach(this::drop));
    }

    /** Obeys messages, ends what is due and connects. Returns whether the server was told anything. */
    public boolean step() {
        for (Runnable next = inbox.poll(); next != null; next = inbox.poll()) {
            next.run();
        }
        for (FakeHost host : hosts.values()) {
            host.runs.values().forEach(run -> endIfDue(host, run));
            if (host.reachable && !host.connected) {
                host.connected = true;
                spoke = true;
                listener.connected(new Hello(
                        List.of(new Hello.OfferedNode(host.hardware, true, List.of(), List.of())),
                        host.runs.values().stream()
                                .map(run -> report(host, run))
                                .toList()));
            }
        }
        boolean result = spoke;
        spoke = false;
        return result;
    }

    private void drop(FakeHost host) {
        if (host.connected) {
            host.connected = false;
            spoke = true;
            listener.disconnected(List.of(host.hardware.name()));
        }
    }

    private void obey(FakeHost host, ToAgent message) {
        if (message instanceof ToAgent.Launch launch) {
            tell(host, host.runs.computeIfAbsent(launch.spec().run(), id -> launch(host, launch.spec())));
        } else if (message instanceof ToAgent.Stop stop) {
            FakeRun run = host.runs.get(stop.run());
            if (run == null) {
                tell(
                        host,
                        new RunReport(
                                stop.run(),
                                stop.node(),
                                RunReport.Phase.ENDED,
                                0,
                                false,
                                outcome(Outcome.Cause.STOPPED, null, "", clock.now())));
            } else if (run.outcome == null) {
                run.stoppedAt = Math.min(run.stoppedAt, clock.now() + cleanUpSeconds);
            } else {
                tell(host, run);
            }
        } else if (message instanceof ToAgent.Forget forget) {
            host.runs.computeIfPresent(forget.run(), (id, run) -> run.outcome == null ? run : null);
        } else if (message instanceof ToAgent.SetWalltime set) {
            change(host, set.run(), run -> run.walltime = set.seconds());
        } else if (message instanceof ToAgent.Suspend suspend) {
            change(host, suspend.run(), run -> run.suspendedAt = run.suspendedAt > 0 ? run.suspendedAt : clock.now());
        } else if (message instanceof ToAgent.Resume resume) {
            change(host, resume.run(), run -> {
                run.suspendedFor += run.suspendedAt > 0 ? clock.now() - run.suspendedAt : 0;
                run.suspendedAt = 0;
            });
        }
    }

    private void change(FakeHost host, UUID id, Consumer<FakeRun> change) {
        FakeRun run = host.runs.get(id);
        if (run != null && run.outcome == null) {
            change.accept(run);
            tell(host, run);
        }
    }

    private FakeRun launch(FakeHost host, RunSpec spec) {
        FakeRun run = new FakeRun();
        run.spec = spec;
        run.start = clock.now();
        run.walltime = spec.timing().walltimeSeconds();
        if (host.launchesToFail > 0) {
            host.launchesToFail--;
            run.outcome = outcome(host.launchFailure, null, "the spool is read-only", clock.now());
        } else if (spec.places().get(0).equals(host.hardware.name())) {
            run.first = true;
            started.add(new Started(spec, clock.now()));
        }
        return run;
    }

    private void endIfDue(FakeHost host, FakeRun run) {
        long end = Math.min(run.stoppedAt, Math.min(exitTime(run), walltimeEnd(run)));
        if (run.outcome != null || end > clock.now()) {
            return;
        }
        if (end == exitTime(run)) {
            run.outcome = outcome(Outcome.Cause.EXITED, (int) number(EXIT, run) << 8, "", end);
        } else {
            run.outcome = outcome(end == run.stoppedAt ? Outcome.Cause.STOPPED : Outcome.Cause.WALLTIME, null, "", end);
        }
        tell(host, run);
    }

    private static long exitTime(FakeRun run) {
        boolean ticking = run.first && run.spec.command().line() != null && run.suspendedAt == 0;
        return ticking ? run.start + run.suspendedFor + number(SLEEP, run) : Long.MAX_VALUE;
    }

    private static long walltimeEnd(FakeRun run) {
        return run.first && run.suspendedAt == 0 ? run.start + run.suspendedFor + run.walltime : Long.MAX_VALUE;
    }

    private static long number(Pattern pattern, FakeRun run) {
        Matcher found = pattern.matcher(run.spec.command().line());
        return found.find() ? Long.parseLong(found.group(1)) : 0;
    }

    private static Outcome outcome(Outcome.Cause cause, Integer status, String message, long time) {
        return new Outcome(cause, status, message, time * 1000, 0);
    }

    private static RunReport report(FakeHost host, FakeRun run) {
        RunReport.Phase live = run.first ? RunReport.Phase.RUNNING : RunReport.Phase.PREPARED;
        RunReport.Phase phase =
                run.outcome != null ? RunReport.Phase.ENDED : run.suspendedAt > 0 ? RunReport.Phase.SUSPENDED : live;
        return new RunReport(
                run.spec.run(), host.hardware.name(), phase, run.first ? run.start * 1000 : 0, false, run.outcome);
    }

    private void tell(FakeHost host, FakeRun run) {
        tell(host, report(host, run));
    }

    private void tell(FakeHost host, RunReport report) {
        if (host.connected) {
            spoke = true;
            listener.reported(report);
        }
    }
}
