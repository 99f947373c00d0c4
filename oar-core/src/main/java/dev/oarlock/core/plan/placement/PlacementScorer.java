package dev.oarlock.core.plan.placement;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.policy.Choice;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Job;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a policy's {@link Placement} to the fitting code: it shows each host that fits as a {@link Choice} to score.
 */
public final class PlacementScorer implements Preference, Choice {
    private final PlanContext context;
    private final Job job;
    private final Placement placement;
    private final Supplier<RandomGenerator> random;
    private Host host;
    private long[] free = {};
    private Supplier<long[]> taking = () -> free;
    private long @Nullable [] taken;

    public PlacementScorer(PlanContext context, Job job, Placement placement, Supplier<RandomGenerator> random) {
        this.context = context;
        this.job = job;
        this.placement = placement;
        this.random = random;
        host = context.snapshot().cluster().tokens();
    }

    @Override
    public double score(Host offered, long[] offeredFree, Supplier<long[]> offeredTaken) {
        host = offered;
        free = offeredFree;
        taking = offeredTaken;
        taken = null;
        return placement.score(this);
    }

    @Override
    public int sample() {
        return Math.max(1, placement.sample());
    }

    @Override
    public int firstHost() {
        return placement.rotates() ? context.nextHost() : 0;
    }

    @Override
    public Job job() {
        return job;
    }

    @Override
    public Node node() {
        return host.node();
    }

    @Override
    public Amounts capacity() {
        return host.amountsIn(host.capacity());
    }

    @Override
    public Amounts free() {
        return host.amountsIn(free);
    }

    private long[] takenVector() {
        taken = taken == null ? taking.get() : taken;
        return taken;
    }

    @Override
    public Amounts taken() {
        return host.amountsIn(takenVector());
    }

    @Override
    public int idleGpusBefore() {
        return host.idleGpusIn(free);
    }

    @Override
    public int idleGpusAfter() {
        long[] after = new long[free.length];
        long[] gone = takenVector();
        Arrays.setAll(after, slot -> free[slot] - gone[slot]);
        return host.idleGpusIn(after);
    }

    @Override
    public long busyUntil() {
        Profile profile = context.spaces().cluster().timeline().free(host.index());
        return Math.max(context.now(), profile.time(profile.steps() - 1));
    }

    @Override
    public RandomGenerator random() {
        return random.get();
    }
}
