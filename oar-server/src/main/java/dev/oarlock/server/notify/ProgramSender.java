package dev.oarlock.server.notify;

import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.Notification;
import dev.oarlock.server.controller.AgentSender;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Notice;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Printable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Notices by {@code exec:}. To a node the owner's program is a small run like any other, so it is confined, runs as
 * the owner, and is not run again when it is asked for again.
 */
final class ProgramSender implements NoticeSender {
    private static final long WALLTIME_SECONDS = 30;
    private static final int GRACE_SECONDS = 2;
    private static final long MEMORY_MB = 512;
    private static final long ASK_AGAIN_SECONDS = 2;
    private static final long PATIENCE_SECONDS = 2 * WALLTIME_SECONDS;

    /** The shell takes the four arguments from variables, so a job's name is never read as a command. */
    private static final String ARGUMENTS =
            " \"$OAR_JOB_ID\" \"$OAR_JOB_NAME\" \"$OAR_NOTIFY_TAG\" \"$OAR_NOTIFY_COMMENT\"";

    private final Controller controller;
    private final AgentSender agents;
    private final JobHistory history;
    private final String host;
    private final Map<UUID, CompletableFuture<Outcome>> awaited = new ConcurrentHashMap<>();

    ProgramSender(Controller controller, AgentSender agents, JobHistory history, String host) {
        this.history = history;
        this.controller = controller;
        this.agents = agents;
        this.host = host;
    }

    @Override
    public String eventType() {
        return "USER_EXEC_NOTIFICATION";
    }

    @Override
    public String deliver(Notice notice, JobRecord job, Notification wish) throws IOException, InterruptedException {
        String node = node(job);
        RunSpec spec = spec(notice, job, wish, node);
        CompletableFuture<Outcome> ended = new CompletableFuture<>();
        awaited.put(spec.run(), ended);
        try {
            for (long waited = 0; waited < PATIENCE_SECONDS; waited += ASK_AGAIN_SECONDS) {
                if (!ended.isDone()) {
                    // An earlier server may have sent it too.
                    agents.send(node, new ToAgent.Launch(node, spec).again());
                }
                Outcome outcome = ended.copy()
                        .completeOnTimeout(null, ASK_AGAIN_SECONDS, TimeUnit.SECONDS)
                        .get();
                if (outcome != null) {
                    agents.send(node, new ToAgent.Forget(spec.run(), node));
                    return "The program for " + notice.tag() + " " + describe(outcome, node);
                }
            }
            throw new IOException(node + " does not answer");
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        } finally {
            awaited.remove(spec.run());
        }
    }

    /** One that nobody awaits is left over from an earlier server. It is kept for a while, in case it is asked for again. */
    void reported(RunReport report) {
        CompletableFuture<Outcome> ended = awaited.get(report.run());
        Outcome outcome = report.outcome();
        if (outcome != null && (ended == null || !ended.complete(outcome))) {
            var unused = Background.after(
                    Duration.ofMinutes(10),
                    () -> agents.send(report.node(), new ToAgent.Forget(report.run(), report.node())));
        }
    }

    /** The job's first node, or any other if that is away or the job never ran. */
    private String node(JobRecord job) throws IOException {
        Nodes nodes = controller.committed().state().nodes();
        Run run = job.run();
        Stream<NodeRow> candidates = !host.isEmpty()
                ? nodes.named(host).stream()
                : Stream.concat(
                        run == null ? Stream.empty() : run.places().stream().map(nodes::node), nodes.all().stream());
        return candidates
                .filter(node -> node.status().connected() && node.status().mode() == NodeStatus.Mode.ALIVE)
                .map(NodeRow::name)
                .findFirst()
                .orElseThrow(() -> new IOException(
                        host.isEmpty() ? "no node is connected" : "the notify_host " + host + " is not connected"));
    }

    private RunSpec spec(Notice notice, JobRecord job, Notification wish, String node) {
        Map<String, String> variables =
                new TreeMap<>(history.payload(job.spec()).variables());
        variables.put("OAR_NOTIFY_TAG", notice.tag().name());
        variables.put("OAR_NOTIFY_COMMENT", Printable.line(notice.description()));
        boolean homeless = job.ending() != null && job.ending().cause() == Ending.Cause.WORKING_DIRECTORY;
        return new RunSpec(
                RunSpec.noticeRun((notice.time() << 31) ^ notice.id()),
                controller.now(),
                job.identity(),
                new RunSpec.Command(
                        wish.target() + ARGUMENTS,
                        false,
                        homeless ? "/" : job.spec().program().directory(),
                        "/dev/null",
                        "/dev/null",
                        variables),
                new RunSpec.TimeLimits(WALLTIME_SECONDS, GRACE_SECONDS, 0, 0),
                List.of(new RunSpec.HostShare(node, List.of(), List.of(), MEMORY_MB, Map.of())),
                "");
    }

    private static String describe(Outcome outcome, String node) {
        if (outcome.cause() == Outcome.Cause.EXITED) {
            return "ran on " + node + ", with status "
                    + new Ending(Ending.Cause.EXITED, outcome.waitStatus(), "", 0).exitStatus();
        }
        return outcome.cause() == Outcome.Cause.WALLTIME
                ? "was killed on " + node + " after " + WALLTIME_SECONDS + " s"
                : "failed. " + outcome.message();
    }
}
