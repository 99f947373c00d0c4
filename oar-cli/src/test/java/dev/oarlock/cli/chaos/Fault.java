package dev.oarlock.cli.chaos;

import java.util.List;
import java.util.Random;

/** What can go wrong with a host. */
enum Fault {
    KILL,
    FREEZE,
    CUT,
    FULL_DISK,
    CLOCK_JUMP;

    private static final List<Long> JUMPS = List.of(-86_400L, -3600L, -40L, 40L, 3600L, 86_400L);

    /** Returns what mends it. */
    Runnable strike(Host host, Random random) {
        switch (this) {
            case KILL -> host.kill();
            case FREEZE -> host.freeze(true);
            case CUT -> host.cutCables(true);
            case FULL_DISK -> host.fillDisk(true);
            case CLOCK_JUMP -> host.shiftClock(JUMPS.get(random.nextInt(JUMPS.size())));
        }
        return switch (this) {
            case KILL -> host::revive;
            case FREEZE -> () -> host.freeze(false);
            case CUT -> () -> host.cutCables(false);
            case FULL_DISK -> () -> host.fillDisk(false);
            case CLOCK_JUMP -> () -> host.shiftClock(0);
        };
    }

    boolean canStrike(Host host) {
        return switch (this) {
            case CUT -> !host.cables.isEmpty();
            case CLOCK_JUMP -> !host.name.equals("mariadb");
            case KILL, FREEZE, FULL_DISK -> true;
        };
    }
}
