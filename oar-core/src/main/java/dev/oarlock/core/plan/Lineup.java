package dev.oarlock.core.plan;

import dev.oarlock.core.policy.Order;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The cohorts of a turn, in an order. Where used shares count, each account has a lane of its own, so that serving one
 * job moves a lane and not each of its cohorts.
 */
final class Lineup {
    private final Order order;
    private final double weight;
    private final Shares shares;
    private final PriorityQueue<Lane> lanes = new PriorityQueue<>(2);
    private @Nullable Lane current;

    private record Entry(Candidate candidate, Job job, double key) implements Comparable<Entry> {
        @Override
        public int compareTo(Entry other) {
            return compare(job, key, other.job, other.key);
        }
    }

    private final class Lane implements Comparable<Lane> {
        final PriorityQueue<Entry> entries;
        double key;

        Lane(List<Entry> entries) {
            this.entries = new PriorityQueue<>(entries);
        }

        double presentKey() {
            Entry head = entries.element();
            return weight == 0 ? head.key : head.key + weight * shares.of(head.job);
        }

        @Override
        public int compareTo(Lane other) {
            return compare(entries.element().job, key, other.entries.element().job, other.key);
        }
    }

    Lineup(List<Candidate> candidates, Order order, Shares shares) {
        this.order = order;
        this.shares = shares;
        List<Entry> entries = new ArrayList<>(candidates.size());
        for (Candidate candidate : candidates) {
            if (candidate.next != null) {
                entries.add(new Entry(candidate, candidate.next, order.key(candidate.next)));
            }
        }
        Collection<List<Entry>> byLane = order.shareWeight() == 0 || entries.size() < 2
                ? List.of(entries)
                : entries.stream()
                        .collect(Collectors.groupingBy(entry -> entry.job.account()))
                        .values();
        weight = byLane.size() > 1 ? order.shareWeight() : 0;
        byLane.forEach(lane -> enqueue(new Lane(lane)));
    }

    /** Claimants, then jobs moved to the front, then by key and rank. */
    static int compare(Job one, double key, Job other, double otherKey) {
        if (one.claimant() != other.claimant()) {
            return one.claimant() ? -1 : 1;
        }
        if (one.promotion() != other.promotion()) {
            return Long.compare(other.promotion(), one.promotion());
        }
        int byKey = key == otherKey ? 0 : Double.compare(key, otherKey);
        return byKey != 0 ? byKey : Long.compare(one.id(), other.id());
    }

    private void enqueue(Lane lane) {
        if (!lane.entries.isEmpty()) {
            lane.key = lane.presentKey();
            lanes.add(lane);
        }
    }

    /** The cohort whose next job comes first. It is out of the lineup until it is put back. */
    @Nullable
    Candidate poll() {
        release();
        Lane lane = lanes.poll();
        while (lane != null && weight != 0 && lane.presentKey() > lane.key) {
            enqueue(lane);
            lane = lanes.poll();
        }
        current = lane;
        return lane == null ? null : lane.entries.remove().candidate;
    }

    private void release() {
        if (current != null) {
            enqueue(current);
            current = null;
        }
    }

    /** Returns the cohort that was polled last, if it has a job left. */
    void putBack(Candidate candidate) {
        if (current != null && candidate.next != null) {
            current.entries.add(new Entry(candidate, candidate.next, order.key(candidate.next)));
        }
    }

    void retain(Predicate<Candidate> keep) {
        release();
        List<Lane> all = List.copyOf(lanes);
        lanes.clear();
        for (Lane lane : all) {
            lane.entries.removeIf(entry -> !keep.test(entry.candidate));
            enqueue(lane);
        }
    }
}
