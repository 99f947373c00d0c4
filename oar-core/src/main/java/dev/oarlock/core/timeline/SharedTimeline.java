package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Host;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The timeline of one timesharing group: what is free, together with what the group's jobs hold already. */
public final class SharedTimeline extends Timeline {
    private final FirmTimeline firm;
    private final String group;
    private final BitSet up;
    private final Map<Integer, Profile> used = new HashMap<>();
    private final Map<Integer, VersionedProfile> seen = new HashMap<>();

    private record VersionedProfile(int version, Profile free) {}

    public SharedTimeline(FirmTimeline firm, String group) {
        super(firm.cluster(), firm.now());
        this.firm = firm;
        this.group = group;
        up = BitSet.valueOf(firm.hosts().toLongArray());
        up.and(cluster().up());
    }

    private Profile used(int host) {
        return used.computeIfAbsent(host, index -> firm.occupancy().load(index).sharedBy(group, now()));
    }

    @Override
    public Profile free(int host) {
        VersionedProfile last = seen.get(host);
        if (last == null || last.version != version(host)) {
            last = new VersionedProfile(version(host), firm.free(host).copy());
            last.free.add(used(host), 1);
            seen.put(host, last);
        }
        return last.free;
    }

    @Override
    int version(int host) {
        return firm.version(host);
    }

    @Override
    public void take(Host host, long start, long end, long[] amounts) {
        Profile before = used(host.index());
        Profile after = before.copy();
        after.raise(start, end, amounts);
        used.put(host.index(), after);
        Profile growth = after.copy();
        growth.add(before, -1);
        firm.take(host, growth);
    }

    @Override
    public BitSet hosts() {
        return firm.hosts();
    }

    @Override
    public BitSet open(boolean gpus) {
        return up;
    }

    @Override
    public long mostCores() {
        return Long.MAX_VALUE;
    }
}
