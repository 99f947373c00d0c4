package dev.oarlock.sim.generate;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A made-up workload with the traits that decide between policies: a few users send most jobs, each repeats a few kinds
 * of job in bursts and mostly by day, most jobs are small and short, and walltimes are round overestimates.
 */
public final class SyntheticWorkload {
    /** A Monday, at midnight UTC. */
    private static final long FIRST_DAY = 1_704_067_200;

    private static final long DAY = 86_400;
    private static final long[] WALLTIMES = {600, 1800, 3600, 7200, 14_400, 28_800, 43_200, DAY, 2 * DAY};
    private static final int[] GPU_SHARES = {250, 250, 500};
    private static final int HABITS_EACH = 4;
    private static final double MEDIAN_RUN = 1200;
    private static final double MEAN_BURST = 3;
    private static final double DAILY_SWING = 0.6;

    /** A kind of job that a user sends again and again, with the cores and GPUs that it is expected to take. */
    private record RecurringJob(List<Request> request, double medianRun, double cores, double gpus) {}

    /** A job whose arrival is still in units of the mean gap between bursts. */
    private record UntimedJob(int user, RecurringJob habit, long run, double arrival) {}

    private final List<Hardware> nodes;
    private final List<Hardware> gpuNodes;
    // Its algorithm is specified, so a seed gives the same jobs on every JVM.
    private final Random random;

    private SyntheticWorkload(List<Hardware> nodes, long seed) {
        this.nodes = nodes;
        this.gpuNodes = nodes.stream().filter(node -> !node.gpus().isEmpty()).toList();
        this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** Jobs that fit these nodes, and that ask for {@code load} times the cores or the GPUs, whichever is scarcer. */
    public static List<TraceJob> generate(List<Hardware> nodes, int jobs, int users, double load, long seed) {
        SyntheticWorkload synthetic = new SyntheticWorkload(nodes, seed);
        return synthetic.timed(synthetic.drafts(jobs, users), load);
    }

    private List<UntimedJob> drafts(int jobs, int users) {
        List<RecurringJob> habits = IntStream.range(0, users * HABITS_EACH)
                .mapToObj(unused -> habit())
                .toList();
        List<UntimedJob> drafts = new ArrayList<>();
        double clock = 0;
        while (drafts.size() < jobs) {
            // Uniform on a log scale: the user of rank k sends about 1 / k as much as the first.
            int user = (int) StrictMath.pow(users + 1.0, random.nextDouble()) - 1;
            RecurringJob habit = habits.get(user * HABITS_EACH + random.nextInt(HABITS_EACH));
            do {
                double run = random.nextDouble() < 0.1 ? 1 + random.nextInt(60) : logNormal(habit.medianRun, 0.6);
                long walltime = habit.request.get(0).walltime();
                drafts.add(new UntimedJob(user, habit, Math.max(1, Math.min(walltime, (long) run)), clock));
                clock += 0.02 * random.nextDouble();
            } while (drafts.size() < jobs && random.nextDouble() > 1 / MEAN_BURST);
            clock -= StrictMath.log(1 - random.nextDouble());
        }
        return drafts;
    }

    private RecurringJob habit() {
        boolean withGpus = !gpuNodes.isEmpty() && random.nextDouble() < 0.8;
        List<Hardware> suitable = withGpus ? gpuNodes : nodes;
        Hardware node = suitable.get(random.nextInt(suitable.size()));
        int onNode = withGpus ? node.gpus().size() : node.cores();
        long alike = suitable.stream()
                .filter(other -> other.cores() >= node.cores()
                        && other.gpus().size() >= node.gpus().size())
                .count();
        double kind = random.nextDouble();
        int hosts = kind < 0.08 ? powerOfTwo((int) (alike / 4)) * (alike >= 2 ? 2 : 1) : 1;
        int count = kind < 0.15 ? onNode : powerOfTwo(onNode);
        int share = withGpus && kind > 0.8 ? GPU_SHARES[random.nextInt(GPU_SHARES.length)] : 0;
        Level inner = new Level(withGpus ? Level.GPU : Level.CORE, share > 0 ? Count.share(share) : Count.of(count));
        double units = share > 0 ? (double) share / Count.WHOLE_GPU : (double) hosts * count;

        double medianRun =
                Math.min(DAY / 2.0, logNormal(MEDIAN_RUN, 1.2) * StrictMath.pow(hosts * 4.0 * count / onNode, 0.25));
        double wanted = medianRun * (2 + 6 * random.nextDouble());
        long walltime = Arrays.stream(WALLTIMES)
                .filter(round -> round >= wanted)
                .findFirst()
                .orElse(2 * DAY);
        Request request = new Request(List.of(Group.of(new Level(Level.HOST, Count.of(hosts)), inner)), walltime);
        int coresPerGpu = node.cores() / onNode;
        double cores = withGpus ? hosts * Math.max(1, Math.floor(units / hosts * coresPerGpu)) : units;
        return new RecurringJob(List.of(request), medianRun, cores, withGpus ? units : 0);
    }

    /** From 1 up to the limit, small ones more often. */
    private int powerOfTwo(int limit) {
        int doublings = 31 - Integer.numberOfLeadingZeros(Math.max(1, limit));
        return 1 << (int) ((doublings + 1) * StrictMath.pow(random.nextDouble(), 1.5));
    }

    private double logNormal(double median, double sigma) {
        return median * StrictMath.exp(sigma * random.nextGaussian());
    }

    private List<TraceJob> timed(List<UntimedJob> drafts, double load) {
        Amounts capacity = Cluster.of(nodes).capacity();
        double coreSeconds = 0;
        double gpuSeconds = 0;
        for (UntimedJob draft : drafts) {
            coreSeconds += draft.run * draft.habit.cores;
            gpuSeconds += draft.run * draft.habit.gpus;
        }
        double span =
                Math.max(coreSeconds / capacity.cores(), gpuSeconds == 0 ? 0 : gpuSeconds / capacity.gpus()) / load;
        double last = drafts.get(drafts.size() - 1).arrival;
        List<TraceJob> jobs = new ArrayList<>();
        long submitTime = FIRST_DAY;
        for (UntimedJob draft : drafts) {
            double evenTime = last == 0 ? 0 : draft.arrival / last * evenTime(span);
            submitTime = Math.max(submitTime, FIRST_DAY + clockTime(evenTime));
            Job job = Job.builder(
                            jobs.size() + 1L, ("user" + (draft.user + 1)).intern(), submitTime, draft.habit.request)
                    .project(("project" + (draft.user % 5 + 1)).intern())
                    .build();
            jobs.add(TraceJob.of(job, draft.run));
        }
        return jobs;
    }

    /** Time as arrivals see it, which runs slowly by night and fast by day. */
    private static double evenTime(double clockTime) {
        double perSecond = 2 * Math.PI / DAY;
        return clockTime - DAILY_SWING * StrictMath.sin(perSecond * clockTime) / perSecond;
    }

    /** The inverse, by bisection. The two never differ by as much as a day. */
    private static long clockTime(double evenTime) {
        long early = Math.max(0, (long) evenTime - DAY);
        long late = (long) evenTime + DAY;
        while (early < late) {
            long middle = (early + late) / 2;
            if (evenTime((double) middle) < evenTime) {
                early = middle + 1;
            } else {
                late = middle;
            }
        }
        return early;
    }
}
