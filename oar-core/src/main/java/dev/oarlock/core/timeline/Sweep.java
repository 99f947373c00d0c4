package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Host;
import java.util.BitSet;

/**
 * Moves forward through the times at which enough units are free at every instant of an interval. That is needed for a
 * job to fit but is not enough, since the units may lie in different pools from one instant to the next.
 */
public interface Sweep {
    /** The first such time that is not before this one, or {@link Profile#FOREVER}. */
    long advance(long from);

    /** Adds hosts that have units at the time reached: all of them, or just enough to leave a choice. */
    void addHosts(BitSet hosts, boolean all);

    /** The next time at which more may be free than at the time reached, or {@link Profile#FOREVER}. */
    long nextChange();

    /** One host needs no index. */
    static Sweep of(Timeline timeline, Host host, UnitCounter measure, long units, long length) {
        return new Sweep() {
            private long time;

            @Override
            public long advance(long from) {
                time = timeline.hosts().get(host.index())
                        ? timeline.free(host.index())
                                .firstStretch(from, length, free -> measure.units(host, free) >= units)
                        : Profile.FOREVER;
                return time;
            }

            @Override
            public void addHosts(BitSet hosts, boolean all) {
                hosts.set(host.index());
            }

            @Override
            public long nextChange() {
                return timeline.changeAfter(host.index(), time);
            }
        };
    }
}
