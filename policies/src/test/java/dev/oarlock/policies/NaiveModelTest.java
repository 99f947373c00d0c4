package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The planner's short cuts must change no answer. */
class NaiveModelTest {
    private static final int HOSTS = 6;
    private static final int CORES = 8;

    /** With no hosts, the cores may lie anywhere. */
    private record Ask(int hosts, int cores, long walltime) {
        String text() {
            return (hosts == 0 ? "" : "host=" + hosts + "/") + "core=" + cores + ",walltime=" + walltime + "s";
        }
    }

    @Property(tries = 60, seed = "2", shrinking = ShrinkingMode.OFF)
    void conservativeGivesEachJobTheFirstTimeAtWhichItFits(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder file = new StringBuilder("name,cpus,cores,memory_mb\n");
        IntStream.range(0, HOSTS).forEach(host -> file.append("n" + host + ",2," + CORES + ",800\n"));
        Lab lab = new Lab("conservative", ClusterFile.parse(file.toString()), Lab.SHIPPED);
        Map<Long, Ask> asks = new TreeMap<>();
        for (int job = 0; job < 40; job++) {
            int hosts = random.nextInt(5);
            Ask ask = new Ask(hosts, 1 + random.nextInt(hosts == 0 ? 30 : CORES), 1 + random.nextInt(40));
            asks.put(lab.submit(ask.text()), ask);
        }
        Forecast forecast = lab.planner.forecast(lab.snapshot(), lab.now);
        long[][] used = new long[lab.cluster().pools().size() + 1][2000];
        asks.forEach((job, ask) -> {
            int start = 0;
            while (!fits(lab.cluster(), used, ask, start)) {
                start++;
            }
            Prediction prediction = forecast.predictions().get(job);
            assertThat(prediction.start()).as("job %d, %s", job, ask).hasValue(lab.now + start);
            assertThat(lab.cluster().amountsOf(prediction.allocation()).cores())
                    .isEqualTo((long) Math.max(1, ask.hosts) * ask.cores);
            for (Allocation.Part part : prediction.allocation().parts()) {
                for (int second = start; second < start + ask.walltime; second++) {
                    used[part.pool()][second] += part.amount();
                }
            }
        });
    }

    private static boolean fits(Cluster cluster, long[][] used, Ask ask, int start) {
        long[] free = new long[HOSTS + 1];
        for (Pool pool : cluster.pools()) {
            if (pool.kind() == Pool.Kind.CORES) {
                free[pool.node()] += pool.capacity()
                        - Arrays.stream(used[pool.id()], start, start + (int) ask.walltime)
                                .max()
                                .orElseThrow();
            }
        }
        return ask.hosts == 0
                ? Arrays.stream(free).sum() >= ask.cores
                : Arrays.stream(free).filter(cores -> cores >= ask.cores).count() >= ask.hosts;
    }

    @Property(tries = 60, seed = "3", shrinking = ShrinkingMode.OFF)
    void everyPolicyAgreesWithItsTextbookOnOnePool(@ForAll long seed) {
        for (String policy : List.of("fifo", "sjf", "easy", "conservative")) {
            SplittableRandom random = new SplittableRandom(seed);
            Lab lab = new Lab(policy, ClusterFile.uniform(1, 16, 0), Lab.SHIPPED);
            for (int second = 0; second < 40; second++, lab.now++) {
                lab.snapshot().holdings().jobs().stream()
                        .filter(job -> job.end() <= lab.now || random.nextInt(12) == 0)
                        .forEach(job -> lab.end(job.id()));
                lab.submit(new Ask(0, 1 + random.nextInt(1 + random.nextInt(16)), 3L * (1 + random.nextInt(6))).text());
                List<Long> expected = textbook(lab, policy);
                assertThat(lab.started()).as(policy).isEqualTo(expected);
            }
        }
    }

    private static List<Long> textbook(Lab lab, String policy) {
        long[] free = new long[1000];
        Arrays.fill(free, 16);
        for (Running running : lab.snapshot().holdings().jobs()) {
            IntStream.range(0, (int) (running.end() - lab.now)).forEach(second -> free[second] -= cores(running.job()));
        }
        List<Job> queue = new ArrayList<>(lab.snapshot().backlog().jobs());
        queue.sort(Comparator.comparingLong(job -> policy.equals("sjf") ? job.walltime() : 0));
        int promises = policy.equals("conservative") ? queue.size() : 1;
        List<Long> started = new ArrayList<>();
        for (Job job : queue) {
            int start = 0;
            while (Arrays.stream(free, start, start + (int) job.walltime()).anyMatch(left -> left < cores(job))) {
                start++;
            }
            if (start > 0 && List.of("fifo", "sjf").contains(policy)) {
                break;
            }
            if (start == 0 || promises-- > 0) {
                IntStream.range(start, start + (int) job.walltime()).forEach(second -> free[second] -= cores(job));
            }
            if (start == 0) {
                started.add(job.id());
            }
        }
        return started;
    }

    private static int cores(Job job) {
        return job.alternatives().get(0).groups().get(0).levels().get(0).count().amount();
    }
}
