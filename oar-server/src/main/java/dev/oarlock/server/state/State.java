package dev.oarlock.server.state;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Usage;

/**
 * The live part of the tables at one moment. Immutable, so any thread may read it, and a changed copy shares nearly
 * all of it.
 *
 * @param usage what each account's ended jobs have used, for fair share
 */
public record State(Jobs jobs, Nodes nodes, Rules rules, HashTree<Account, Usage> usage, Counters counters) {
    public static final State EMPTY = new State(Jobs.NONE, Nodes.NONE, Rules.NONE, HashTree.empty(), Counters.ZERO);

    public State with(JobRecord job) {
        return new State(jobs.with(job), nodes, rules, usage, counters);
    }

    public State with(NodeRow node) {
        return new State(jobs, nodes.with(node), rules, usage, counters);
    }

    public State with(PoolRow pool) {
        return new State(jobs, nodes.with(pool), rules, usage, counters);
    }

    public State with(Rules changed) {
        return new State(jobs, nodes, changed, usage, counters);
    }

    public State with(Account account, Usage used) {
        return new State(jobs, nodes, rules, usage.with(account, used), counters);
    }

    public State with(Counters changed) {
        return new State(jobs, nodes, rules, usage, changed);
    }

    /** The names that requests and filters may use. It costs O(nodes). */
    public Vocabulary vocabulary() {
        return Vocabulary.ofCluster(
                rules.properties(),
                rules.aliases(),
                nodes.poolsOf(0).stream().map(PoolRow::name).toList(),
                nodes.all().stream().map(NodeRow::allProperties).toList());
    }
}
