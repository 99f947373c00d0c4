package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;

/** Takes licence tokens from one pool. */
final class TokenSlice extends HostSlice {
    private final int slot;

    TokenSlice(int slot) {
        super(0, HoldBack.NONE);
        this.slot = slot;
    }

    @Override
    long most(Host host, long[] free) {
        return Math.max(0, free[slot]);
    }

    @Override
    long all(Host host) {
        return host.capacity(slot);
    }

    @Override
    void take(Host host, long[] free, long units, boolean rough, long[] into) {
        into[slot] = units;
    }
}
