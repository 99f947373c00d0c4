package dev.oarlock.server.state;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Usage;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The live part of the tables at one moment. Immutable, so any thread may read it, and a changed copy shares nearly
 * all of it.
 *
 * @param usage what each account's ended jobs have used, for fair share
 * @param spending the same for budgets
 */
@RecordBuilder
public record State(
        Jobs jobs,
        Nodes nodes,
        Rules rules,
        HashTree<Account, Usage> usage,
        HashTree<Balances.Key, Balances.Spent> spending,
        List<ArrayTask> arrayTasks,
        IdCounters counters)
        implements StateBuilder.With {
    public static final State EMPTY = new State(
            Jobs.NONE, Nodes.NONE, Rules.NONE, HashTree.empty(), HashTree.empty(), List.of(), IdCounters.ZERO);

    public State with(JobRecord job) {
        return withJobs(jobs.with(job));
    }

    public State with(NodeRow node) {
        return withNodes(nodes.with(node));
    }

    public State with(PoolRow pool) {
        return withNodes(nodes.with(pool));
    }

    public State with(Account account, Usage used) {
        return withUsage(usage.with(account, used));
    }

    /** The names that requests and filters may use. It costs O(nodes). */
    public Vocabulary vocabulary() {
        return Vocabulary.ofCluster(
                rules.properties(),
                rules.aliases(),
                nodes.poolsOf(Nodes.TOKEN_HOLDER).stream().map(PoolRow::name).toList(),
                nodes.all().stream().map(NodeRow::allProperties).toList());
    }

    public Optional<ArrayTask> arrayTask(long spec) {
        return arrayTasks.stream().filter(task -> task.specId() == spec).findFirst();
    }

    /** Of a user's unfinished jobs, with those of their arrays that are still to be stored. */
    public Footprint footprintOf(String user) {
        return withUnstored(jobs.footprintOf(user), task -> task.user().equals(user));
    }

    /** The same for all users. */
    public Footprint footprint() {
        return withUnstored(jobs.footprint(), task -> true);
    }

    private Footprint withUnstored(Footprint stored, Predicate<ArrayTask> counts) {
        return arrayTasks.stream()
                .filter(counts)
                .map(task -> new Footprint(task.jobsToStore(), task.bytesToStore(), 0))
                .reduce(stored, Footprint::plus);
    }
}
