package dev.oarlock.policies;

import static dev.oarlock.policies.Lab.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.workload.Job;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LikelyStartTest {
    private static final String ALL = "host=4,walltime=10h";

    private Lab lab = new Lab("easy");

    /** Jobs that took the whole cluster for so many hours, and have just ended. */
    private void ran(String user, long... hours) {
        for (long each : hours) {
            lab.workload.ran(lab.job(user, ALL).build(), lab.now - each * HOUR, lab.now);
        }
    }

    private Optional<LikelyStart> likely(long job, int cycles) {
        AtomicInteger left = new AtomicInteger(cycles);
        return lab.planner
                .likelyStarts(lab.snapshot(), lab.now, Set.of(job), () -> left.getAndDecrement() > 0)
                .of(lab.predict(job), lab.now);
    }

    private LikelyStart likely(long job) {
        return likely(job, Integer.MAX_VALUE).orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fifo", "easy", "conservative", "fairshare", "dqn"})
    void jobsAheadRunAsLongAsTheirOwnersLastOnes(String policy) {
        lab = new Lab(policy);
        ran("ada", 1, 1, 1, 1);
        lab.run(ALL);
        lab.submit(ALL);
        long third = lab.submit(ALL);

        assertThat(lab.outlook(third)).endsWith(" 20.00");
        assertThat(likely(third).at()).isEqualTo(lab.now + 2 * HOUR);
    }

    @Test
    void aJobThatHasOutlastedTheShortRunsIsTakenForALongOne() {
        ran("ada", 6, 1, 1, 6, 1, 1);
        lab.run(ALL);
        long next = lab.submit(ALL);
        assertThat(likely(next)).extracting(LikelyStart::at).isEqualTo(Lab.T0 + HOUR);

        lab.now += 2 * HOUR;

        assertThat(likely(next)).extracting(LikelyStart::at).isEqualTo(Lab.T0 + 6 * HOUR);
    }

    @Test
    void aNewcomersJobRunsLikeTheSites() {
        ran("bob", 3, 3, 3);
        lab.run(lab.job("newcomer", ALL));

        assertThat(likely(lab.submit(ALL)).at()).isEqualTo(lab.now + 3 * HOUR);
    }

    @Test
    void onANewSiteAJobMayEndAtAnyTimeWithinItsWalltime() {
        lab.run(ALL);
        long next = lab.submit(ALL);

        LikelyStart likely = likely(next);

        assertThat(likely.earliest() - lab.now).isBetween(1L, 2 * HOUR);
        assertThat(likely.at() - lab.now).isBetween(3 * HOUR, 7 * HOUR);
        assertThat(likely.latest() - lab.now).isBetween(8 * HOUR, 10 * HOUR);
        assertThat(likely(next)).as("asked again").isEqualTo(likely);
    }

    @Test
    void shortJobsThatCameEveryDayAreExpectedToOvertakeAgain() {
        lab = new Lab("sjf");
        ran("ada", 5, 5, 5);
        lab.now += 3 * HOUR;
        for (int day = 0; day < 3; day++) {
            Job daily = lab.job("bob", "host=4,walltime=2h").build();
            lab.workload.ran(daily, lab.now, lab.now + 2 * HOUR);
            lab.now += 24 * HOUR;
        }
        lab.now -= HOUR;
        lab.run(ALL);

        assertThat(likely(lab.submit(ALL)).at()).isEqualTo(lab.now + (5 + 2) * HOUR);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 200})
    void pastTheBudgetThePlannedWaitIsCutToWhatJobsUse(int cycles) {
        ran("ada", 1, 1, 1);
        lab.run(ALL);
        long last = 0;
        for (int job = 0; job < 1000; job++) {
            last = lab.submit(ALL);
        }

        LikelyStart likely = likely(last, cycles).orElseThrow();

        assertThat(likely.at()).isEqualTo(lab.now + 1000 * HOUR);
        assertThat(likely.earliest()).isLessThan(likely.at());
        assertThat(likely.latest()).isGreaterThan(likely.at());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1000})
    void aPostponedJobIsNotLikelyToStartEarly(int cycles) {
        long time = lab.now + 5 * HOUR;

        assertThat(likely(lab.submit(lab.job(ALL).notBefore(time)), cycles))
                .contains(new LikelyStart(time, time, time));
    }

    @Test
    void heldReservedAndStartingJobsHaveNone() {
        assertThat(likely(lab.submit(lab.job(ALL).held(true)), 1000)).isEmpty();
        assertThat(likely(lab.reserve(lab.job(ALL), 20 * HOUR), 1000)).isEmpty();
        assertThat(likely(lab.submit("core=1"), 1000)).isEmpty();
    }

    @Test
    void itIsPutIntoWordsAfterThePlannedStart() {
        lab.run(ALL);
        long next = lab.submit(ALL);
        Explanation why = lab.planner.explain(lab.snapshot(), lab.now, next).orElseThrow();
        LikelyStart likely = new LikelyStart(lab.now, lab.now + HOUR, lab.now + 3 * HOUR);

        assertThat(why.with(Optional.of(likely)).text(ZoneOffset.UTC, lab.now))
                .contains("if every job uses its whole walltime.")
                .endsWith("""
                Going by how long jobs really run, it is likely to start at 2030-03-17 18:46:40 (in 1 h).
                  Likely range: now to 2030-03-17 20:46:40 (in 3 h).""");
    }
}
