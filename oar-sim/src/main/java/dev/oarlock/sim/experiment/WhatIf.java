package dev.oarlock.sim.experiment;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.sim.trace.Trace;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A hypothetical change to the nodes, the arrival rate, the queues or the site file, whose effect a replay shows.
 *
 * @param changes in a few words each; empty if nothing changes
 * @param nodes the cluster after it
 * @param load how many times as fast the jobs arrive
 */
public record WhatIf(
        List<String> changes, List<Hardware> nodes, double load, List<QueueChange> queues, Optional<SiteTrial> site) {
    /** A queue's new policy, and perhaps a new priority. */
    public record QueueChange(String queue, PolicyChoice choice, OptionalInt priority) {
        private static final Pattern TYPED = Pattern.compile("([^=]+)=([^@]+)(?:@(-?\\d{1,9}))?");

        /** Reads {@code QUEUE=POLICY[:PLACEMENT][@PRIORITY]}, for one of the known queues. */
        public static QueueChange parse(String typed, Set<String> known, Policies policies) {
            Matcher parts = TYPED.matcher(typed);
            if (!parts.matches()) {
                throw Refusal.malformed(
                        "--queue is " + Excerpt.of(typed)
                                + "; write QUEUE=POLICY, as in default=saf, or gpu=easy:best@5 with a placement and a priority");
            }
            if (!known.contains(parts.group(1))) {
                throw new Refusal(
                        Refusal.Kind.UNKNOWN_QUEUE,
                        "there is no queue " + Excerpt.of(parts.group(1)) + "; "
                                + Spelling.hint(parts.group(1), known));
            }
            return new QueueChange(
                    parts.group(1),
                    PolicyChoice.parse(parts.group(2), policies),
                    parts.group(3) == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(parts.group(3))));
        }

        /** A queue that only the jobs name, such as a Slurm partition, is split off the default queue. */
        private Setup applyTo(Setup setup) {
            Map<String, Queue> all = new LinkedHashMap<>();
            setup.queues().forEach(known -> all.put(known.name(), known));
            Queue before =
                    choice.applyTo(Objects.requireNonNull(all.getOrDefault(queue, all.get(Setup.DEFAULT_QUEUE))));
            all.put(
                    queue,
                    new Queue(queue, priority.orElse(before.priority()), before.policy(), before.placement(), true));
            return setup.withQueues(List.copyOf(all.values()));
        }
    }

    public boolean isEmpty() {
        return changes.isEmpty();
    }

    /** Without the jobs that the changed cluster cannot run, so that both sides of a comparison have the same jobs. */
    public ReplayInput restrict(ReplayInput input, Policies policies) {
        if (new HashSet<>(nodes).containsAll(input.setup().nodes())) {
            return input;
        }
        Trace fitting = input.trace().fitting(input.setup().withNodes(nodes), policies, "the changed cluster");
        long first = input.jobs().get(0).job().id();
        long last = input.jobs().get(input.jobs().size() - 1).job().id();
        List<TraceJob> jobs = fitting.jobs().stream()
                .filter(job -> job.job().id() >= first && job.job().id() <= last)
                .toList();
        if (jobs.isEmpty()) {
            throw Refusal.malformed("none of the jobs fits the changed cluster; remove fewer nodes");
        }
        return input.withTrace(fitting).withJobs(jobs);
    }

    public ReplayVariant applyTo(ReplayVariant unchanged) {
        Setup resized = unchanged.setup().withNodes(nodes);
        Setup setup = site.map(trial -> trial.applyTo(resized)).orElse(resized);
        for (QueueChange change : queues) {
            setup = change.applyTo(setup);
        }
        return unchanged
                .withChange(String.join(", ", changes))
                .withSetup(setup)
                .withJobs(scaled(
                        site.map(trial -> trial.applyTo(unchanged.jobs())).orElse(unchanged.jobs()), load));
    }

    /** The same jobs, arriving so many times as fast. */
    public static List<TraceJob> scaled(List<TraceJob> jobs, double load) {
        if (load == 1) {
            return jobs;
        }
        long first = jobs.get(0).submitTime();
        return jobs.stream()
                .map(job -> job.moved(
                        job.job().id(),
                        first + (long) ((job.submitTime() - first) / load),
                        job.job().parents()))
                .toList();
    }
}
