package dev.oarlock.server.importing;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.Decision;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.Counters;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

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
            throw new Refusal(Refusal.Kind.WRONG_STATE, "another import is under way; wait for it to end");
        }
        try (OarDatabase oar = new OarDatabase(address)) {
            ImportReport report = new ImportReport();
            NodeImport nodes = new NodeImport(report);
            Vocabulary vocabulary = cluster(
                    oar, nodes, report, options, tx -> tx.audit(caller.user(), "import", address.toString(), ""));
            JobImport jobs = new JobImport(target, options, report, nodes, vocabulary, arraySizes(oar));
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
            report.remark(comparison(
                    oar.number("SELECT SUM(consumption) AS n FROM accounting WHERE consumption_type = 'USED'"),
                    jobs.accountedCoreSeconds()));
            return report;
        } finally {
            working.set(false);
        }
    }

    /** Everything but the jobs, in one decision. Returns the names that the cluster then has. */
    private Vocabulary cluster(
            OarDatabase oar, NodeImport nodes, ImportReport report, Options options, Consumer<Transaction> audit) {
        long lastJob = Math.max(oar.number("SELECT MAX(job_id) AS n FROM jobs"), options.nextId() - 1);
        List<Row> resources = oar.rows("SELECT * FROM resources ORDER BY resource_id");
        List<Row> queues = oar.rows("SELECT * FROM queues ORDER BY queue_name");
        List<Row> admission = oar.rows("SELECT * FROM admission_rules ORDER BY id");
        Map<Long, List<Row>> logs =
                oar.rows("""
                SELECT l.resource_id, l.value, l.date_start FROM resource_logs l
                JOIN (SELECT MIN(resource_id) AS id FROM resources WHERE type = 'default' GROUP BY network_address) f ON f.id = l.resource_id
                WHERE l.attribute = 'state' ORDER BY l.resource_log_id""").stream().collect(Collectors.groupingBy(row -> row.number("resource_id")));
        List<OarHost> hosts = OarHost.of(resources);
        return target.decide(real -> {
            Transaction tx = options.dryRun() ? new Transaction(real.state(), real.now(), real.context()) : real;
            audit.accept(tx);
            NodeImport.raise(tx, Counters.Kind.JOB, lastJob);
            nodes.add(tx, hosts, logs);
            RuleImport rules = new RuleImport(tx, report);
            rules.properties(hosts);
            rules.tokens(resources);
            rules.queues(queues);
            rules.admissionRules(admission);
            return tx.state().vocabulary();
        });
    }

    private static Map<Long, Integer> arraySizes(OarDatabase oar) {
        return oar
                .rows(
                        "SELECT array_id, COUNT(*) AS n FROM jobs WHERE array_id > 0 GROUP BY array_id HAVING COUNT(*) > 1")
                .stream()
                .collect(Collectors.toMap(row -> row.number("array_id"), row -> (int) row.number("n")));
    }

    private static String comparison(long inTable, long inJobs) {
        return inTable == inJobs
                ? "OAR's accounting table agrees with its jobs: " + inJobs + " core-seconds used."
                : "OAR's accounting table has " + inTable + " core-seconds used, and the jobs that it counts have "
                        + inJobs
                        + ". The totals here come from the jobs, so they differ where OAR has deleted jobs or old windows.";
    }
}
