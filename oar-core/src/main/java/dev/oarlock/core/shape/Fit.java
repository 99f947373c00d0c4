package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Pool;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The amounts that a request takes of each of its hosts. The first host is where the job's command runs, and none
 * comes twice.
 */
public record Fit(List<Piece> pieces) {
    @SuppressWarnings("ArrayRecordComponent") // Vectors are what planning counts in, and none is changed once here.
    public record Piece(Host host, long[] amounts) {
        private long gpuMemoryMb(int slot) {
            if (!host.balancesGpus() || host.kind(slot) != Pool.Kind.GPU) {
                return 0;
            }
            int gpu = slot - host.gpuSlot(0);
            long taken = amounts[host.gpuMemorySlot(gpu)];
            return taken == host.gpuMemoryFor(gpu, amounts[slot], 0) ? 0 : taken;
        }
    }

    /** Pools that no longer exist are left out. */
    public static Fit of(Cluster cluster, Allocation allocation) {
        List<Piece> pieces = new ArrayList<>(1);
        cluster.vectors(allocation).forEach((host, amounts) -> pieces.add(new Piece(host, amounts)));
        return new Fit(pieces);
    }

    public Allocation allocation(long parent) {
        List<Allocation.Part> parts = new ArrayList<>(4);
        for (Piece piece : pieces) {
            for (int slot = 0; slot < piece.amounts.length; slot++) {
                if (piece.amounts[slot] > 0 && piece.host.hasPool(slot)) {
                    parts.add(new Allocation.Part(
                            piece.host.pool(slot).id(), piece.amounts[slot], piece.gpuMemoryMb(slot)));
                }
            }
        }
        return new Allocation(parts, parent);
    }

    public Amounts amounts() {
        Amounts total = Amounts.NONE;
        for (Piece piece : pieces) {
            total = total.plus(piece.host.amountsIn(piece.amounts));
        }
        return total;
    }

    public BitSet hosts() {
        BitSet hosts = new BitSet();
        pieces.forEach(piece -> hosts.set(piece.host.index()));
        return hosts;
    }

    /** Room in which this is all that is free. */
    public Room asRoom(BitSet universe) {
        Map<Host, long[]> vectors = new HashMap<>();
        pieces.forEach(piece -> vectors.put(piece.host(), piece.amounts()));
        return Room.of(
                hosts(),
                universe,
                (host, into) -> System.arraycopy(Objects.requireNonNull(vectors.get(host)), 0, into, 0, host.slots()));
    }
}
