package dev.oarlock.server.importing;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.Decision;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.oar.OarDatabase;
import dev.oarlock.server.store.oar.OarJob;
import dev.oarlock.server.store.oar.OarRow;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Reads an OAR 2 database into this cluster, a few hundred jobs to a commit, while the cluster goes on working. */
public final class Importer {
    private static final int JOBS_BETWEEN_NOTICES = 50_000;

    private final Target target;
    private final AtomicBoolean working = new AtomicBoolean();

    /**
     * How to import.
     *
     * @param historyOnly leave the waiting jobs to OAR
     * @param nextId the least id for this cluster's own next job, which is past OAR's last in any case
     */
    public record Options(boolean dryRun, boolean historyOnly, long nextId, ZoneId zone) {}

    record Target(SchedulerService service, Controller controller, JobHistory history) {
        <T> T decide(Decision<T> decision) {
            try {
                return controller.decide(decision).join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof Refusal refusal ? refusal : e;
            }
        }
    }

    public Importer(SchedulerService service, Controller controller, Database database) {
        this.target = new Target(service, controller, new JobHistory(database));
    }

    /** Blocks until it is done, or no longer wanted. Whatever stops it, the next one carries on from there. */
    public ImportReport run(
            Caller caller, OarAddress address, Options options, Consumer<String> notices, BooleanSupplier wanted) {
        caller.checkAdministrator("import OAR's database");
        if (!working.compareAndSet(false, true)) {
            throw Refusal.wrongState("another import is under way; wait for it to end");
        }
        try (OarDatabase oar = new OarDatabase(address.toString(), address.url(), address.user(), address.password())) {
            ImportReport report = new ImportReport();
            NodeImport nodes = new NodeImport(report);
            Vocabulary vocabulary = cluster(
                    oar, nodes, report, options, tx -> tx.audit(caller.user(), "import", address.toString(), ""));
            JobImport jobs = new JobImport(target, options, report, nodes, vocabulary, oar.arraySizes());
            long seen = 0;
            for (List<OarJob> some = oar.jobsAfter(0);
                    !some.isEmpty() && wanted.getAsBoolean();
                    some = oar.jobsAfter(some.get(some.size() - 1).id())) {
                jobs.add(some);
                seen += some.size();
                if (seen % JOBS_BETWEEN_NOTICES == 0) {
                    notices.accept(seen + " jobs so far");
                }
            }
            target.service().accounting().rollUp();
            report.remark(comparison(oar.accountedCoreSeconds(), jobs.accountedCoreSeconds()));
            return report;
        } finally {
            working.set(false);
        }
    }

    /** Everything but the jobs, in one decision. Returns the names that the cluster then has. */
    private Vocabulary cluster(
            OarDatabase oar, NodeImport nodes, ImportReport report, Options options, Consumer<Transaction> audit) {
        long lastJob = Math.max(oar.lastJob(), options.nextId() - 1);
        List<OarRow> resources = oar.resources();
        List<OarRow> queues = oar.queues();
        List<OarRow> admission = oar.admissionRules();
        Map<Long, List<OarRow>> logs = oar.stateLogs();
        List<OarHost> hosts = OarHost.of(resources);
        return target.decide(real -> {
            Transaction tx = options.dryRun() ? new Transaction(real.state(), real.now(), real.context()) : real;
            audit.accept(tx);
            NodeImport.raise(tx, IdCounters.Kind.JOB, lastJob);
            nodes.add(tx, hosts, logs);
            RuleImport rules = new RuleImport(tx, report);
            rules.properties(hosts);
            rules.tokens(resources);
            rules.queues(queues);
            rules.admissionRules(admission);
            return tx.state().vocabulary();
        });
    }

    private static String comparison(long inTable, long inJobs) {
        return inTable == inJobs
                ? "OAR's accounting table agrees with its jobs: " + inJobs + " core-seconds used."
                : "OAR's accounting table has " + inTable + " core-seconds used, and the jobs that it counts have "
                        + inJobs
                        + ". The totals here come from the jobs, so they differ where OAR has deleted jobs or old windows.";
    }
}
