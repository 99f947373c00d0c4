package dev.oarlock.server.learning;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.history.ReplayHistory;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.results.Shadow;
import dev.oarlock.server.results.ShadowComparison;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.LearningTables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tries policies on the live history, once a day, while their queues keep the policies that they have. */
public final class Shadows implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Shadows.class);
    private static final long DAY = 86_400;
    private static final int MOST_DAYS = 366;

    /** Of the latest. With the time limit, it keeps a comparison from weighing on the server. */
    private static final int MOST_JOBS = 200_000;

    private static final Duration LONGEST_REPLAY = Duration.ofMinutes(10);

    private final Controller controller;
    private final Policies policies;
    private final ReplayHistory past;
    private final LearningTables tables;
    private final Map<Shadow, Long> lastTried = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public Shadows(Controller controller, Policies policies, Database database) {
        this.controller = controller;
        this.policies = policies;
        past = new ReplayHistory(controller, new JobHistory(database));
        tables = new LearningTables(database);
    }

    /** It looks every hour, so that a server that was down at some hour of the day misses no day. */
    public void schedule(Routines routines) {
        routines.every("shadow", Duration.ofHours(1), this::compareThoseDue);
    }

    public List<Shadow> list() {
        return tables.shadows();
    }

    /** By queue and candidate, oldest first. */
    public List<ShadowComparison> resultsSince(long time) {
        return tables.since(time);
    }

    public void start(Caller caller, Shadow shadow) {
        caller.checkAdministrator("try a policy in shadow");
        controller.committed().state().rules().queue(shadow.queue());
        policies.policy(shadow.candidate());
        if (shadow.days() < 1 || shadow.days() > MOST_DAYS) {
            throw Refusal.malformed("a comparison replays from 1 to " + MOST_DAYS + " days");
        }
        tables.put(shadow);
        controller.change(tx -> tx.audit(caller.user(), "start shadow", shadow.queue(), shadow.candidate()));
    }

    /** Its results stay. */
    public void stop(Caller caller, String queue, String candidate) {
        caller.checkAdministrator("end a shadow");
        if (!tables.remove(queue, candidate)) {
            throw Refusal.notFound(Excerpt.of(candidate) + " is not in shadow on " + Excerpt.of(queue)
                    + "; oar shadow lists those that are");
        }
        controller.change(tx -> tx.audit(caller.user(), "stop shadow", queue, candidate));
    }

    /** Those that have not been compared yet in this day, by UTC. One that fails leaves an event. */
    public void compareThoseDue() {
        long today = controller.now() / DAY * DAY;
        List<Shadow> done =
                tables.since(today).stream().map(ShadowComparison::shadow).toList();
        for (Shadow shadow : list()) {
            if (!done.contains(shadow) && !Objects.equals(lastTried.put(shadow, today), today)) {
                try {
                    compare(shadow);
                } catch (Refusal failure) {
                    String text = shadow.candidate() + " could not be compared on the queue " + shadow.queue() + ": "
                            + failure.getMessage();
                    LOG.warn("{}", text);
                    controller.change(tx -> tx.siteEvent("SHADOW_FAILED", text));
                }
            }
        }
    }

    /** Blocks for as long as the replays take. Empty if no job of the queue ran in those days. */
    public Optional<ShadowComparison> compareNow(Caller caller, Shadow shadow) {
        caller.checkAdministrator("run a comparison");
        return compare(shadow);
    }

    private synchronized Optional<ShadowComparison> compare(Shadow shadow) {
        long now = controller.now();
        QueueRow queue = controller.committed().state().rules().queue(shadow.queue());
        Setup setup = past.setup();
        List<TraceJob> all = past.submissions(now - shadow.days() * DAY, Long.MAX_VALUE);
        List<TraceJob> jobs = all.subList(Math.max(0, all.size() - MOST_JOBS), all.size()).stream()
                .filter(setup.fits(policies))
                .toList();
        int own = (int) jobs.stream()
                .filter(job -> job.job().queue().equals(shadow.queue()))
                .count();
        if (own == 0) {
            return Optional.empty();
        }
        Setup changed = setup.withQueues(setup.queues().stream()
                .map(one -> one.name().equals(shadow.queue())
                        ? new Queue(one.name(), one.priority(), shadow.candidate(), one.placement(), true)
                        : one)
                .toList());
        ShadowComparison result = new ShadowComparison(
                shadow,
                now,
                queue.policy(),
                own,
                ShadowComparison.Waits.of(replay(setup, jobs), shadow.queue()),
                ShadowComparison.Waits.of(replay(changed, jobs), shadow.queue()));
        tables.add(result);
        return Optional.of(result);
    }

    private Schedule replay(Setup setup, List<TraceJob> jobs) {
        long began = System.nanoTime();
        Replay replay = new Replay(setup, policies, 1, jobs, Replay.Observer.NONE);
        while (replay.step()) {
            if (closed) {
                throw Refusal.unavailable("the server is stopping");
            }
            if (System.nanoTime() - began > LONGEST_REPLAY.toNanos()) {
                throw Refusal.pastLimit(
                        "a replay took more than " + LONGEST_REPLAY.toMinutes() + " minutes; compare on fewer days");
            }
        }
        Schedule schedule = replay.run();
        schedule.firstFallback().ifPresent(failure -> {
            throw Refusal.wrongState(failure.policy() + " failed in the replay: " + failure.cause());
        });
        return schedule;
    }

    @Override
    public void close() {
        closed = true;
    }
}
