package dev.oarlock.server.state;

import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The unfinished jobs, indexed so that a decision costs the same however many there are. Lists are by id. */
public final class Jobs {
    public static final Jobs NONE = new Jobs();

    private LongTree<JobRecord> byId = LongTree.empty();
    private IdIndex bySpec = IdIndex.EMPTY;
    private IdIndex byArray = IdIndex.EMPTY;
    private IdIndex byNode = IdIndex.EMPTY;
    private IdIndex byDueTime = IdIndex.EMPTY;
    private IdIndex specsByLeader = IdIndex.EMPTY;
    private HashTree<String, Footprint> perUser = HashTree.empty();
    private Footprint total = Footprint.NONE;

    private Jobs() {}

    /** With the job as it is now, or without it if it has ended. */
    public Jobs with(JobRecord job) {
        long id = job.id();
        JobRecord before = byId.get(id);
        JobRecord after = job.state().isEnded() ? null : job;
        Jobs next = new Jobs();
        next.byId = after == null ? byId.without(id) : byId.with(id, after);
        next.bySpec = moved(bySpec, id, before, after, one -> List.of(one.spec().id()));
        next.byArray = moved(byArray, id, before, after, Jobs::arrayKeys);
        next.byNode = moved(byNode, id, before, after, Jobs::nodeKeys);
        next.byDueTime = moved(byDueTime, id, before, after, Jobs::dueKeys);
        next.specsByLeader = specsByLeader;
        Footprint change = (after == null ? Footprint.NONE : Footprint.of(after))
                .minus(before == null ? Footprint.NONE : Footprint.of(before));
        if (before != null && !next.bySpec.has(before.spec().id())) {
            next.specsByLeader =
                    next.specsByLeader.moved(before.spec().id(), before.demand().leaders(), List.of());
            change = change.minus(Footprint.of(before.spec()));
        }
        if (after != null && !bySpec.has(after.spec().id())) {
            next.specsByLeader = next.specsByLeader.moved(
                    after.spec().id(), List.of(), after.demand().leaders());
            change = change.plus(Footprint.of(after.spec()));
        }
        Footprint own = footprintOf(job.user()).plus(change);
        next.perUser = own.jobs() == 0 ? perUser.without(job.user()) : perUser.with(job.user(), own);
        next.total = total.plus(change);
        return next;
    }

    private static IdIndex moved(
            IdIndex index,
            long id,
            @Nullable JobRecord before,
            @Nullable JobRecord after,
            Function<JobRecord, List<? extends Number>> keys) {
        return index.moved(
                id, before == null ? List.of() : keys.apply(before), after == null ? List.of() : keys.apply(after));
    }

    private static List<Long> arrayKeys(JobRecord job) {
        return job.spec().isArray() || job.member().array() != job.id()
                ? List.of(job.member().array())
                : List.of();
    }

    private static List<Integer> nodeKeys(JobRecord job) {
        if (!job.state().holdsResources()) {
            return List.of();
        }
        Run run = job.requireRun();
        return Stream.concat(run.nodes().stream(), Stream.ofNullable(run.front()))
                .distinct()
                .toList();
    }

    private static List<Long> dueKeys(JobRecord job) {
        long due = job.dueAt();
        return due == JobRecord.NEVER ? List.of() : List.of(due);
    }

    public Optional<JobRecord> get(long id) {
        return Optional.ofNullable(byId.get(id));
    }

    public List<JobRecord> all() {
        return byId.values();
    }

    public boolean isEmpty() {
        return byId.isEmpty();
    }

    Footprint footprintOf(String user) {
        return perUser.getOrDefault(user, Footprint.NONE);
    }

    Footprint footprint() {
        return total;
    }

    /** The job that holds this run's resources. */
    public Optional<JobRecord> withRun(UUID run) {
        return get(Run.jobOf(run))
                .filter(job ->
                        job.state().holdsResources() && job.requireRun().uuid().equals(run));
    }

    /** The jobs that hold resources on a node, or have it as their front. */
    public List<JobRecord> onNode(int node) {
        return resolve(byNode.ids(node));
    }

    public boolean anyOnNode(int node) {
        return byNode.has(node);
    }

    /** Whether a job of this array is unfinished, or this plain job or a copy that took its place. */
    public boolean anyInArray(long array) {
        return byArray.has(array) || byId.get(array) != null;
    }

    /** Found only as the stream is read. */
    public Stream<JobRecord> inArray(long array) {
        return byArray.stream(array).map(id -> Objects.requireNonNull(byId.get(id)));
    }

    /** The jobs that name this job or array as a parent, or as their container. */
    public List<JobRecord> following(long leader) {
        List<JobRecord> jobs = new ArrayList<>();
        specsByLeader.ids(leader).forEach(spec -> jobs.addAll(resolve(bySpec.ids(spec))));
        return jobs;
    }

    /** The specs of those jobs, each once. */
    public List<JobSpec> specsFollowing(long leader) {
        return specsByLeader.ids(leader).stream()
                .flatMap(id -> spec(id).stream())
                .toList();
    }

    /** By id, and found only as the stream is read. */
    public Stream<JobRecord> withSpec(long spec) {
        return bySpec.stream(spec).map(id -> Objects.requireNonNull(byId.get(id)));
    }

    public Optional<JobSpec> spec(long id) {
        return Optional.ofNullable(bySpec.anyId(id)).flatMap(this::get).map(JobRecord::spec);
    }

    public long nextDueTime() {
        return byDueTime.firstKey();
    }

    /** The first so many. */
    public List<JobRecord> dueBy(long time, int most) {
        return resolve(byDueTime.idsUpTo(time, most));
    }

    private List<JobRecord> resolve(List<Long> ids) {
        return ids.stream().map(id -> Objects.requireNonNull(byId.get(id))).toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Jobs that && parts().equals(that.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return List.of(byId, bySpec, byArray, byNode, byDueTime, specsByLeader, perUser);
    }

    @Override
    public String toString() {
        return byId.toString();
    }
}
