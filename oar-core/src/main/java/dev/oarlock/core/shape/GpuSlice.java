package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.request.Count;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes whole GPUs from a host, or a share of one, with the cores that go with them. */
final class GpuSlice extends HostSlice {
    private static final int ANY_SOCKET = -1;

    private final long share;
    private final long gpuMemoryMb;
    private final @Nullable Count coresEach;
    private final long coresPerHost;
    private final MatchingHosts matches;

    /**
     * @param share the thousandths taken of each device
     * @param gpuMemoryMb the least of each device, or 0
     * @param coresEach null for an even share of the host's
     */
    GpuSlice(
            long share,
            long gpuMemoryMb,
            @Nullable Count coresEach,
            long coresPerHost,
            long memoryMb,
            MatchingHosts matches) {
        super(memoryMb, HoldBack.NONE);
        this.share = share;
        this.gpuMemoryMb = gpuMemoryMb;
        this.coresEach = coresEach;
        this.coresPerHost = coresPerHost;
        this.matches = matches;
    }

    void takeDevice(Host host, int gpu, long[] into) {
        host.addGpu(into, gpu, share, gpuMemoryMb);
    }

    boolean isUsable(Host host, long[] free, int gpu) {
        return free[host.gpuSlot(gpu)] >= share && matches.gpu(host, gpu) && hasRoom(host, free, gpu);
    }

    private boolean hasRoom(Host host, long[] free, int gpu) {
        if (!host.balancesGpus()) {
            return gpuMemoryMb == 0;
        }
        return free[host.gpuSeatSlot(gpu)] > 0
                && free[host.gpuMemorySlot(gpu)] >= Math.max(gpuMemoryMb, host.gpuMemoryFor(gpu, share, gpuMemoryMb));
    }

    /** The cores that so many devices take, if there is room for this many. */
    long cores(Host host, long gpus, long room) {
        if (coresPerHost > 0) {
            return coresPerHost;
        }
        long even = Math.max(1, gpus * (host.cores() * share / (host.gpus() * (long) Pool.WHOLE_GPU)));
        if (coresEach == null) {
            return even;
        }
        return coresEach.kind() == Count.Kind.EXACTLY
                ? gpus * coresEach.amount()
                : resolve(coresEach, Math.min(even, room), even);
    }

    @Override
    long most(Host host, long[] free) {
        long gpus = 0;
        for (int gpu = 0; gpu < host.gpus(); gpu++) {
            gpus += isUsable(host, free, gpu) ? 1 : 0;
        }
        long room = gpus == 0 ? 0 : coreRoom(host, free);
        while (gpus > 0 && cores(host, gpus, room) > room) {
            gpus--;
        }
        return gpus;
    }

    @Override
    long all(Host host) {
        return IntStream.range(0, host.gpus())
                .filter(gpu -> matches.gpu(host, gpu))
                .count();
    }

    @Override
    void take(Host host, long[] free, long units, boolean rough, long[] into) {
        long cores = cores(host, units, coreRoom(host, free));
        int[] chosen = choose(host, free, ANY_SOCKET, (int) units, cores, rough);
        long left = cores;
        for (int at = 0; at < chosen.length; at++) {
            takeDevice(host, chosen[at], into);
            int socket = host.socketOfGpu(chosen[at]);
            long own = cores / chosen.length + (at < cores % chosen.length ? 1 : 0);
            long near = Math.max(0, Math.min(own, free[socket] - into[socket]));
            into[socket] += near;
            left -= near;
        }
        takeCores(host, free, left, into);
        takeMemory(host, into);
    }

    /** The usable devices of one socket, or of all for {@link #ANY_SOCKET}. */
    int[] usable(Host host, long[] free, int socket) {
        int[] usable = new int[host.gpus()];
        int count = 0;
        for (int gpu = 0; gpu < host.gpus(); gpu++) {
            if (isUsable(host, free, gpu) && (socket == ANY_SOCKET || host.socketOfGpu(gpu) == socket)) {
                usable[count++] = gpu;
            }
        }
        return Arrays.copyOf(usable, count);
    }

    int[] choose(Host host, long[] free, int socket, int count, long cores, boolean rough) {
        int[] usable = usable(host, free, socket);
        if (count == 1) {
            return new int[] {fullest(host, free, usable, cores)};
        }
        return rough || usable.length == count
                ? Arrays.copyOf(usable, count)
                : GpuSelector.bestConnected(host, free, usable, count, cores);
    }

    /** Shares are packed, to keep other devices whole. Among equals, one with the cores on its own socket wins. */
    private static int fullest(Host host, long[] free, int[] usable, long cores) {
        int best = usable[0];
        for (int gpu : usable) {
            long fuller = free[host.gpuSlot(best)] - free[host.gpuSlot(gpu)];
            boolean nearer =
                    Math.min(cores, free[host.socketOfGpu(gpu)]) > Math.min(cores, free[host.socketOfGpu(best)]);
            best = fuller > 0 || (fuller == 0 && nearer) ? gpu : best;
        }
        return best;
    }
}
