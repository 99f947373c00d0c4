package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;

/** Takes cores from a host, on any of its sockets. */
final class CoreSlice extends HostSlice {
    CoreSlice(long memoryMb, HoldBack holdBack) {
        super(memoryMb, holdBack);
    }

    @Override
    long most(Host host, long[] free) {
        return coreRoom(host, free);
    }

    @Override
    long all(Host host) {
        return host.cores();
    }

    @Override
    void take(Host host, long[] free, long units, boolean rough, long[] into) {
        takeCores(host, free, units, into);
        takeMemory(host, into);
    }
}
