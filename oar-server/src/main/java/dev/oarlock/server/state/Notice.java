package dev.oarlock.server.state;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.Notification;
import dev.oarlock.core.job.Notification.Tag;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/** Something that a job's owner is still to be told. It has the id of its event. */
public record Notice(
        long id,
        @ColumnName("job_id") long job,
        @ColumnName("raised_at") long time,
        Tag tag,
        String description) {
    private static final Set<String> WORTH_TELLING = Set.of("IDLE_GPU", "GPU_FAULT", "REQUEUE");

    /**
     * What an event calls for, given the job as it was before. An array sends one mail when its first job starts, and one
     * when its last has ended.
     */
    public static Optional<Notice> of(Event event, JobRecord job, Jobs after) {
        Notification notification = job.spec().program().parsedNotification().orElse(null);
        Tag tag = notification == null ? null : tag(event, job);
        if (notification == null || tag == null) {
            return Optional.empty();
        }
        boolean wanted = notification.tags().contains(tag);
        if (speaksForArray(job, notification) && tag == Tag.RUNNING) {
            wanted &= job.id() == job.member().array();
        } else if (speaksForArray(job, notification) && (tag == Tag.END || tag == Tag.ERROR)) {
            // Which of the two it is depends on the whole array, and is found out at the delivery.
            wanted = !after.anyInArray(job.member().array());
        }
        return wanted
                ? Optional.of(new Notice(event.id(), job.id(), event.time(), tag, event.description()))
                : Optional.empty();
    }

    public static boolean speaksForArray(JobRecord job, Notification notification) {
        return notification.method() == Notification.Method.MAIL && job.spec().isArray();
    }

    private static @Nullable Tag tag(Event event, JobRecord job) {
        // To Slurm, any status but 0 is a failure.
        boolean failed = job.spec().program().slurm() != null
                && job.ending() != null
                && !job.requireEnding().isSuccess();
        JobState entered = event.state();
        if (event.type() != null && WORTH_TELLING.contains(event.type())) {
            return Tag.INFO;
        }
        return entered == null
                ? null
                : switch (entered) {
                    case RUNNING -> job.state() == JobState.LAUNCHING ? Tag.RUNNING : null;
                    case TERMINATED -> failed ? Tag.ERROR : Tag.END;
                    case ERROR -> Tag.ERROR;
                    case SUSPENDED -> Tag.SUSPENDED;
                    case RESUMING -> Tag.RESUMING;
                    case WAITING, HOLD, TO_ACK_RESERVATION, TO_LAUNCH, LAUNCHING, FINISHING, TO_ERROR -> null;
                };
    }
}
