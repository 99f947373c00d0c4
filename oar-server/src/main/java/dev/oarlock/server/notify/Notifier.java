package dev.oarlock.server.notify;

import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.job.Notification;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.config.NoticeSettings;
import dev.oarlock.server.controller.AgentSender;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Notice;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.NoticeTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers the notices that the controller has committed, at least once each. Each user has a lane for each method, so
 * their notices come in order, and a slow program or a refused address holds up nobody else's.
 */
public final class Notifier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(2);
    private static final long GIVE_UP_SECONDS = 24 * 3600;

    private record Lane(String user, Notification.Method method) {}

    private final Database database;
    private final JobHistory history;
    private final Controller controller;
    private final NoticeSettings settings;
    private final ExecutorService workers = Executors.newCachedThreadPool(Threads.named("notifier"));

    /** A lane exists, with one thread, for as long as it has a notice. */
    private final Map<Lane, Queue<Notice>> lanes = new HashMap<>();

    private final CountDownLatch closed = new CountDownLatch(1);
    private final CompletableFuture<ProgramSender> programs = new CompletableFuture<>();

    public Notifier(Database database, Controller controller, NoticeSettings settings) {
        this.database = database;
        this.history = new JobHistory(database);
        this.controller = controller;
        this.settings = settings;
    }

    /** Call it before the controller starts, so that each notice is either in the table or in a commit. */
    public void start(AgentSender agents) {
        programs.complete(new ProgramSender(controller, agents, history, settings.execHost()));
        List<Notice> left = NoticeTable.all(database);
        Map<Long, JobRecord> jobs = new HashMap<>();
        history.jobs(left.stream().map(Notice::job).distinct().toList()).forEach(job -> jobs.put(job.id(), job));
        left.forEach(notice -> add(notice, Optional.ofNullable(jobs.get(notice.job()))));
        controller.onCommit(commit -> commit.rows()
                .notices()
                .forEach(notice -> add(
                        notice,
                        commit.rows()
                                .job(notice.job())
                                .or(() -> commit.after().state().jobs().get(notice.job())))));
    }

    /** Takes a node's report about a {@link RunSpec#isNotice notice's run}. */
    public void reported(RunReport report) {
        var unused = programs.thenAccept(started -> started.reported(report));
    }

    /** The notice of a job that was purged meanwhile goes through a lane of its own, to be dropped. */
    private synchronized void add(Notice notice, Optional<JobRecord> job) {
        Lane lane = job.map(known -> new Lane(known.user(), wish(known).method()))
                .orElse(new Lane("", Notification.Method.MAIL));
        Queue<Notice> queue = lanes.computeIfAbsent(lane, unused -> new ArrayDeque<>());
        queue.add(notice);
        if (queue.size() == 1 && !workers.isShutdown()) {
            NoticeSender courier =
                    lane.method() == Notification.Method.MAIL ? new MailSender(settings, history) : programs.join();
            workers.execute(() -> work(lane, courier, notice));
        }
    }

    private synchronized @Nullable Notice next(Lane lane) {
        Queue<Notice> queue = Objects.requireNonNull(lanes.get(lane));
        queue.remove();
        if (queue.isEmpty()) {
            lanes.remove(lane);
        }
        return queue.peek();
    }

    private void work(Lane lane, NoticeSender courier, Notice first) {
        try {
            for (Notice notice = first; notice != null && !workers.isShutdown(); notice = next(lane)) {
                settle(notice, courier);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void settle(Notice notice, NoticeSender courier) throws InterruptedException {
        String result = null;
        for (long pause = FIRST_PAUSE.toMillis(); ; pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
            try {
                result = result != null ? result : attempt(notice, courier);
                record(notice, courier, result);
                return;
            } catch (IOException | RuntimeException e) {
                if (pause == FIRST_PAUSE.toMillis() && !workers.isShutdown()) {
                    LOG.warn("The notice about job {} will be tried again: {}", notice.job(), e.getMessage());
                }
                if (result == null && controller.now() > notice.time() + GIVE_UP_SECONDS) {
                    result = notice.tag() + " could not be delivered for a day: " + e.getMessage();
                }
            }
            if (closed.await(pause, TimeUnit.MILLISECONDS)) {
                return;
            }
        }
    }

    private String attempt(Notice notice, NoticeSender courier) throws IOException, InterruptedException {
        Optional<JobRecord> job = history.job(notice.job());
        return job.isPresent() ? courier.deliver(notice, job.get(), wish(job.get())) : "";
    }

    private void record(Notice notice, NoticeSender courier, String result) {
        NoticeTable.remove(database, notice);
        if (!result.isEmpty()) {
            controller.change(tx -> tx.event(tx.job(notice.job()), courier.eventType(), result));
        }
    }

    private static Notification wish(JobRecord job) {
        return job.spec().program().parsedNotification().orElseThrow();
    }

    /** What is not delivered stays in the table. No thread is interrupted, since that would close an embedded database. */
    @Override
    public synchronized void close() {
        workers.shutdown();
        closed.countDown();
    }
}
