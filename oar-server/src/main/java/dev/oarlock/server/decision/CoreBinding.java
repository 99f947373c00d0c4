package dev.oarlock.server.decision;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the planner's counts into numbered cores. */
final class CoreBinding {
    private static final int TAKEN = -1;

    private CoreBinding() {}

    static List<Run.Grant> bind(State state, JobRecord job, Allocation allocation) {
        List<Run.Grant> grants = new ArrayList<>();
        for (Allocation.Part part : allocation.parts()) {
            PoolRow pool = state.nodes().pool(part.pool());
            if (pool.kind() != Pool.Kind.CORES) {
                grants.add(new Run.Grant(pool.node(), pool.id(), part.amount(), 0, part.gpuMemoryMb()));
                continue;
            }
            BitSet cores = choose(
                    sharers(state.jobs(), job, pool, Absence.unlessZero(allocation.parent())), (int) part.amount());
            for (int first = cores.nextSetBit(0); first >= 0; first = cores.nextSetBit(cores.nextClearBit(first))) {
                grants.add(new Run.Grant(pool.node(), pool.id(), cores.nextClearBit(first) - first, first, 0));
            }
        }
        return grants;
    }

    /** For each core of a socket: how many jobs that this one may timeshare with have it, or that it is taken. */
    private static int[] sharers(Jobs jobs, JobRecord job, PoolRow socket, @Nullable Long parent) {
        int[] sharers = new int[(int) socket.capacity()];
        if (parent != null) {
            Arrays.fill(sharers, TAKEN);
            coresOf(jobs.get(parent).orElseThrow().requireRun(), socket).forEach(core -> sharers[core] = 0);
        }
        String group = PlannerInput.sharing(job.spec()).timesharing();
        for (JobRecord other : jobs.onNode(socket.node())) {
            Run run = other.requireRun();
            if (Objects.equals(levelOf(jobs, run), parent)) {
                boolean shares = !group.isEmpty()
                        && group.equals(PlannerInput.sharing(other.spec()).timesharing());
                coresOf(run, socket)
                        .forEach(core -> sharers[core] = shares && sharers[core] != TAKEN ? sharers[core] + 1 : TAKEN);
            }
        }
        return sharers;
    }

    /** A job that outlives its placeholder holds its cores directly. */
    private static @Nullable Long levelOf(Jobs jobs, Run run) {
        return Optional.ofNullable(run.parent())
                .flatMap(jobs::get)
                .filter(parent -> parent.state().holdsResources())
                .map(JobRecord::id)
                .orElse(null);
    }

    private static IntStream coresOf(Run run, PoolRow socket) {
        return run.grants().stream()
                .filter(grant -> grant.pool() == socket.id())
                .flatMapToInt(grant -> IntStream.range(grant.firstCore(), grant.firstCore() + (int) grant.amount()));
    }

    /** The most shared cores go first, so that a timesharing group never has more than its widest job. */
    private static BitSet choose(int[] sharers, int count) {
        BitSet chosen = new BitSet();
        int left = count;
        for (int wanted = Arrays.stream(sharers).max().orElse(0); wanted >= 0 && left > 0; wanted--) {
            for (int core = 0; core < sharers.length && left > 0; core++) {
                if (sharers[core] == wanted) {
                    chosen.set(core);
                    left--;
                }
            }
        }
        if (left > 0) {
            throw new IllegalStateException("a socket has fewer than " + count + " free cores");
        }
        return chosen;
    }
}
