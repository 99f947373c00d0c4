package dev.oarlock.server.data;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.agent.Wanted;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.playout.Successor;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.controller.AgentSender;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.state.JobRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells each node which inputs its next jobs need. It plans on a thread of its own, which exists only once a job has
 * had an input, and it changes nothing that the controller decides on.
 */
public final class Prefetching implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Prefetching.class);
    private static final long SHORTEST_REST_MILLIS = 50;

    /** With a long queue, pairing takes at most a fifth of one core. */
    private static final int REST_PER_WORK = 4;

    private static final int MOST_PER_NODE = 256;

    private final Controller controller;
    private final Planner planner;
    private final ScheduledThreadPoolExecutor worker = new ScheduledThreadPoolExecutor(1, Threads.named("prefetching"));
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final Map<String, List<Wanted>> sent = new ConcurrentHashMap<>();

    /** Rises with each commit that touches a job with inputs. Whatever an earlier server left counts as one. */
    private final AtomicLong sightings = new AtomicLong(1);

    /** The sightings at which no unfinished job had an input. */
    private volatile long quietAt;

    private volatile long restMillis = SHORTEST_REST_MILLIS;

    public Prefetching(Controller controller, Planner planner) {
        this.controller = controller;
        this.planner = planner;
        worker.setKeepAliveTime(1, TimeUnit.MINUTES);
        worker.allowCoreThreadTimeOut(true);
    }

    public void start(AgentSender agents) {
        controller.onCommit(commit -> {
            for (JobRecord job : commit.rows().jobs()) {
                if (hasInputs(job)) {
                    sightings.incrementAndGet();
                    break;
                }
            }
            if (sightings.get() != quietAt && !worker.isShutdown() && scheduled.compareAndSet(false, true)) {
                var unused = worker.schedule(() -> work(agents), restMillis, TimeUnit.MILLISECONDS);
            }
        });
    }

    /** An agent forgets its orders with its connection. The commit of its Hello has them sent again. */
    public void connected(String node) {
        sent.remove(node);
    }

    private static boolean hasInputs(JobRecord job) {
        return job.spec().program().inputs().any();
    }

    private void work(AgentSender agents) {
        scheduled.set(false);
        long began = System.nanoTime();
        long seen = sightings.get();
        try {
            CommittedState view = controller.committed();
            List<JobRecord> jobs = view.state().jobs().all().stream()
                    .filter(Prefetching::hasInputs)
                    .toList();
            send(agents, wanted(view, jobs));
            quietAt = jobs.isEmpty() ? seen : 0;
        } catch (RuntimeException e) {
            LOG.error("Cannot plan what to prefetch", e);
        }
        restMillis = Math.max(
                SHORTEST_REST_MILLIS, REST_PER_WORK * TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
    }

    private Map<String, List<Wanted>> wanted(CommittedState view, List<JobRecord> jobs) {
        Map<String, List<Wanted>> byNode = new HashMap<>();
        long now = controller.now();
        // A fetch must outlast its job's launch, and the first node of several is launched last.
        for (JobRecord job : jobs) {
            if (job.state() == JobState.TO_LAUNCH || job.state() == JobState.LAUNCHING) {
                for (int node : job.requireRun().places()) {
                    job.inputs()
                            .forEach(input -> add(
                                    byNode,
                                    view.state().nodes().node(node).name(),
                                    new Wanted(job.user(), input.path(), 0)));
                }
            }
        }
        if (jobs.stream().anyMatch(job -> job.state() == JobState.WAITING)) {
            for (Successor next : planner.successors(view.snapshot(), now)) {
                long neededAt = next.soonest() <= now ? 0 : next.soonest();
                for (Node node : next.nodes()) {
                    next.job()
                            .inputs()
                            .forEach(path -> add(
                                    byNode, node.name(), new Wanted(next.job().user(), path, neededAt)));
                }
            }
        }
        return byNode;
    }

    private static void add(Map<String, List<Wanted>> byNode, String node, Wanted input) {
        List<Wanted> inputs = byNode.computeIfAbsent(node, name -> new ArrayList<>());
        if (inputs.size() < MOST_PER_NODE && !inputs.contains(input)) {
            inputs.add(input);
        }
    }

    private void send(AgentSender agents, Map<String, List<Wanted>> wanted) {
        for (String node : List.copyOf(sent.keySet())) {
            if (!wanted.containsKey(node)) {
                sent.remove(node);
                agents.send(node, new ToAgent.Prefetch(node, List.of()));
            }
        }
        wanted.forEach((node, inputs) -> {
            if (!inputs.equals(sent.put(node, inputs))) {
                agents.send(node, new ToAgent.Prefetch(node, inputs));
            }
        });
    }

    @Override
    public void close() {
        worker.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        worker.shutdown();
    }
}
