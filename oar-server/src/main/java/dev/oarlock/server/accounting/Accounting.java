package dev.oarlock.server.accounting;

import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.config.AccountingSettings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.results.AccountTotals;
import dev.oarlock.server.results.GpuDay;
import dev.oarlock.server.results.UsageTotal;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.accounting.JobPurge;
import dev.oarlock.server.store.accounting.ModelTotals;
import dev.oarlock.server.store.accounting.ResourcesView;
import dev.oarlock.server.store.accounting.RollUp;
import dev.oarlock.server.store.accounting.TotalsTable;
import dev.oarlock.server.store.accounting.VariableErasure;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** The totals of what jobs have used, and the views that depend on the server. Every method blocks on the database. */
public final class Accounting implements AutoCloseable {
    /** How long a job's last measurements are waited for. */
    static final long SETTLING_SECONDS = 30;

    private final Database database;
    private final Controller controller;
    private final AccountingSettings settings;
    private final RollUp rollUp;
    private final TotalsTable totals;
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
        this.rollUp = new RollUp(
                database, settings.zone(), () -> controller.committed().state());
        this.totals = new TotalsTable(database);
        this.resources = new ResourcesView(database);
    }

    public void schedule(Routines routines) {
        routines.every("add ended jobs to the totals", Duration.ofMinutes(1), this::rollUp);
        routines.every("erase old variables", Duration.ofHours(1), this::eraseOldVariables);
        routines.every("delete old jobs", Duration.ofHours(1), this::purgeOld);
    }

    /** Adds every job that has ended since the last time, and returns how many there were. */
    public long rollUp() {
        resources.follow(controller.committed().state());
        long jobs = repeat(rollUp::addHeld);
        repeat(rollUp::addModels);
        repeat(this::addMeasured);
        return jobs;
    }

    /** For a reader: as {@link #rollUp}, but a large backlog is left to the calendar. */
    public void freshen() {
        resources.follow(controller.committed().state());
        step(rollUp::addHeld);
        step(rollUp::addModels);
        step(this::addMeasured);
    }

    private RollUp.Instalment addMeasured() {
        return rollUp.addMeasured(controller.now() - SETTLING_SECONDS);
    }

    private long repeat(Supplier<RollUp.Instalment> work) {
        long jobs = 0;
        RollUp.Instalment done;
        do {
            done = step(work);
            jobs += done.jobs();
        } while (done.more());
        return jobs;
    }

    private RollUp.Instalment step(Supplier<RollUp.Instalment> work) {
        writing.lock();
        try {
            return closed ? new RollUp.Instalment(0, false) : work.get();
        } finally {
            writing.unlock();
        }
    }

    /** The days that begin within a stretch of time, by user and project. */
    public List<AccountTotals> consumption(long from, long to) {
        freshen();
        return totals.byAccount(from, to);
    }

    /** The same days, told apart by one thing. */
    public List<UsageTotal> totals(UsageTotal.By by, long from, long to) {
        freshen();
        return totals.by(by, from, to);
    }

    /** A whole month, which outlasts its days. */
    public List<UsageTotal> totals(UsageTotal.By by, YearMonth month) {
        freshen();
        return totals.by(by, month);
    }

    /** The GPU time of the days that begin within a stretch of time. */
    public List<GpuDay> gpuDays(long from, long to) {
        rollUp();
        return new ModelTotals(database).between(from, to);
    }

    /** Where days and months begin. */
    public ZoneId zone() {
        return settings.zone();
    }

    public void eraseOldVariables() {
        if (settings.keepVariables() > 0) {
            new VariableErasure(database).endedBy(controller.now() - settings.keepVariables());
        }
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
            return new JobPurge(database, () -> closed).before(before);
        }
    }

    /** Jobs that ended before this time may have been deleted. 0 if none was. */
    public long purgedBefore() {
        return totals.purgedBefore();
    }

    /** Works the totals out again, and returns from how many jobs. */
    public long rebuild(Caller caller) {
        caller.checkAdministrator("work the totals out again");
        synchronized (purging) {
            long purged = purgedBefore();
            if (purged > 0) {
                throw Refusal.wrongState("jobs that ended before " + Dates.text(purged, caller.zone())
                        + " have been deleted, so the totals are all that is left of them, and are kept");
            }
            audit(caller, "rebuild totals", "");
            step(() -> {
                totals.clear();
                return new RollUp.Instalment(0, false);
            });
            return rollUp();
        }
    }

    /** Deletes the totals of the days that had ended by a time, and returns how many rows went. Months stay. */
    public int forgetDays(Caller caller, long by) {
        caller.checkAdministrator("delete daily totals");
        audit(caller, "delete daily totals", "up to " + Instant.ofEpochSecond(by));
        rollUp();
        return totals.deleteDaysEndedBy(by);
    }

    private void audit(Caller caller, String action, String detail) {
        controller.change(tx -> tx.audit(caller.user(), action, "accounting", detail));
    }

    /** Waits for the transaction at hand. */
    @Override
    public void close() {
        closed = true;
        step(() -> new RollUp.Instalment(0, false));
    }
}
