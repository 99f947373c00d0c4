package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;

/** Takes a whole host: every core and GPU, and all its memory unless less was asked for. */
final class WholeHostSlice extends HostSlice {
    private final long memoryMb;

    WholeHostSlice(long memoryMb) {
        super(memoryMb, HoldBack.NONE);
        this.memoryMb = memoryMb;
    }

    private long wanted(Host host, int slot) {
        return memoryMb > 0 && slot == host.memorySlot() ? memoryMb : host.capacity(slot);
    }

    @Override
    long most(Host host, long[] free) {
        for (int slot = 0; slot < host.slots(); slot++) {
            if (free[slot] < wanted(host, slot)) {
                return 0;
            }
        }
        return host.cores() > 0 ? 1 : 0;
    }

    @Override
    long all(Host host) {
        return 1;
    }

    @Override
    void take(Host host, long[] free, long units, boolean rough, long[] into) {
        for (int slot = 0; slot < host.slots(); slot++) {
            into[slot] = wanted(host, slot);
        }
    }
}
