package dev.oarlock.server.accounting;

import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.config.AccountingSettings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.store.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** The totals of what jobs have used, and the views that depend on the server. Every method blocks on the database. */
public final class Accounting implements AutoCloseable {
    /** How long a job's last measurements are waited for. */
    static final long SETTLING_SECONDS = 30;

    private static final String CONSUMPTION = """
            SELECT user_name, project, MIN(window_start), MAX(window_stop), SUM(asked_core_seconds), SUM(core_seconds),
                SUM(asked_gpu_milliseconds), SUM(gpu_milliseconds)
            FROM usage_total
            WHERE whole_month = FALSE AND window_stop > ? AND window_start > ? AND window_start < ?
            GROUP BY user_name, project ORDER BY user_name, project
            """;
    private static final double MILLISECONDS_PER_HOUR = 3_600_000;
    static final long LONGEST_DAY = 2 * 86_400;

    private final Database database;
    private final Controller controller;
    private final AccountingSettings settings;
    private final RollUp rollUp;
    private final ResourcesView resources;

    /** Held for one transaction at a time, and fair, so that a long roll-up keeps no query waiting. */
    private final Lock writing = new ReentrantLock(true);

    /** Jobs must not go while the totals are worked out again from them. */
    private final Object purging = new Object();

    private volatile boolean closed;

    public Accounting(Database database, Controller controller, AccountingSettings settings) {
        this.database = database;
        this.controller = controller;
        this.settings = settings;
        this.rollUp = new RollUp(database, settings.zone());
        this.resources = new ResourcesView(database);
    }

    public void schedule(Routines routines) {
        routines.every("add ended jobs to the totals", Duration.ofMinutes(1), this::rollUp);
        routines.every("delete old jobs", Duration.ofHours(1), this::purgeOld);
    }

    /** Adds every job that has ended since the last time, and returns how many there were. */
    public long rollUp() {
        resources.follow(controller.view().state());
        long jobs = repeat(rollUp::addHeld);
        repeat(this::addMeasured);
        return jobs;
    }

    /** For a reader: as {@link #rollUp}, but a large backlog is left to the calendar. */
    public void freshen() {
        resources.follow(controller.view().state());
        step(rollUp::addHeld);
        step(this::addMeasured);
    }

    private RollUp.Step addMeasured() {
        return rollUp.addMeasured(controller.now() - SETTLING_SECONDS);
    }

    private long repeat(Supplier<RollUp.Step> work) {
        long jobs = 0;
        RollUp.Step done;
        do {
            done = step(work);
            jobs += done.jobs();
        } while (done.more());
        return jobs;
    }

    private RollUp.Step step(Supplier<RollUp.Step> work) {
        writing.lock();
        try {
            return closed ? new RollUp.Step(0, false) : work.get();
        } finally {
            writing.unlock();
        }
    }

    /** The days that overlap a stretch of time, by user and project. */
    public List<AccountTotals> consumption(long from, long to) {
        freshen();
        return database.jdbi()
                .withHandle(handle -> handle.select(CONSUMPTION, from, from - LONGEST_DAY, to)
                        .map((row, context) -> new AccountTotals(
                                row.getString(1),
                                row.getString(2),
                                row.getLong(3),
                                row.getLong(4),
                                row.getLong(5),
                                row.getLong(6),
                                row.getLong(7) / MILLISECONDS_PER_HOUR,
                                row.getLong(8) / MILLISECONDS_PER_HOUR))
                        .list());
    }

    /** The same days, told apart by one thing. */
    public List<Total> totals(Total.By by, long from, long to) {
        freshen();
        return Total.read(database, by, from, to);
    }

    /** Deletes the jobs that are older than the settings allow, if they set a limit. */
    public void purgeOld() {
        if (settings.keepJobs() > 0) {
            purge(controller.now() - settings.keepJobs());
        }
    }

    /** Deletes the jobs that ended before a time, and returns how many. No total changes. */
    public long purge(Caller caller, long before) {
        caller.checkAdministrator("delete old jobs");
        if (before > controller.now()) {
            throw Refusal.malformed("that date is in the future; give the one from which jobs are to be kept");
        }
        audit(caller, "purge jobs", "ended before " + Instant.ofEpochSecond(before));
        return purge(before);
    }

    private long purge(long before) {
        synchronized (purging) {
            rollUp();
            return new Purge(database, () -> closed).before(before);
        }
    }

    /** Jobs that ended before this time may have been deleted. 0 if none was. */
    public long purgedBefore() {
        return database.jdbi()
                .withHandle(handle -> handle.select("SELECT purged_before FROM accounting_mark")
                        .mapTo(Long.class)
                        .one());
    }

    /** Works the totals out again, and returns from how many jobs. */
    public long rebuild(Caller caller) {
        caller.checkAdministrator("work the totals out again");
        synchronized (purging) {
            long purged = purgedBefore();
            if (purged > 0) {
                throw new Refusal(
                        Refusal.Kind.WRONG_STATE,
                        "jobs that ended before " + Dates.text(purged, caller.zone())
                                + " have been deleted, so the totals are all that is left of them, and are kept");
            }
            audit(caller, "rebuild totals", "");
            step(() -> database.jdbi().inTransaction(handle -> {
                handle.execute("UPDATE accounting_mark SET held_through = 0, measured_through = 0");
                handle.execute("DELETE FROM usage_total");
                return new RollUp.Step(0, false);
            }));
            return rollUp();
        }
    }

    /** Deletes the totals of the days that had ended by a time, and returns how many rows went. Months stay. */
    public int forgetDays(Caller caller, long by) {
        caller.checkAdministrator("delete daily totals");
        audit(caller, "delete daily totals", "up to " + Instant.ofEpochSecond(by));
        rollUp();
        return database.jdbi()
                .withHandle(handle ->
                        handle.execute("DELETE FROM usage_total WHERE whole_month = FALSE AND window_stop <= ?", by));
    }

    private void audit(Caller caller, String action, String detail) {
        controller.change(tx -> tx.audit(caller.user(), action, "accounting", detail));
    }

    /** Waits for the transaction at hand. */
    @Override
    public void close() {
        closed = true;
        step(() -> new RollUp.Step(0, false));
    }
}
