package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;

/** Every core, GPU and byte of a host, or as much of its memory as was asked for. */
final class WholeHost extends Slice {
    private final long memoryMb;

    WholeHost(long memoryMb) {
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
