package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Host;
import java.util.BitSet;
import java.util.function.BiConsumer;

/** The free resources that a request is fitted into: a vector of amounts for each of some hosts. */
public interface Room {
    /** The hosts that are worth reading. */
    BitSet hosts(HostDemand demand);

    /** The hosts that {@code ALL} refers to. */
    BitSet universe();

    void read(Host host, long[] into);

    /** Told of a host that gave nothing, so that it can be left out next time. */
    default void gaveNothing(HostDemand demand, Host host) {}

    /** These hosts with no job on them. */
    static Room empty(BitSet hosts, boolean drain) {
        return empty(hosts, hosts, drain);
    }

    static Room empty(BitSet hosts, BitSet universe, boolean drain) {
        return of(hosts, universe, (host, into) -> {
            for (int slot = 0; slot < host.slots(); slot++) {
                into[slot] = drain && host.isDrained(slot) ? 0 : host.capacity(slot);
            }
        });
    }

    static Room of(BitSet hosts, BitSet universe, BiConsumer<Host, long[]> reader) {
        return new Room() {
            @Override
            public BitSet hosts(HostDemand demand) {
                return hosts;
            }

            @Override
            public BitSet universe() {
                return universe;
            }

            @Override
            public void read(Host host, long[] into) {
                reader.accept(host, into);
            }
        };
    }
}
