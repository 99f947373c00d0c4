package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.shape.BoundGroup;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.HostDemand;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.timeline.Gaps;
import dev.oarlock.core.timeline.Occupancy;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.timeline.Sweep;
import dev.oarlock.core.timeline.Timeline;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds where and when a request fits on one timeline, and remembers failures so as not to search again. */
public final class FitFinder {
    /** After so many times that looked right and were not, a search takes growing strides, to bound its cost. */
    private static final int MOST_MISSES = 256;

    private static final int MOST_INDEXES = 256;
    private static final int HOSTS_WORTH_NARROWING = 64;
    private static final int HOSTS_COMPARED = 256;

    /** Few jobs are shorter, so an index leaves shorter gaps out until such a job comes. */
    private static final long MINUTE = 60;

    private final Timeline timeline;
    private final BitSet universe;
    private final @Nullable Occupancy lenders;
    private final Map<Shape, Failures> failures = new HashMap<>();
    private final Map<BoundGroup, Long> fewestUnits = new HashMap<>();
    private final Map<HostDemand, BitSet> open = new HashMap<>();
    private final Map<HostDemand, Gaps> indexes = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable FitFinder idle;

    record TimedFit(long start, Fit fit) {}

    private static final class Failures {
        /** The shortest walltime that did not fit now. */
        long now = Long.MAX_VALUE;
        /** For each walltime, a time before which it cannot start. Both rise together. */
        final TreeMap<Long, Long> later = new TreeMap<>();
    }

    FitFinder(Timeline timeline, BitSet universe) {
        this(timeline, universe, null);
    }

    private FitFinder(Timeline timeline, BitSet universe, @Nullable Occupancy lenders) {
        this.timeline = timeline;
        this.universe = universe;
        this.lenders = lenders;
    }

    public Timeline timeline() {
        return timeline;
    }

    public BitSet universe() {
        return universe;
    }

    /** One that finds fits now only on what best-effort jobs have not borrowed. */
    FitFinder idle(Occupancy occupancy) {
        idle = idle == null ? new FitFinder(timeline, universe, occupancy) : idle;
        return idle;
    }

    @Nullable
    Fit now(Shape shape, long length, Preference preference) {
        if (shape.fewestCores() > timeline.mostCores()) {
            return null;
        }
        Failures known = failures.get(shape);
        if (known != null && length >= known.now) {
            return null;
        }
        Fit fit = shape.fit(timeline.cluster(), new RoomNow(length), preference);
        if (fit == null) {
            failures(shape).now = length;
        }
        return fit;
    }

    private Failures failures(Shape shape) {
        return failures.computeIfAbsent(shape, unseen -> new Failures());
    }

    /** At a time that is not the present. */
    @Nullable
    Fit at(Shape shape, long start, long length) {
        return at(shape, start, length, timeline.hosts());
    }

    /** For a reservation, which unlike a plan is not placed again when it starts. */
    public @Nullable Fit toKeep(Shape shape, long start, long length) {
        return shape.fit(timeline.cluster(), room(start, length, timeline.hosts()), new GpusLast(new LeastIdle(start)));
    }

    private @Nullable Fit at(Shape shape, long start, long length, BitSet hosts) {
        return shape.fit(timeline.cluster(), room(start, length, hosts), new LeastIdle(start));
    }

    private Room room(long start, long length, BitSet hosts) {
        return Room.of(hosts, universe, (host, into) -> timeline.least(host.index(), start, start + length, into));
    }

    /** The first fit that starts after the present, from one time up to another. */
    @Nullable
    TimedFit earliest(Shape shape, long length, long from, long latest) {
        TreeMap<Long, Long> bounds = failures(shape).later;
        Map.Entry<Long, Long> shorter = bounds.floorEntry(length);
        long bound = shorter == null ? timeline.now() + 1 : shorter.getValue();
        if (bound == Profile.FOREVER || Math.max(from, bound) > latest || !shape.isPossible()) {
            return null;
        }
        TimedFit opening = search(shape, length, Math.max(from, bound));
        long start = opening == null ? Profile.FOREVER : opening.start;
        if (from <= bound && start > bound) {
            for (Map.Entry<Long, Long> longer = bounds.higherEntry(length);
                    longer != null && longer.getValue() <= start;
                    longer = bounds.higherEntry(length)) {
                bounds.remove(longer.getKey());
            }
            bounds.put(length, start);
        }
        return start <= latest ? opening : null;
    }

