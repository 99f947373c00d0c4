package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Host;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The timeline of best-effort jobs: whatever all other jobs leave free. What is taken here does not show on the
 * others' timeline.
 */
public final class LeftoverTimeline extends Timeline {
    private final FirmTimeline firm;
    private final @Nullable Lent[] lent;
    private long coresStarted;

    private static final class Lent {
        final Profile amounts;
        int takes;
        int firmVersion = -1;
        Profile free;

        Lent(Profile amounts) {
            this.amounts = amounts;
            free = amounts;
        }
    }

    public LeftoverTimeline(FirmTimeline firm) {
        super(firm.cluster(), firm.now());
        this.firm = firm;
        lent = new Lent[cluster().hostCount()];
    }

    private Lent lent(int host) {
        Lent own = lent[host];
        if (own == null) {
            own = new Lent(new Profile(new long[cluster().host(host).slots()]));
            for (Hold hold : firm.occupancy().holds(host)) {
                if (hold.bestEffort()) {
                    own.amounts.add(Profile.ALWAYS, hold.endAsOf(now()), hold.amounts());
                }
            }
            lent[host] = own;
        }
        if (own.firmVersion != firm.version(host)) {
            own.firmVersion = firm.version(host);
            own.free = firm.free(host).copy();
            own.free.add(own.amounts, -1);
        }
        return own;
    }

    @Override
    public Profile free(int host) {
        return lent[host] == null && firm.occupancy().borrowed(host) == null ? firm.free(host) : lent(host).free;
    }

    @Override
    int version(int host) {
        Lent own = lent[host];
        return firm.version(host) + (own == null ? 0 : own.takes);
    }

    @Override
    public void take(Host host, long start, long end, long[] amounts) {
        Lent own = lent(host.index());
        own.amounts.add(start, end, amounts);
        own.free.subtract(start, end, amounts);
        own.takes++;
        coresStarted += start <= now() ? host.coresIn(amounts) : 0;
    }

    @Override
    public BitSet hosts() {
        return firm.hosts();
    }

    @Override
    public BitSet open(boolean gpus) {
        return firm.open(gpus);
    }

    @Override
    public long mostCores() {
        return firm.mostIdleCores() - coresStarted;
    }
}
