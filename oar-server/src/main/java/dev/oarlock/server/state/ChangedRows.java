package dev.oarlock.server.state;

import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.request.JobPayload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rows on their way to the tables, or back from them. A later row replaces an earlier one with its key. */
public final class ChangedRows {
    private final Map<Long, JobRecord> jobs = new LinkedHashMap<>();
    private final Map<Long, Run> runs = new LinkedHashMap<>();
    private final Map<Integer, NodeRow> nodes = new LinkedHashMap<>();
    private final Map<Integer, PoolRow> pools = new LinkedHashMap<>();
    private final Map<Account, Usage> usage = new LinkedHashMap<>();
    private final Map<Balances.Key, Balances.Spent> spending = new LinkedHashMap<>();
    private final List<Event> events = new ArrayList<>();
    private final List<SiteEvent> siteEvents = new ArrayList<>();
    private final List<AuditEntry> audit = new ArrayList<>();
    private final List<Notice> notices = new ArrayList<>();
    private final Set<Long> newJobs = new HashSet<>();
    private final Set<Long> imported = new HashSet<>();
    private final Map<Long, JobPayload> payloads = new LinkedHashMap<>();
    private final List<ArrayTask.Parameters> parameters = new ArrayList<>();
    private @Nullable List<ArrayTask> arrayTasks;
    private @Nullable Rules rules;

    /** With its run, which is kept even if the job then goes back to the queue. */
    public void add(JobRecord job) {
        jobs.put(job.id(), job);
        Run run = job.run();
        if (run != null) {
            runs.put(run.id(), run);
        }
    }

    /** Marks a job as new although its id is not past the last one given out, as in an import or a later instalment. */
    public void markNew(long job) {
        newJobs.add(job);
    }

    public boolean isMarkedNew(long job) {
        return newJobs.contains(job);
    }

    /** Marks a job as new, and as another scheduler's. */
    public void imported(long job) {
        markNew(job);
        imported.add(job);
    }

    public boolean isImported(long job) {
        return imported.contains(job);
    }

    /** For a spec that is submitted, as opposed to amended. */
    public void add(JobSpec spec, JobPayload payload) {
        payloads.put(spec.id(), payload);
    }

    public void add(ArrayTask.Parameters instalment) {
        parameters.add(instalment);
    }

    /** All that there are. */
    public void setArrayTasks(List<ArrayTask> all) {
        arrayTasks = List.copyOf(all);
    }

    public void add(NodeRow node) {
        nodes.put(node.id(), node);
    }

    public void add(PoolRow pool) {
        pools.put(pool.id(), pool);
    }

    public void add(Account account, Usage used) {
        usage.put(account, used);
    }

    public void add(Balances.Key key, Balances.Spent spent) {
        spending.put(key, spent);
    }

    public void add(Event event) {
        events.add(event);
    }

    /** It always comes with its event. */
    public void add(Notice notice) {
        notices.add(notice);
    }

    public void add(SiteEvent event) {
        siteEvents.add(event);
    }

    public void add(AuditEntry entry) {
        audit.add(entry);
    }

    public void add(Rules changed) {
        rules = changed;
    }

    public void addAll(ChangedRows later) {
        jobs.putAll(later.jobs);
        newJobs.addAll(later.newJobs);
        imported.addAll(later.imported);
        payloads.putAll(later.payloads);
        parameters.addAll(later.parameters);
        later.arrayTasks().ifPresent(this::setArrayTasks);
        runs.putAll(later.runs);
        nodes.putAll(later.nodes);
        pools.putAll(later.pools);
        usage.putAll(later.usage);
        spending.putAll(later.spending);
        events.addAll(later.events);
        notices.addAll(later.notices);
        siteEvents.addAll(later.siteEvents);
        audit.addAll(later.audit);
        later.rules().ifPresent(this::add);
    }

    /** A state with these rows in it. */
    public State over(State before) {
        State state = rules().map(before::withRules).orElse(before);
        state = arrayTasks().map(state::withArrayTasks).orElse(state);
        for (NodeRow node : nodes.values()) {
            state = state.with(node);
        }
        for (PoolRow pool : pools.values()) {
            state = state.with(pool);
        }
        for (JobRecord job : jobs.values()) {
            state = state.with(job);
        }
        for (Map.Entry<Account, Usage> used : usage.entrySet()) {
            state = state.with(used.getKey(), used.getValue());
        }
        for (Map.Entry<Balances.Key, Balances.Spent> spent : spending.entrySet()) {
            state = state.withSpending(state.spending().with(spent.getKey(), spent.getValue()));
        }
        return state;
    }

    public boolean isEmpty() {
        return jobs.isEmpty()
                && !touchNodes()
                && usage.isEmpty()
                && spending.isEmpty()
                && events.isEmpty()
                && siteEvents.isEmpty()
                && audit.isEmpty()
                && parameters.isEmpty()
                && arrayTasks == null
                && rules == null;
    }

    public boolean touchNodes() {
        return !nodes.isEmpty() || !pools.isEmpty();
    }

    public Optional<JobRecord> job(long id) {
        return Optional.ofNullable(jobs.get(id));
    }

    public Collection<JobRecord> jobs() {
        return jobs.values();
    }

    public Collection<Run> runs() {
        return runs.values();
    }

    public Collection<NodeRow> nodes() {
        return nodes.values();
    }

    public Collection<PoolRow> pools() {
        return pools.values();
    }

    public Map<Account, Usage> usage() {
        return usage;
    }

    public Map<Balances.Key, Balances.Spent> spending() {
        return spending;
    }

    public List<Event> events() {
        return events;
    }

    public List<Notice> notices() {
        return notices;
    }

    public List<SiteEvent> siteEvents() {
        return siteEvents;
    }

    public List<AuditEntry> audit() {
        return audit;
    }

    public Optional<Rules> rules() {
        return Optional.ofNullable(rules);
    }

    /** By the id of the spec. */
    public Map<Long, JobPayload> payloads() {
        return payloads;
    }

    public List<ArrayTask.Parameters> parameters() {
        return parameters;
    }

    public Optional<List<ArrayTask>> arrayTasks() {
        return Optional.ofNullable(arrayTasks);
    }
}
