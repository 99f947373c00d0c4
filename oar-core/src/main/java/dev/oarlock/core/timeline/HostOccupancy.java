package dev.oarlock.core.timeline;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The running jobs of one host, and what they leave free. Best-effort jobs only borrow, and are counted apart. */
final class HostOccupancy {
    private final long[] capacity;
    private final Hold[] holds;
    private final Profile free;
    private final long @Nullable [] borrowed;

    HostOccupancy(long[] capacity) {
        this(capacity, new Hold[0], new Profile(capacity), null);
    }

    private HostOccupancy(long[] capacity, Hold[] holds, Profile free, long @Nullable [] borrowed) {
        this.capacity = capacity;
        this.holds = holds;
        this.free = free;
        this.borrowed = borrowed;
    }

    HostOccupancy with(Hold hold) {
        Hold[] more = Arrays.copyOf(holds, holds.length + 1);
        more[holds.length] = hold;
        return changed(more, hold, true);
    }

    HostOccupancy without(long job) {
        int at = 0;
        while (holds[at].job() != job) {
            at++;
        }
        Hold[] fewer = Arrays.copyOf(holds, holds.length - 1);
        System.arraycopy(holds, at + 1, fewer, at, fewer.length - at);
        return changed(fewer, holds[at], false);
    }

    private HostOccupancy changed(Hold[] after, Hold hold, boolean added) {
        if (hold.bestEffort()) {
            long[] lent = borrowed == null ? new long[capacity.length] : borrowed.clone();
            for (int slot = 0; slot < lent.length; slot++) {
                lent[slot] += added ? hold.amounts()[slot] : -hold.amounts()[slot];
            }
            return new HostOccupancy(
                    capacity, after, free, Arrays.stream(lent).anyMatch(amount -> amount > 0) ? lent : null);
        }
        if (!hold.timesharing().isEmpty()) {
            return new HostOccupancy(capacity, after, left(after, Profile.ALWAYS), borrowed);
        }
        Profile left = free.copy();
        if (added) {
            left.subtract(Profile.ALWAYS, hold.end(), hold.amounts());
        } else {
            left.add(Profile.ALWAYS, hold.end(), hold.amounts());
        }
        return new HostOccupancy(capacity, after, left, borrowed);
    }

    private Profile left(Hold[] all, long now) {
        Profile left = new Profile(capacity);
        Set<String> groups = new HashSet<>();
        for (Hold hold : all) {
            if (hold.bestEffort()) {
                continue;
            }
            if (hold.timesharing().isEmpty()) {
                left.subtract(Profile.ALWAYS, hold.endAsOf(now), hold.amounts());
            } else if (groups.add(hold.timesharing())) {
                left.add(shared(all, hold.timesharing(), now), -1);
            }
        }
        return left;
    }

    /** Jobs that share time overlap, so together they use as much as the largest. */
    private Profile shared(Hold[] all, String timesharing, long now) {
        Profile used = new Profile(new long[capacity.length]);
        for (Hold hold : all) {
            if (!hold.bestEffort() && hold.timesharing().equals(timesharing)) {
                used.raise(Profile.ALWAYS, hold.endAsOf(now), hold.amounts());
            }
        }
        return used;
    }

    Profile sharedBy(String timesharing, long now) {
        return shared(holds, timesharing, now);
    }

    /** Must not be changed. */
    Profile freeAsOf(long now) {
        return free.time(1) > now ? free : left(holds, now);
    }

    /** What no firm job has at present, in the slots of a range. */
    long freeIn(int from, int to) {
        long sum = 0;
        for (int slot = from; slot < to; slot++) {
            sum += Math.max(0, free.value(0, slot));
        }
        return sum;
    }

    long @Nullable [] borrowed() {
        return borrowed;
    }

    long[] capacity() {
        return capacity;
    }

    List<Hold> holds() {
        return Arrays.asList(holds);
    }
}
