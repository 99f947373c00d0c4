package dev.oarlock.server.decision;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.AuditEntry;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Notice;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;
import dev.oarlock.server.state.SiteEvent;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One decision's view of the state, which shows its own changes, and what it has to write and send. */
public final class Transaction {
    private final long now;
    private final DecisionContext context;
    private final ChangedRows rows = new ChangedRows();
    private final List<Message> messages = new ArrayList<>();
    private State state;

    /** For a node's agent, once the rows are durable. */
    public record Message(String node, ToAgent content) {}

    public Transaction(State state, long now, DecisionContext context) {
        this.state = state;
        this.now = now;
        this.context = context;
    }

    public long now() {
        return now;
    }

    public State state() {
        return state;
    }

    public Jobs jobs() {
        return state.jobs();
    }

    public Nodes nodes() {
        return state.nodes();
    }

    public DecisionContext context() {
        return context;
    }

    public Settings settings() {
        return context.settings();
    }

    public ChangedRows rows() {
        return rows;
    }

    public List<Message> messages() {
        return messages;
    }

    /** A job, finished or not. Refuses an unknown id. */
    public JobRecord job(long id) {
        return jobs().get(id)
                .or(() -> rows.job(id))
                .or(() -> id > state.counters().last(IdCounters.Kind.JOB)
                        ? Optional.empty()
                        : context.history().job(id))
                .orElseThrow(() -> Refusal.notFound("there is no job " + id + "; oarstat lists the jobs"));
    }

    public long nextId(IdCounters.Kind kind) {
        return nextIds(kind, 1);
    }

    /** The first of so many ids in a row. */
    public long nextIds(IdCounters.Kind kind, long count) {
        long first = state.counters().last(kind) + 1;
        state = state.withCounters(state.counters().plus(kind, count));
        return first;
    }

    /** For a change that leaves the job's state as it is. */
    public JobRecord put(JobRecord job) {
        rows.add(job);
        state = state.with(job);
        return job;
    }

    /** Stores a new job, in its first state. */
    public JobRecord add(JobRecord job, String why) {
        log(job, job.state(), null, why);
        return put(job);
    }

    public JobRecord move(JobRecord job, JobState next, String why) {
        return move(job, next, null, why);
    }

    /** Stores the job in another state, with an event of this type  if there is one. */
    public JobRecord move(JobRecord job, JobState next, @Nullable String type, String why) {
        if (!job.state().mayBecome(next)) {
            throw new IllegalStateException("job " + job.id() + " cannot go from " + job.state() + " to " + next);
        }
        JobRecord moved = put(job.withState(next));
        log(job, next, type, why);
        return moved;
    }

    public void event(JobRecord job, @Nullable String type, String description) {
        log(job, null, type, description);
    }

    private void log(JobRecord job, @Nullable JobState entered, @Nullable String type, String description) {
        Event event = new Event(nextId(IdCounters.Kind.EVENT), job.id(), now, entered, type, description);
        rows.add(event);
        Notice.of(event, job, jobs()).ifPresent(rows::add);
    }

    /** Leaves an event if the node's state or its reason changes. */
    public NodeRow put(NodeRow node) {
        Optional<NodeRow> before = nodes().everNamed(node.name());
        if (before.filter(node::equals).isPresent()) {
            return node;
        }
        NodeStatus status = node.status();
        if (before.map(NodeRow::status)
                .filter(old ->
                        old.state().equals(status.state()) && old.reason().equals(status.reason()))
                .isEmpty()) {
            event(node, "NODE_STATE", status.reason().isEmpty() ? "takes jobs" : status.reason());
        }
        rows.add(node);
        state = state.with(node);
        return node;
    }

    public void put(PoolRow pool) {
        rows.add(pool);
        state = state.with(pool);
    }

    public void put(Rules rules) {
        rows.add(rules);
        state = state.withRules(rules);
    }

    /** Replaces the spec's task, and drops one that is done. */
    public void put(ArrayTask task) {
        List<ArrayTask> all = Stream.concat(
                        state.arrayTasks().stream().filter(other -> other.specId() != task.specId()),
                        task.isDone() ? Stream.empty() : Stream.of(task))
                .sorted(Comparator.comparingLong(ArrayTask::specId))
                .toList();
        rows.setArrayTasks(all);
        state = state.withArrayTasks(all);
    }

    public void put(Account account, Usage usage) {
        rows.add(account, usage);
        state = state.with(account, usage);
    }

    public void put(Balances.Key key, Balances.Spent spent) {
        rows.add(key, spent);
        state = state.withSpending(state.spending().with(key, spent));
    }

    public void event(NodeRow node, String type, String description) {
        rows.add(new SiteEvent(
                nextId(IdCounters.Kind.EVENT),
                node.id(),
                now,
                type,
                node.status().state(),
                description));
    }

    /** Something that concerns neither a job nor a node. */
    public void siteEvent(String type, String description) {
        rows.add(new SiteEvent(nextId(IdCounters.Kind.EVENT), null, now, type, null, description));
    }

    public void audit(String administrator, String action, String subject, String detail) {
        rows.add(new AuditEntry(nextId(IdCounters.Kind.EVENT), now, administrator, action, subject, detail));
    }

    public void send(String node, ToAgent message) {
        messages.add(new Message(node, message));
    }

    /** Sends a message, made from the node's name, to each node of a run that has it and has not ended it. */
    public void sendToNodes(Run run, Function<String, ToAgent> message) {
        List<Integer> nodes = run.places();
        for (int place = 0; place < nodes.size(); place++) {
            RunProgress.Step step = run.progress().of(place);
            if (step != RunProgress.Step.UNSENT && step != RunProgress.Step.ENDED) {
                String name = nodes().node(nodes.get(place)).name();
                send(name, message.apply(name));
            }
        }
    }
}