    private @Nullable TimedFit search(Shape shape, long length, long from) {
        List<Sweep> sweeps = new ArrayList<>(shape.parts().size());
        shape.parts().forEach(part -> sweeps.add(sweep(part, length)));
        int mostMisses = MOST_MISSES / sweeps.size();
        long time = agreed(sweeps, from);
        for (int misses = 0; time != Profile.FOREVER; misses++) {
            Fit fit = misses == 0 && shape.isPlain() ? at(shape, time, length, hosts(sweeps, false)) : null;
            fit = fit != null ? fit : at(shape, time, length, hosts(sweeps, true));
            if (fit != null) {
                return new TimedFit(time, fit);
            }
            long next = Profile.FOREVER;
            for (Sweep sweep : sweeps) {
                next = Math.min(next, sweep.nextChange());
            }
            time = agreed(sweeps, misses < mostMisses ? next : Math.max(next, time + (time - from) / 4));
        }
        return null;
    }

    /** The first time at which every group has enough units. */
    private static long agreed(List<Sweep> sweeps, long from) {
        long time = from;
        for (int at = 0, agreeing = 0; agreeing < sweeps.size() && time != Profile.FOREVER; at++) {
            long next = sweeps.get(at % sweeps.size()).advance(time);
            agreeing = next == time ? agreeing + 1 : 1;
            time = next;
        }
        return time;
    }

    private static BitSet hosts(List<Sweep> sweeps, boolean all) {
        BitSet hosts = new BitSet();
        sweeps.forEach(sweep -> sweep.addHosts(hosts, all));
        return hosts;
    }

    private Sweep sweep(BoundGroup part, long length) {
        HostDemand demand = part.demand();
        long units = fewestUnits.computeIfAbsent(part, unseen -> part.fewestUnits(universe));
        if (demand.onlyHost().isPresent()) {
            return Sweep.of(timeline, timeline.cluster().host(demand.onlyHost().getAsInt()), demand, units, length);
        }
        Gaps gaps = indexes.get(demand);
        if (gaps == null || gaps.shortest() > length) {
            gaps = new Gaps(timeline, demand.hosts(), demand, length < MINUTE ? 1 : MINUTE);
            indexes.put(demand, gaps);
            if (indexes.size() > MOST_INDEXES) {
                indexes.remove(indexes.keySet().iterator().next());
            }
        }
        return gaps.sweep(units, length);
    }

    /** The hosts as they are from now on, for a while. */
    private final class RoomNow implements Room {
        private final long length;

        RoomNow(long length) {
            this.length = length;
        }

        @Override
        public BitSet hosts(HostDemand demand) {
            BitSet narrowed = open.get(demand);
            return narrowed == null ? timeline.open(demand.needsGpus()) : narrowed;
        }

        @Override
        public BitSet universe() {
            return universe;
        }

        @Override
        public void read(Host host, long[] into) {
            read(host, length, into);
        }

        private void read(Host host, long seconds, long[] into) {
            Profile free = timeline.free(host.index());
            int step = free.stepAt(timeline.now());
            free.least(step, timeline.now() + seconds, into);
            long[] borrowed = lenders == null ? null : lenders.borrowed(host.index());
            for (int slot = 0; borrowed != null && slot < borrowed.length; slot++) {
                into[slot] = Math.min(into[slot], free.value(step, slot) - borrowed[slot]);
            }
        }

        @Override
        public void gaveNothing(HostDemand demand, Host host) {
            if (timeline.cluster().hostCount() < HOSTS_WORTH_NARROWING) {
                return;
            }
            long[] present = new long[host.slots()];
            read(host, 1, present);
            if (demand.units(host, present) == 0) {
                open.computeIfAbsent(
                                demand, unseen -> BitSet.valueOf(hosts(demand).toLongArray()))
                        .clear(host.index());
            }
        }
    }

    /** Takes a host with GPUs only when none without will do. */
    private record GpusLast(Preference otherwise) implements Preference {
        /** Above any span of seconds, and small enough that one added to it still counts. */
        private static final double STEP = 1e12;

        @Override
        public double score(Host host, long[] free, Supplier<long[]> taken) {
            return Math.min(otherwise.score(host, free, taken), STEP) + (host.gpus() > 0 ? 2 * STEP : 0);
        }

        @Override
        public int sample() {
            return otherwise.sample();
        }
    }

    /** Prefers hosts that free up just in time, which leaves the others for backfilling, and wakes none needlessly. */
    private final class LeastIdle implements Preference {
        private final long start;

        LeastIdle(long start) {
            this.start = start;
        }

        @Override
        public double score(Host host, long[] free, Supplier<long[]> taken) {
            if (host.availability() == Node.Availability.ASLEEP) {
                return Double.MAX_VALUE;
            }
            Profile profile = timeline.free(host.index());
            return (double) (start - Math.max(timeline.now(), profile.time(profile.stepAt(start))));
        }

        @Override
        public int sample() {
            return HOSTS_COMPARED;
        }
    }
}
