package dev.oarlock.core.plan.placement;

import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.persistent.LongTree;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.workload.Job;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a share of a GPU to the least loaded device of its host that has room for it. A device's load is what was last
 * measured, with the shares that have come or gone since, so that jobs which start together do not all pick one.
 */
record GpuBalance(PlanContext context, PlacementPreference next) implements PlacementPreference {
    @Override
    public @Nullable Offer offer(Candidate candidate, Job job, Preference placement, List<Candidate> rivals) {
        Offer offer = next.offer(candidate, job, placement, rivals);
        if (offer == null
                || offer.waitInstead() != null
                || context.snapshot().cluster().jobsPerGpu() == 0) {
            return offer;
        }
        return new Offer(
                balanced(offer.booking(), candidate.shapes().get(offer.booking().alternative())), null);
    }

    private Booking balanced(Booking booking, Shape shape) {
        Fit.Piece piece = booking.fit().pieces().get(0);
        Host host = piece.host();
        long share = host.gpuIn(piece.amounts());
        if (!host.balancesGpus()
                || share == 0
                || share >= Pool.WHOLE_GPU
                || booking.fit().pieces().size() > 1) {
            return booking;
        }
        long[] present = idle(booking, host, booking.start() + 1);
        long[] free = booking.job().bestEffort() ? present : idle(booking, host, booking.end());
        LongTree<Long> surplus = context.snapshot().hints().gpuSurplus();
        ToLongFunction<Integer> load =
                gpu -> surplus.getOrDefault(host.pool(host.gpuSlot(gpu)).id(), 0L)
                        + Pool.WHOLE_GPU
                        - present[host.gpuSlot(gpu)];
        for (int gpu : IntStream.range(0, host.gpus())
                .boxed()
                .sorted(Comparator.comparingLong(load))
                .toList()) {
            Room room = Room.of(booking.fit().hosts(), booking.fit().hosts(), (same, into) -> {
                System.arraycopy(free, 0, into, 0, free.length);
                Arrays.fill(into, host.gpuSlot(0), host.gpuSlot(host.gpus()), 0);
                into[host.gpuSlot(gpu)] = free[host.gpuSlot(gpu)];
            });
            Fit fit = booking.space().within(shape).fit(context.snapshot().cluster(), room, Preference.FIRST);
            if (fit != null && fit.amounts().equals(booking.fit().amounts())) {
                return booking.on(fit);
            }
        }
        return booking;
    }

    /** What is free until a time, with no best-effort job stopped for it. */
    private static long[] idle(Booking booking, Host host, long until) {
        long[] free = new long[host.slots()];
        booking.space().finder(booking.job()).timeline().least(host.index(), booking.start(), until, free);
        long[] borrowed = booking.space().timeline().occupancy().borrowed(host.index());
        if (borrowed != null && !booking.job().bestEffort()) {
            Arrays.setAll(free, slot -> free[slot] - borrowed[slot]);
        }
        return free;
    }
}
