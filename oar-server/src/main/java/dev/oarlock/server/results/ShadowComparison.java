package dev.oarlock.server.results;

import dev.oarlock.core.replay.Schedule;
import java.util.DoubleSummaryStatistics;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.mapper.reflect.ColumnName;

/**
 * A queue's recent jobs, replayed under its own policy and under a candidate. Both are replays, so that whatever a
 * replay leaves out, such as failed nodes, is left out of both.
 *
 * @param policy the queue's own at the time
 */
public record ShadowComparison(
        @Nested Shadow shadow,
        @ColumnName("compared_at") long time,
        String policy,
        int jobs,
        @Nested Waits own,
        @Nested("candidate") Waits tried) {
    /**
     * In seconds, but for the mean bounded slowdown.
     *
     * @param othersMeanWait the mean wait in all other queues
     */
    public record Waits(double meanWait, long maxWait, double slowdown, double othersMeanWait) {
        public static Waits of(Schedule schedule, String queue) {
            DoubleSummaryStatistics waits = new DoubleSummaryStatistics();
            DoubleSummaryStatistics slowdowns = new DoubleSummaryStatistics();
            DoubleSummaryStatistics others = new DoubleSummaryStatistics();
            for (int rank = 0; rank < schedule.size(); rank++) {
                if (schedule.job(rank).job().queue().equals(queue)) {
                    waits.accept((double) schedule.waited(rank));
                    slowdowns.accept(schedule.boundedSlowdown(rank));
                } else {
                    others.accept((double) schedule.waited(rank));
                }
            }
            return new Waits(
                    waits.getAverage(),
                    (long) Math.max(0, waits.getMax()),
                    slowdowns.getAverage(),
                    others.getAverage());
        }
    }
}
