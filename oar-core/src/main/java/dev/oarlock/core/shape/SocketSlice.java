package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.request.Count;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes sockets from a host, each whole or for some of its cores and GPUs. */
final class SocketSlice extends HostSlice {
    private final Count coresEach;
    private final long coresPerHost;
    private final @Nullable GpuSlice gpus;
    private final Count gpusEach;

    /** With {@code gpus}, which then decides the cores, each socket gives {@code gpusEach} of its own devices. */
    SocketSlice(
            Count coresEach,
            long coresPerHost,
            long memoryMb,
            HoldBack holdBack,
            @Nullable GpuSlice gpus,
            Count gpusEach) {
        super(memoryMb, gpus == null ? holdBack : HoldBack.NONE);
        this.coresEach = coresEach;
        this.coresPerHost = coresPerHost;
        this.gpus = gpus;
        this.gpusEach = gpusEach;
    }

    @Override
    long most(Host host, long[] free) {
        return fill(host, free, Long.MAX_VALUE, true, new long[host.slots()]);
    }

    @Override
    boolean gives(Host host, long[] free, long units) {
        return fill(host, free, units, true, new long[host.slots()]) == units;
    }

    @Override
    long all(Host host) {
        long[] capacity = host.capacity();
        return IntStream.range(0, host.sockets())
                .filter(socket -> gpus == null || gpus.usable(host, capacity, socket).length > 0)
                .count();
    }

    @Override
    void take(Host host, long[] free, long units, boolean rough, long[] into) {
        fill(host, free, units, rough, into);
        takeMemory(host, into);
    }

    /** Takes up to so many sockets, and returns how many it got. */
    private long fill(Host host, long[] free, long units, boolean rough, long[] into) {
        long room = coreRoom(host, free);
        if (room < Math.max(1, coresPerHost)) {
            return 0;
        }
        room = coresPerHost > 0 ? coresPerHost : room;
        long taken = 0;
        for (int socket : inOrder(host, free)) {
            long cores = taken < units ? takeFrom(host, free, socket, room, rough, into) : 0;
            room -= cores;
            taken += cores > 0 ? 1 : 0;
        }
        return coresPerHost == 0 || topUp(host, free, room, into) ? taken : 0;
    }

    /** The fullest first, unless a total has to be found on the sockets chosen. */
    private int[] inOrder(Host host, long[] free) {
        long[] keys = new long[host.sockets()];
        Arrays.setAll(keys, socket -> ((coresPerHost > 0 ? -free[socket] : free[socket]) << Integer.SIZE) + socket);
        Arrays.sort(keys);
        int[] sockets = new int[keys.length];
        Arrays.setAll(sockets, at -> (int) keys[at]);
        return sockets;
    }

    /** Returns the cores taken, which is none if the socket cannot give its part. */
    private long takeFrom(Host host, long[] free, int socket, long room, boolean rough, long[] into) {
        long available = Math.min(room, free[socket]);
        long cores = resolve(coresEach, available, host.capacity(socket));
        long devices = 0;
        if (gpus != null) {
            int usable = gpus.usable(host, free, socket).length;
            devices = resolve(gpusEach, usable, gpus.usable(host, host.capacity(), socket).length);
            if (devices > usable) {
                return 0;
            }
            cores = gpus.cores(host, devices, available);
            cores = coresEach.kind() == Count.Kind.EXACTLY ? cores : Math.min(cores, host.capacity(socket));
        }
        cores = coresPerHost > 0 ? 1 : cores;
        if (cores > available) {
            return 0;
        }
        into[socket] = cores;
        if (gpus != null) {
            for (int gpu : gpus.choose(host, free, socket, (int) devices, cores, rough)) {
                gpus.takeDevice(host, gpu, into);
            }
        }
        return cores;
    }

    /** Spreads the rest of the host's total evenly over the sockets that were chosen. */
    private static boolean topUp(Host host, long[] free, long cores, long[] into) {
        long left = cores;
        for (long before = -1; left > 0 && left != before; ) {
            before = left;
            long step = Math.max(1, left / host.sockets());
            for (int socket = 0; socket < host.sockets(); socket++) {
                long more = into[socket] == 0 ? 0 : Math.min(Math.min(step, left), free[socket] - into[socket]);
                into[socket] += more;
                left -= more;
            }
        }
        return left == 0;
    }
}
