package dev.oarlock.agent.run;

import dev.oarlock.agent.cgroup.Cgroup;
import dev.oarlock.agent.data.InputStaging;
import dev.oarlock.agent.data.NodeCaches;
import dev.oarlock.agent.hardware.ExternalProgram;
import dev.oarlock.agent.usage.MeteredRun;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.Outcome.Cause;
import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunReport.Phase;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.shell.RemoteCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a job on one node, from its prologue to its clean-up. Its status file in the spool is the source of truth:
 * whatever happens, the file is read again and reported to the server.
 */
public final class NodeRun implements MeteredRun {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRun.class);

    private static final Set<Cause> NODE_FAULTS = EnumSet.of(
            Cause.LAUNCH_FAILURE, Cause.SPOOL_FAILURE, Cause.ACCOUNTS_AWAY, Cause.PROLOGUE_FAILURE, Cause.LOST);

    /** What the runs of an agent share. */
    record Services(
            RunSettings site,
            Spool spool,
            SupervisorClient supervisors,
            NodeCaches caches,
            AccountWatch accounts,
            NodeRuns.RunListener watcher) {}

    private final String name;
    private volatile RunRecord record;
    private final Cgroup cgroup;
    private final Services services;
    private final @Nullable InputStaging staging;

    private volatile RunStatus status = RunStatus.NOTHING;
    private volatile @Nullable RunReport report;
    private volatile boolean ending;
    private volatile List<String> visibleGpus = List.of();
    private final List<ToAgent.Signal> unsentSignals = new ArrayList<>(0);
    private boolean stopping;
    private long walltimeSeconds;
    private volatile boolean preparing;
    private final AtomicLong cpuMillis = new AtomicLong();

    NodeRun(String name, RunRecord record, Services services) {
        this.name = name;
        this.record = record;
        this.cgroup = Cgroup.at(record.cgroups());
        this.services = services;
        this.walltimeSeconds = record.spec().timing().walltimeSeconds();
        this.staging = record.spec().command().staged().isEmpty()
                ? null
                : services.caches().staging(record.node(), services.spool().folder(name), record.spec());
    }

    /** Comes before any run is taken over, since one that stages its inputs again may evict others. */
    void keepInputs() throws IOException {
        if (staging != null) {
            staging.adopt();
        }
    }

    /** Spools the run before it starts, so that no later agent can start it again. */
    synchronized void launch(Confinement node) {
        visibleGpus = node.namesForCuda(record.host().gpus(), services.watcher().brokenGpus());
        try {
            services.spool().create(name, record);
        } catch (IOException e) {
            end("spool", "cannot write to the spool: " + e.getMessage());
            return;
        }
        prepare(node);
    }

    /** Takes over from an earlier agent, which may have ended at any point. */
    synchronized void adopt(Confinement node, String boot) {
        visibleGpus = node.namesForCuda(record.host().gpus(), services.watcher().brokenGpus());
        refresh();
        if (ending) {
            return;
        }
        if (!record.boot().equals(boot)) {
            end("rebooted", "");
        } else if (!status.isPrepared()) {
            prepare(node);
        } else {
            record = record.withoutPayload();
        }
        check();
    }

    /** A stop waits for the prologue, since half of one may leave the node in a state that no epilogue expects. */
    private void prepare(Confinement node) {
        Hooks.Hook prologue = services.site().hooks().around(spec()).prologue();
        if (prologue == null) {
            stage(node);
            return;
        }
        preparing = true;
        Background.run(() -> afterPrologue(node, run(prologue)));
    }

    private synchronized void afterPrologue(Confinement node, ExternalProgram.Completion answer) {
        preparing = false;
        if (!answer.succeeded()) {
            end(answer.status() == Hooks.REFUSAL ? "refused" : "prologue", Hooks.problem(answer));
        } else if (stopping) {
            end("stopped", "");
        } else {
            stage(node);
        }
    }

    /** After the prologue, which may be what mounts the source. */
    private void stage(Confinement node) {
        InputStaging inputs = staging;
        if (inputs == null) {
            start(node);
            return;
        }
        preparing = true;
        Background.run(() -> afterStaging(node, inputs.fetch(), inputs.took()));
    }

    private synchronized void afterStaging(Confinement node, Optional<InputStaging.Problem> problem, Duration took) {
        preparing = false;
        if (stopping) {
            end("stopped", "");
        } else if (problem.isPresent()) {
            end(problem.get().temporary() ? "full" : "input", problem.get().text());
        } else {
            services.spool().append(name, "staged " + took.toMillis());
            status = services.spool().status(name);
            start(node);
        }
    }

    private ExternalProgram.Completion run(Hooks.Hook hook) {
        Path folder = services.spool().folder(name);
        return hook.run(record, folder, JobEnvironment.forHooks(record, services.site(), folder));
    }

    private void start(Confinement node) {
        try {
            List<String> entries = cgroup.create(node.limits(record.host()));
            Map<String, String> environment = JobEnvironment.of(
                    record, services.site(), visibleGpus, services.spool().folder(name));

            SupervisorPlan plan = SupervisorPlan.of(
                    record, services.site(), walltimeSeconds, status.stagedMillis(), environment, entries);
            ScriptLauncher.putCommand(
                    plan, record, services.site(), services.spool().folder(name));
            services.supervisors().start(name, plan);
            record = record.withoutPayload();
        } catch (IOException | Refusal | IndexOutOfBoundsException | IllegalArgumentException e) {
            end("launch", String.valueOf(e.getMessage()));
        }
    }

    synchronized void refresh() {
        if (ending) {
            return;
        }
        status = services.spool().status(name);
        RunStatus.EndLine end = status.ending();
        if (end != null) {
            clean(end);
        } else if (status.isPrepared()) {
            if (report == null) {
                services.accounts().found(spec().job().user());
                services.watcher().began(this);
            }
            boolean running = record.isFirst() && status.hasStarted();
            Phase phase = status.suspended() ? Phase.SUSPENDED : running ? Phase.RUNNING : Phase.PREPARED;
            publish(phase, null);
            sendSignals();
        }
    }

    /** Ends a run that has no supervisor, unless that left a last word. */
    synchronized void end(String cause, String detail) {
        refresh();
        if (!ending) {
            RunStatus.EndLine end = new RunStatus.EndLine(System.currentTimeMillis(), cause, detail);
            services.spool().append(name, end.line());
            clean(end);
        }
    }

    private void clean(RunStatus.EndLine end) {
        ending = true;
        services.watcher().ended(this);
        if (staging != null) {
            staging.release();
        }
        Cgroup.MemoryUse memory = status.memory();
        if (memory == null) {
            memory = cgroup.memory();
            services.spool().append(name, "memory " + memory.peakBytes() + " " + memory.kills());
        }
        boolean directoryAway = end.cause().equals("account")
                && end.detail().equals("unknown")
                && services.accounts().noteUnknown(spec().job().user());
        Outcome outcome = RunOutcomes.of(
                record,
                directoryAway ? new RunStatus.EndLine(end.atMillis(), "accounts", "") : end,
                memory,
                cgroup.reachedProcessLimit());
        if (NODE_FAULTS.contains(outcome.cause())) {
            LOG.warn("Job {}: {}", record.spec().job().id(), Printable.line(outcome.message()));
        }
        RunCleanup cleaning = new RunCleanup(record, cgroup);
        boolean unsupervised = end.cause().equals("lost");
        Hooks.Hook epilogue = services.site().hooks().around(spec()).epilogue();
        if (epilogue == null && !unsupervised && cleaning.quickly()) {
            publish(Phase.ENDED, outcome);
        } else {
            Background.run(() -> {
                if (unsupervised || !cleaning.quickly()) {
                    cleaning.thoroughly(unsupervised);
                }
                publish(Phase.ENDED, epilogue == null ? outcome : outcome.afterEpilogue(once(epilogue)));
            });
        }
    }

    /** Returns the epilogue's error, or empty. An earlier agent may have run it already. */
    private String once(Hooks.Hook epilogue) {
        String error = status.epilogue();
        if (error == null) {
            ExternalProgram.Completion answer = run(epilogue);
            error = answer.succeeded() ? "" : Hooks.problem(answer);
            services.spool().append(name, "epilogue " + error + ".");
        }
        return error;
    }

    private synchronized void publish(Phase phase, @Nullable Outcome outcome) {
        // The job held its resources while its inputs were copied, so that time is its own.
        long startedAt = record.isFirst() && status.hasStarted() ? status.startedAtMillis() - status.stagedMillis() : 0;
        RunReport now =
                new RunReport(record.spec().run(), record.node(), phase, startedAt, status.checkpointed(), outcome);
        if (!now.equals(report)) {
            report = now;
            services.watcher().reported(now);
        }
    }

    /** Answers a message that was repeated. A run with nothing to say yet soon reports by itself. */
    synchronized void reportAgain() {
        RunReport last = report;
        if (last != null) {
            services.watcher().reported(last);
        }
    }

    /** A run that is on its way counts as prepared, so that the server does not take it for lost. */
    RunReport report() {
        RunReport last = report;
        return last != null
                ? last
                : new RunReport(
                        record.spec().run(),
                        record.node(),
                        preparing ? Phase.PREPARING : Phase.PREPARED,
                        0,
                        false,
                        null);
    }

    /** Makes up for an event or a stop that went astray, and finds a supervisor that was killed. */
    synchronized void check() {
        refresh();
        order(stopping ? "stop" : "");
    }

    synchronized void stop() {
        stopping = true;
        if (staging != null) {
            staging.cancel("the job was stopped");
        }
        if (ending) {
            reportAgain();
        }
        order("stop");
    }

    synchronized void endForDisk(String amountHeld) {
        order("disk " + amountHeld);
    }

    String scratch() {
        return record.scratch();
    }

    synchronized void setSuspended(boolean suspended) {
        if (status.suspended() == suspended) {
            reportAgain();
        }
        order(suspended ? "suspend" : "resume");
    }

    /** During the prologue and the copies there is no supervisor to tell, so it is kept for the plan. */
    synchronized void setWalltime(long seconds) {
        walltimeSeconds = seconds;
        if (staging != null) {
            staging.setWalltime(seconds);
        }
        order("walltime " + SupervisorPlan.walltimeMillis(record, services.site(), seconds, status.stagedMillis()));
    }

    synchronized void signal(ToAgent.Signal signal) {
        unsentSignals.add(signal);
        refresh();
    }

    /** During the prologue there is no command yet, so signals are kept until it has started. */
    private void sendSignals() {
        while (status.hasStarted() && !unsentSignals.isEmpty()) {
            ToAgent.Signal signal = unsentSignals.remove(0);
            String note = signal.checkpoint()
                    ? SupervisorPlan.checkpointNote(signal.number())
                    : "SIGNALED with " + signal.name();
            order(
                    signal.target() == null
                            ? "signal " + signal.number() + " " + note
                            : "aim " + signal.target() + " " + signal.number());
        }
    }

    private void order(String order) {
        if (!ending && !preparing) {
            services.supervisors().order(name, order);
        }
    }

    /** Whether processes of it may exist, and more may be started. */
    boolean isLive() {
        return !ending && status.isPrepared();
    }

    /** Starts a further command. The caller has made sure that whoever asks is the run's owner. */
    public RemoteCommand enter(RemoteCommand.CommandRequest request) throws IOException {
        return GuestCommand.start(services.site(), services.spool().folder(name), request, visibleGpus, this::order);
    }

    public Peers peers() {
        return record.peers();
    }

    @Override
    public RunSpec spec() {
        return record.spec();
    }

    @Override
    public String node() {
        return record.node();
    }

    @Override
    public boolean suspended() {
        return status.suspended();
    }

    @Override
    public long cpuMillis() {
        long now = cgroup.cpuMillis()
                .orElseGet(() -> ending ? status.cpuMillis() : ProcessTable.cpuMillis(status.supervisor(), pids()));
        // A process that ends between two readings of /proc is missed for once.
        return cpuMillis.accumulateAndGet(now, Math::max);
    }

    @Override
    public long memoryBytes() {
        return cgroup.memoryBytes().orElseGet(() -> ProcessTable.memoryBytes(pids()));
    }

    @Override
    public List<Long> pids() {
        return cgroup.isEmpty() ? ProcessTable.descendants(status.supervisor()) : cgroup.pids();
    }
}
