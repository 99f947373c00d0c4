package dev.oarlock.benchmarks.plan;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A cluster that is full of running jobs, with a long queue. It is the same in every run. */
final class BusyCluster {
    static final long NOW = 2_000_000_000L;

    private static final int USERS = 100;
    private static final long SHORTEST = 300;
    private static final long LONGEST = 48 * 3600;

    private final RandomGenerator random = new SplittableRandom(1);
    private final Workload workload = new Workload();
    private final Mix mix;
    private long lastId;

    BusyCluster(Planner planner, Mix mix, String policy, int nodes, int waiting) {
        this.mix = mix;
        workload.setCluster(
                Cluster.of(IntStream.range(0, nodes).mapToObj(mix::node).toList()));
        workload.setQueues(List.of(new Queue("default", 2, policy, "", true)));
        submit(nodes);
        planner.cycle(snapshot(), NOW).starts().forEach(start -> workload.put(start.running(NOW)));
        // Whatever fits is started, so that every job that is left needs a place in the future.
        while (snapshot().backlog().jobs().size() < waiting) {
            submit(waiting - snapshot().backlog().jobs().size());
            planner.cycle(snapshot(), NOW).starts().forEach(start -> workload.put(start.running(NOW)));
        }
    }

    Snapshot snapshot() {
        return workload.snapshot();
    }

    /** The same cluster after one running job has ended. */
    Snapshot without(Running job) {
        Workload after = new Workload(snapshot());
        after.remove(job.id());
        return after.snapshot();
    }

    /** Walltimes are any number of seconds, evenly on a log scale, so that hardly two jobs are alike. */
    private void submit(int count) {
        for (int made = 0; made < count; made++) {
            List<Request> alternatives = mix.requests(random).stream()
                    .map(text -> Request.parse(text, notice -> {})
                            .withWalltime(
                                    Math.round(SHORTEST * Math.pow((double) LONGEST / SHORTEST, random.nextDouble()))))
                    .toList();
            workload.put(Job.builder(++lastId, "user" + random.nextInt(USERS), NOW, alternatives)
                    .build());
        }
    }
}
