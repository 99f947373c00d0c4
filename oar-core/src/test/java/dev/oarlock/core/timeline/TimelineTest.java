package dev.oarlock.core.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Host;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The timeline against an array with a cell for every second. */
class TimelineTest {
    private static final int HOSTS = 5;
    private static final int CORES = 6;
    private static final int SECONDS = 120;

    @Property(tries = 100, seed = "1")
    void aProfileHasTheLeastOfEachInterval(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Profile profile = new Profile(new long[] {0});
        long[] naive = new long[SECONDS];
        for (int change = 0; change < 60; change++) {
            int start = random.nextInt(SECONDS - 1);
            int end = random.nextInt(start + 1, SECONDS);
            long amount = random.nextInt(-2, 3);
            profile.add(start, end, new long[] {amount});
            IntStream.range(start, end).forEach(second -> naive[second] += amount);

            int from = random.nextInt(SECONDS);
            int to = random.nextInt(from + 1, SECONDS + 1);
            long[] least = new long[1];
            profile.least(profile.stepAt(from), to, least);
            assertThat(least[0]).isEqualTo(Arrays.stream(naive, from, to).min().orElseThrow());
        }
    }

    @Property(tries = 100, seed = "2")
    void theIndexOfGapsFindsTheFirstTimeHoweverStaleItIs(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Cluster cluster = Cluster.of(ClusterFile.uniform(HOSTS, CORES, 0));
        long[][] naive = new long[HOSTS][2 * SECONDS];
        Occupancy occupancy = Occupancy.empty(cluster);
        for (int host = 0; host < HOSTS; host++) {
            int end = 1 + random.nextInt(30);
            long cores = random.nextInt(CORES + 1);
            occupancy = occupancy.with(cluster.host(host), new Hold(host, end, new long[] {cores, 0}, "", false));
            Arrays.setAll(naive[host], second -> second < end ? CORES - cores : CORES);
        }
        Timeline timeline = new FirmTimeline(occupancy, cluster.inService(), List.of(), 0);
        Gaps gaps = new Gaps(timeline, cluster.inService(), Host::coresIn, 1);
        for (int change = 0; change < 50; change++) {
            int host = random.nextInt(HOSTS);
            int start = random.nextInt(SECONDS - 30);
            int end = start + 1 + random.nextInt(29);
            long cores = 1L + random.nextInt(3);
            timeline.take(cluster.host(host), start, end, new long[] {cores, 0});
            IntStream.range(start, end).forEach(second -> naive[host][second] -= cores);

            int from = random.nextInt(SECONDS);
            int length = 1 + random.nextInt(40);
            long needed = 1L + random.nextInt(HOSTS * CORES);
            int first = IntStream.iterate(from, time -> time + 1)
                    .filter(time -> freeThroughout(naive, time, length) >= needed)
                    .findFirst()
                    .orElseThrow();
            assertThat(gaps.sweep(needed, length).advance(from)).isEqualTo(first);
        }
    }

    private static long freeThroughout(long[][] free, int start, int length) {
        return Arrays.stream(free)
                .mapToLong(host -> Math.max(
                        0, Arrays.stream(host, start, start + length).min().orElseThrow()))
                .sum();
    }

    @Test
    void aJobPastItsEndIsAboutToGoButNotGone() {
        Cluster cluster = Cluster.of(ClusterFile.uniform(1, CORES, 0));
        Host host = cluster.host(0);
        Occupancy occupancy = Occupancy.empty(cluster).with(host, new Hold(1, 50, new long[] {CORES, 0}, "", false));
        Timeline timeline = new FirmTimeline(occupancy, cluster.inService(), List.of(), 70);
        assertThat(timeline.has(host, 70, 80, new long[] {1, 0})).isFalse();
        assertThat(timeline.has(host, 71, 80, new long[] {CORES, 0})).isTrue();
    }
}
