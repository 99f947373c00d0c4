package dev.oarlock.server.service;

import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.calendar.Cron;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Recurrence;
import dev.oarlock.server.state.Rules;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Submits what the recurrences call for. A recurrence moves on in the transaction that stores its job, so nothing is
 * lost or doubled by a restart, and a trigger that fires early, late or twice does no harm.
 */
public final class Occurrences {
    private static final Logger LOG = LoggerFactory.getLogger(Occurrences.class);
    private static final String ROUTINE = "recurrences";
    private static final long BOOKED_SECONDS = Duration.ofDays(7).toSeconds();
    private static final int MOST_BOOKED = 16;

    /** Bounds how long a jump of the clock, or a database that was away, holds an occurrence up. */
    private static final long LONGEST_REST = 60;

    private final Controller controller;
    private final JobIntake intake;
    private final BiFunction<String, ZoneId, Caller> callers;
    private volatile @Nullable Routines routines;

    Occurrences(Controller controller, JobIntake intake, BiFunction<String, ZoneId, Caller> callers) {
        this.controller = controller;
        this.intake = intake;
        this.callers = callers;
    }

    /** From now on Quartz calls {@link #catchUp}: at once, and then whenever something is due. */
    public void schedule(Routines calendar) {
        routines = calendar;
        calendar.at(ROUTINE, Instant.now(), this::catchUp);
    }

    /** Returns when all that is due is stored. A job whose times passed while no server ran is submitted once. */
    public synchronized void catchUp() {
        long now = controller.now();
        long next = now + LONGEST_REST;
        for (Recurrence row : controller.committed().state().rules().recurrences()) {
            try {
                Cron cron = Cron.parse(row.cron(), row.zone());
                next = Math.min(next, cron.next(now));
                due(row, cron, now).forEach(time -> submit(row, time, Math.max(time, now)));
            } catch (RuntimeException e) {
                LOG.warn("Recurrence {} will be tried again", row.id(), e);
            }
        }
        Routines calendar = routines;
        if (calendar != null && !controller.stopped().isDone()) {
            calendar.at(
                    ROUTINE,
                    Instant.ofEpochSecond(Instant.now().getEpochSecond() + next - controller.now()),
                    this::catchUp);
        }
    }

    /** Reservations are booked a week ahead, and the next one however far off it is. */
    private static List<Long> due(Recurrence row, Cron cron, long now) {
        long done = row.progress().doneUntil();
        if (!row.reserves()) {
            long time = cron.next(done);
            return time <= now ? List.of(time) : List.of();
        }
        long first = cron.next(now);
        return LongStream.iterate(
                        first, time -> time != Cron.NEVER && time <= Math.max(first, now + BOOKED_SECONDS), cron::next)
                .limit(MOST_BOOKED)
                .filter(time -> time > done)
                .boxed()
                .toList();
    }

    private void submit(Recurrence row, long time, long doneUntil) {
        try {
            Caller owner = callers.apply(row.user(), row.zone());
            JobSpec spec = intake.admit(owner, row.occurrence(time), row.id(), notice -> {});
            advance(row.id(), time, (tx, progress) -> submitted(tx, row, progress, spec, doneUntil));
        } catch (Refusal refusal) {
            if (refusal.kind() == Refusal.Kind.UNAVAILABLE) {
                throw refusal;
            }
            String problem = Dates.text(time, row.zone()) + " was left out: " + refusal.getMessage();
            advance(row.id(), time, (tx, progress) -> {
                tx.siteEvent("RECURRENCE_SKIPPED", "Recurrence " + row.id() + " of " + row.user() + ": " + problem);
                return new Recurrence.Bookkeeping(doneUntil, progress.jobs(), problem);
            });
        }
    }

    private static Recurrence.Bookkeeping submitted(
            Transaction tx, Recurrence row, Recurrence.Bookkeeping progress, JobSpec spec, long doneUntil) {
        List<Long> jobs = new ArrayList<>(
                progress.jobs().stream().filter(tx.jobs()::anyInArray).toList());
        if (!row.reserves() && !jobs.isEmpty()) {
            throw Refusal.conflict("job " + jobs.get(0) + " from the time before had not ended");
        }
        JobRecord job =
                tx.job(JobSubmitter.submit(tx, spec, row.request(), row.zone()).firstJob());
        tx.event(job, "RECURRENCE", "Submitted by recurrence " + row.id());
        jobs.add(job.id());
        return new Recurrence.Bookkeeping(doneUntil, jobs, progress.problem());
    }

    /** Does nothing if the recurrence has gone, or is past this time. */
    private void advance(
            long id, long time, BiFunction<Transaction, Recurrence.Bookkeeping, Recurrence.Bookkeeping> step) {
        try {
            controller
                    .decide(tx -> {
                        Rules rules = tx.state().rules();
                        Recurrences.find(rules, id)
                                .filter(row -> row.progress().doneUntil() < time)
                                .ifPresent(row -> {
                                    Recurrence moved = row.withProgress(step.apply(tx, row.progress()));
                                    tx.put(rules.withRecurrences(rules.recurrences().stream()
                                            .map(other -> other.id() == id ? moved : other)
                                            .toList()));
                                });
                        return true;
                    })
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof Refusal refusal ? refusal : e;
        }
    }
}
