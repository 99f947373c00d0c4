package dev.oarlock.server.store.accounting;

import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.RecordTable;
import dev.oarlock.server.store.UsageTables;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * Adds ended jobs to the totals. Each ending of a job is one event, and the one writer commits events in the order of
 * their ids, so a mark in that table divides the jobs that have been added from those that have not.
 */
public final class RollUp {
    private static final int EVENTS_AT_ONCE = 20_000;
    private static final RecordTable<Event> EVENTS = RecordTable.of("job_event", Event.class);

    private final Database database;
    private final ZoneId zone;
    private final Supplier<State> state;

    /** One transaction's work: how many jobs it added, and whether more may be left. */
    public record Instalment(int jobs, boolean more) {}

    public RollUp(Database database, ZoneId zone, Supplier<State> state) {
        this.state = state;
        this.database = database;
        this.zone = zone;
    }

    public Instalment addHeld() {
        return advance("held_through", Long.MAX_VALUE, (handle, ended) -> {
            UsageAdditions additions = new UsageAdditions(zone);
            for (List<EndedRun> runs : runsOf(handle, ended.jobs())) {
                List<EndedRun> fresh = ended.notYetCounted(handle, runs);
                if (fresh.contains(runs.get(0))) {
                    additions.started(runs.get(0));
                }
                fresh.forEach(additions::held);
            }
            additions.write(handle);
        });
    }

    public Instalment addModels() {
        return advance(
                "models_through",
                Long.MAX_VALUE,
                (handle, ended) -> ModelTotals.add(
                        handle,
                        runsOf(handle, ended.jobs()).stream()
                                .flatMap(runs -> ended.notYetCounted(handle, runs).stream())
                                .toList(),
                        state.get().nodes(),
                        zone));
    }

    /** A project has one spelling in the totals: the one that they have, or else the site's, or else its first job's. */
    private List<List<EndedRun>> runsOf(Handle handle, Set<Long> jobs) {
        if (jobs.isEmpty()) {
            return List.of();
        }
        Map<String, String> spellings = new HashMap<>();
        Stream.concat(
                        handle
                                .select("SELECT DISTINCT project FROM usage_total WHERE whole_month = TRUE")
                                .mapTo(String.class)
                                .list()
                                .stream(),
                        state.get().rules().access().projects().keySet().stream())
                .forEach(name -> spellings.putIfAbsent(Spelling.key(name), name));
        return EndedRun.ofJobs(handle, jobs).stream()
                .map(runs -> runs.stream()
                        .map(run -> run.chargedTo(spellings.computeIfAbsent(
                                Spelling.key(run.payer().project()),
                                key -> run.payer().project().strip())))
                        .toList())
                .toList();
    }

    /** For the jobs that had ended by a time. */
    public Instalment addMeasured(long endedBy) {
        return advance("measured_through", endedBy, (handle, ended) -> {
            Map<Long, List<UsageTables.RunUsageRow>> measured =
                    UsageTables.TOTALS.byId(handle, "job_id", ended.jobs(), "job_id");
            UsageAdditions additions = new UsageAdditions(zone);
            runsOf(handle, measured.keySet()).stream()
                    .flatMap(runs -> ended.notYetCounted(handle, runs).stream())
                    .forEach(run -> measured.getOrDefault(run.jobId(), List.of()).stream()
                            .filter(row -> row.runUuid().equals(run.runUuid()))
                            .forEach(row -> additions.measured(run, row)));
            additions.write(handle);
        });
    }

    private Instalment advance(String mark, long until, BiConsumer<Handle, EndedJobs> work) {
        return database.writeAndGet(handle -> {
            long from = handle.select("SELECT " + mark + " FROM accounting_mark")
                    .mapTo(Long.class)
                    .one();
            // A scan may meet rows that were committed after it began, and miss lower ones of the same transaction.
            long committed = handle.select("SELECT last_event FROM leader")
                    .mapTo(Long.class)
                    .one();
            List<Event> events =
                    EVENTS
                            .where(handle, "id > ? AND id <= ? ORDER BY id LIMIT " + EVENTS_AT_ONCE, from, committed)
                            .stream()
                            .takeWhile(event -> !isEnd(event) || event.time() <= until)
                            .toList();
            if (events.isEmpty()) {
                return new Instalment(0, false);
            }
            String move = "UPDATE accounting_mark SET " + mark + " = ? WHERE " + mark + " = ?";
            if (handle.execute(move, events.get(events.size() - 1).id(), from) == 0) {
                // Another server has just added the same jobs.
                return new Instalment(0, true);
            }
            Set<Long> jobs = endedIn(events);
            work.accept(
                    handle,
                    new EndedJobs(jobs, from, events.get(events.size() - 1).id()));
            return new Instalment(jobs.size(), events.size() == EVENTS_AT_ONCE);
        });
    }

    private static boolean isEnd(Event event) {
        return event.state() != null && event.state().isEnded();
    }

    /** A job that failed because of a parent has used nothing, and may come back and end a second time. */
    private static Set<Long> endedIn(List<Event> events) {
        Set<Long> ended = new HashSet<>();
        String before = null;
        for (Event event : events) {
            if (isEnd(event) && !Objects.equals(before, Ending.Cause.DEPENDENCY.event())) {
                ended.add(event.job());
            }
            before = event.type();
        }
        return ended;
    }
}
