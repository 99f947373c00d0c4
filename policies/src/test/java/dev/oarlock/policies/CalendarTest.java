package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Reservation;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Reservations, maintenance, sleeping nodes and longer walltimes. */
class CalendarTest {
    private static final long HOUR = Lab.HOUR;

    private final Lab lab = new Lab("fairshare");

    @Test
    void jobsBackfillBeforeAReservationWhichStartsOnTime() {
        long reservation = lab.reserve(lab.job("host=4"), HOUR);
        long tooLong = lab.submit("core=1,walltime=2");
        long justRight = lab.run("host=4");
        assertThat(lab.cycle().nextInstant()).isEqualTo(Lab.T0 + HOUR);
        lab.end(justRight);
        assertThat(List.of(lab.outlook(reservation), lab.outlook(tooLong)))
                .containsExactly("RESERVED 1.00", "RESERVATION 2.00");
        lab.now += HOUR;
        assertThat(lab.started()).containsExactly(reservation);
    }

    @Test
    void aReservationThatAsksForNoGpuSparesTheHostsThatHaveThem() {
        Lab mixed = new Lab(
                "fairshare",
                ClusterFile.parse("name,cores,memory_mb,gpus\nnode1,8,8192,2\nnode2,8,8192,0\n"),
                Lab.SHIPPED);
        long first = mixed.reserve(mixed.job("host=1"), HOUR);
        long second = mixed.reserve(mixed.job("host=1"), HOUR);
        mixed.now += HOUR;
        mixed.cycle();
        assertThat(List.of(mixed.hosts(first), mixed.hosts(second))).containsExactly("node2", "node1");
    }

    @Test
    void aReservationThatCollidesIsRefusedWithTheNextFreeTime() {
        lab.reserve(lab.job("host=3,walltime=2"), HOUR);
        Acceptance.Refused refused = (Acceptance.Refused) lab.ask(lab.job("host=2"), 2 * HOUR);
        assertThat(refused.earliest()).hasValue(Lab.T0 + 3 * HOUR);
        assertThat(lab.ask(lab.job("host=1"), 2 * HOUR)).isInstanceOf(Acceptance.Accepted.class);
    }

    @Test
    void aLateReservationWaitsForCleanUpAndKeepsItsEnd() {
        long before = lab.run("host=4");
        long reservation = lab.reserve(lab.job("host=4"), HOUR);
        lab.now += HOUR;
        assertThat(lab.cycle()).satisfies(cycle -> assertThat(cycle.starts()).isEmpty());
        lab.now += 10;
        lab.end(before);
        assertThat(lab.started()).containsExactly(reservation);
        assertThat(lab.snapshot().holdings().job(reservation).end()).isEqualTo(Lab.T0 + 2 * HOUR);
    }

    @Test
    void aReservationMovesOffANodeThatFails() {
        long first = lab.reserve(lab.job("host=1"), HOUR);
        long second = lab.reserve(lab.job("host=1"), HOUR);
        lab.set(1, Node.Availability.DEAD);
        assertThat(lab.cycle().moved()).map(Reservation::id).containsExactly(first);
        assertThat(lab.cycle().moved()).isEmpty();
        lab.now += HOUR;
        lab.cycle();
        assertThat(List.of(lab.hosts(first), lab.hosts(second))).containsExactly("node3", "node2");
    }

    @Test
    void aReservationThatCannotMoveWaitsForItsNode() {
        long reservation = lab.reserve(lab.job("host=4"), HOUR);
        lab.set(1, Node.Availability.DOWN);
        lab.now += HOUR;
        assertThat(lab.started()).isEmpty();
        assertThat(lab.predict(reservation).reason().kind()).isEqualTo(Reason.Kind.NODES_DOWN);
        lab.set(1, Node.Availability.UP);
        assertThat(lab.started()).containsExactly(reservation);
    }

    @Test
    void nothingRunsIntoMaintenance() {
        lab.workload.setMaintenance(List.of(new Maintenance(1, Set.of(), lab.now + HOUR, lab.now + 3 * HOUR)));
        long tooLong = lab.submit("core=1,walltime=2");
        long borrower = lab.run(lab.job("core=1,walltime=9").bestEffort(true));
        assertThat(lab.outlook(tooLong)).isEqualTo("MAINTENANCE 3.00");
        assertThat(lab.ask(lab.job("core=1"), 2 * HOUR)).isInstanceOf(Acceptance.Refused.class);
        lab.now += HOUR;
        Cycle cycle = lab.cycle();
        assertThat(cycle.preemptions()).containsExactly(new Cycle.Preemption(borrower, OptionalLong.empty()));
        assertThat(cycle.nextInstant()).isEqualTo(Lab.T0 + 3 * HOUR);
    }

    @Test
    void onlyTheSleepingNodesThatAreNeededAreWoken() {
        IntStream.of(1, 2, 3).forEach(node -> lab.set(node, Node.Availability.ASLEEP));
        long job = lab.submit("host=2");
        assertThat(lab.started()).isEmpty();
        assertThat(lab.outlook(job)).isEqualTo("WAKING 0.03");
        assertThat(lab.planner.forecast(lab.snapshot(), lab.now).firstUse()).containsOnlyKeys(1, 4);
        lab.set(1, Node.Availability.UP);
        assertThat(lab.started()).containsExactly(job);
    }

    @Test
    void aWalltimeGrowsUntilItWouldBreakAPromise() {
        long job = lab.run("host=4");
        LongSupplier latest = () -> lab.planner.latestEnd(lab.snapshot(), lab.now, job);
        lab.submit("host=4");
        assertThat(latest.getAsLong()).isEqualTo(Long.MAX_VALUE);
        lab.workload.setMaintenance(List.of(new Maintenance(1, Set.of(2), lab.now + 9 * HOUR, lab.now + 10 * HOUR)));
        assertThat(latest.getAsLong()).isEqualTo(Lab.T0 + 9 * HOUR);
        lab.reserve(lab.job("core=1"), 5 * HOUR);
        assertThat(latest.getAsLong()).isEqualTo(Lab.T0 + 5 * HOUR);
        lab.workload.setQuotas(List.of(new Quota(1, "/", "*", "*", Quota.NONE, Quota.NONE, Quota.NONE, 6)));
        assertThat(latest.getAsLong()).isEqualTo(Lab.T0 + 3 * HOUR);
    }
}
