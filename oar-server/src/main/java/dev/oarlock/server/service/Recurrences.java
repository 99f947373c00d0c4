package dev.oarlock.server.service;

import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admission.Application;
import dev.oarlock.server.calendar.Cron;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.JobFinisher;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Recurrence;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.view.RecurrenceView;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds and removes the jobs and reservations that are submitted at the times of a cron expression. */
public final class Recurrences implements AutoCloseable {
    private static final int MOST_PER_USER = 20;
    private static final int LONGEST_REQUEST = 64 << 10;
    private static final List<String> ONE_OFF_TYPES = List.of("postpone", "deadline", "expire", "inner");

    private final Controller controller;
    private final JobIntake intake;
    private final Occurrences occurrences;
    private final ExecutorService worker = Executors.newSingleThreadExecutor(Threads.named("recurrences"));

    Recurrences(Controller controller, JobIntake intake, Occurrences occurrences) {
        this.controller = controller;
        this.intake = intake;
        this.occurrences = occurrences;
    }

    public Occurrences occurrences() {
        return occurrences;
    }

    /**
     * Sets one up, in the caller's time zone. It is refused if its first occurrence would be. One with the key of an
     * earlier one gets that one's answer.
     *
     * @param reserves whether each occurrence is an advance reservation, or else a job that is submitted at its time
     */
    public CompletableFuture<RecurrenceView> add(
            Caller caller, JobRequest job, String cron, boolean reserves, Consumer<String> notices) {
        Optional<Recurrence> earlier = withKey(controller.committed().state().rules(), caller, job.key());
        if (earlier.isPresent()) {
            return CompletableFuture.completedFuture(RecurrenceView.of(earlier.get(), caller));
        }
        long now = controller.now();
        long first = Cron.parse(cron, caller.zone()).next(now);
        check(caller, job, first, now);
        JobSpec spec =
                intake.admit(caller, job.withReservedFor(reserves ? first : null), Application.NEW_RECURRENCE, notices);
        return controller
                .decide(tx -> withKey(tx.state().rules(), caller, job.key()).orElseGet(() -> {
                    JobSubmitter.rehearse(tx, spec, job, caller.zone());
                    return store(
                            tx,
                            new Recurrence(
                                    tx.nextId(IdCounters.Kind.RULE),
                                    caller.user(),
                                    cron.strip(),
                                    caller.zone(),
                                    reserves,
                                    job,
                                    new Recurrence.Bookkeeping(now, List.of(), null)));
                }))
                .thenApplyAsync(
                        added -> {
                            occurrences.catchUp();
                            return RecurrenceView.of(
                                    find(controller.committed().state().rules(), added.id())
                                            .orElse(added),
                                    caller);
                        },
                        worker);
    }

    /** Its reservations that have not started go with it, and are the answer. Jobs that it has submitted stay. */
    public CompletableFuture<List<Long>> remove(Caller caller, long id) {
        return controller.decide(tx -> {
            Rules rules = tx.state().rules();
            Recurrence row = find(rules, id)
                    .orElseThrow(() -> Refusal.notFound("there is no recurrence " + id + "; oar cron lists them"));
            if (!row.user().equals(caller.user())) {
                caller.checkAdministrator("remove a recurrence of " + row.user());
                tx.audit(caller.user(), "remove recurrence", Long.toString(id), "of " + row.user());
            }
            tx.put(rules.withRecurrences(rules.recurrences().stream()
                    .filter(other -> other.id() != id)
                    .toList()));
            List<JobRecord> booked = row.progress().jobs().stream()
                    .flatMap(job -> tx.jobs().get(job).stream())
                    .filter(job -> job.demand().isReservation() && !job.state().holdsResources())
                    .toList();
            booked.forEach(job ->
                    JobFinisher.stop(tx, job, Ending.Cause.DELETED, "Its recurrence was removed by " + caller.user()));
            return booked.stream().map(JobRecord::id).toList();
        });
    }

    static Optional<Recurrence> find(Rules rules, long id) {
        return rules.recurrences().stream().filter(row -> row.id() == id).findFirst();
    }

    private static Optional<Recurrence> withKey(Rules rules, Caller caller, @Nullable String key) {
        return rules.recurrences().stream()
                .filter(row -> key != null
                        && row.user().equals(caller.user())
                        && key.equals(row.request().key()))
                .findFirst();
    }

    private static void check(Caller caller, JobRequest job, long first, long now) {
        if (first == Cron.NEVER) {
            throw Refusal.malformed("the cron expression names no time that is still to come");
        }
        JobTypes types = JobTypes.parse(job.types(), caller.zone(), now);
        if (job.held()
                || job.reservedFor() != null
                || job.program().interactive()
                || job.waitsForOthers()
                || ONE_OFF_TYPES.stream().anyMatch(types::has)) {
            throw Refusal.malformed("a recurring job cannot be held or interactive, or name a date or another job;"
                    + " leave out --hold, -I, -r, -a, --after-ok and the types " + String.join(", ", ONE_OFF_TYPES));
        }
        if (Json.text(job).length() > LONGEST_REQUEST) {
            throw Refusal.pastLimit(
                    "a recurring job's command, parameters and variables are longer than the limit of 64 KiB; put them in a script");
        }
    }

    private static Recurrence store(Transaction tx, Recurrence row) {
        Rules rules = tx.state().rules();
        if (rules.recurrences().stream()
                        .filter(other -> other.user().equals(row.user()))
                        .count()
                >= MOST_PER_USER) {
            throw Refusal.pastLimit(row.user() + " would have more recurrences than the limit of " + MOST_PER_USER
                    + "; remove one with oar cron --remove");
        }
        tx.put(rules.withRecurrences(
                Stream.concat(rules.recurrences().stream(), Stream.of(row)).toList()));
        return row;
    }

    @Override
    public void close() {
        worker.shutdown();
    }
}
