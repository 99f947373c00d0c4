package dev.oarlock.core.workload;

import dev.oarlock.core.request.Request;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;

/**
 * A job as planning sees it. Ids rise in the order of submission, so the id is also the job's rank.
 *
 * @param alternatives bound requests, each with a walltime
 * @param held on hold: never planned, though jobs that depend on it wait
 * @param notBefore the earliest start, or 0
 * @param deadline the latest end, or {@link #NO_DEADLINE}
 * @param parents jobs that must have ended
 * @param parentArrays arrays of which every job must have ended
 * @param array the id of its array, or 0
 * @param arrayCap how many jobs of the array may run at once, or 0 for any number
 * @param promotion above 0 once moved to the front of its queue. The highest goes first
 * @param claimant best-effort jobs were preempted for it, so it is served first until it starts
 * @param inputs the paths that its nodes must copy, unless they hold them
 */
@RecordBuilder
public record Job(
        long id,
        String user,
        String project,
        String queue,
        long submitTime,
        List<Request> alternatives,
        boolean held,
        boolean bestEffort,
        Sharing sharing,
        long notBefore,
        long deadline,
        List<Long> parents,
        List<Long> parentArrays,
        long array,
        int arrayCap,
        long promotion,
        boolean claimant,
        List<String> inputs)
        implements JobBuilder.With {

    public static final long NO_DEADLINE = Long.MAX_VALUE;

    public Job {
        alternatives = List.copyOf(alternatives);
        parents = List.copyOf(parents);
        parentArrays = List.copyOf(parentArrays);
        inputs = List.copyOf(inputs);
        if (id < 1 || alternatives.isEmpty()) {
            throw new IllegalArgumentException("job " + id + " needs an id above 0 and a request");
        }
    }

    /** A plain job in the project and queue {@code default}, until the builder is told otherwise. */
    public static Builder builder(long id, String user, long submitTime, List<Request> alternatives) {
        return new Builder(JobBuilder.builder()
                .id(id)
                .user(user)
                .submitTime(submitTime)
                .alternatives(alternatives)
                .project("default")
                .queue("default")
                .sharing(Sharing.NONE)
                .deadline(NO_DEADLINE)
                .parents(List.of())
                .parentArrays(List.of())
                .inputs(List.of()));
    }

    public Builder toBuilder() {
        return new Builder(JobBuilder.builder(this));
    }

    /** The shortest walltime among the alternatives, in seconds. */
    public long walltime() {
        long shortest = alternatives.get(0).walltime();
        for (int other = 1; other < alternatives.size(); other++) {
            shortest = Math.min(shortest, alternatives.get(other).walltime());
        }
        return shortest;
    }

    /** From when it waits: its submission, or the later start that it asked for. */
    public long readyTime() {
        return Math.max(submitTime, notBefore);
    }

    public Account account() {
        return new Account(user, project);
    }

    /** Part of what plugins compile against, so it stays in front of the generated builder. */
    public static final class Builder {
        private final JobBuilder fields;

        private Builder(JobBuilder fields) {
            this.fields = fields;
        }

        public Builder alternatives(List<Request> alternatives) {
            fields.alternatives(alternatives);
            return this;
        }

        public Builder project(String project) {
            fields.project(project);
            return this;
        }

        public Builder queue(String queue) {
            fields.queue(queue);
            return this;
        }

        public Builder held(boolean held) {
            fields.held(held);
            return this;
        }

        public Builder bestEffort(boolean bestEffort) {
            fields.bestEffort(bestEffort);
            return this;
        }

        public Builder sharing(Sharing sharing) {
            fields.sharing(sharing);
            return this;
        }

        public Builder notBefore(long notBefore) {
            fields.notBefore(notBefore);
            return this;
        }

        public Builder deadline(long deadline) {
            fields.deadline(deadline);
            return this;
        }

        public Builder parents(List<Long> parents) {
            fields.parents(parents);
            return this;
        }

        public Builder parentArrays(List<Long> parentArrays) {
            fields.parentArrays(parentArrays);
            return this;
        }

        public Builder promotion(long promotion) {
            fields.promotion(promotion);
            return this;
        }

        public Builder claimant(boolean claimant) {
            fields.claimant(claimant);
            return this;
        }

        public Builder inputs(List<String> inputs) {
            fields.inputs(inputs);
            return this;
        }

        public Builder array(long array, int cap) {
            fields.array(array).arrayCap(cap);
            return this;
        }

        public Job build() {
            return fields.build();
        }
    }
}
