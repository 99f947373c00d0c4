package dev.oarlock.server.calendar;

import dev.oarlock.wire.link.Background;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.quartz.CronExpression;
import org.quartz.CronScheduleBuilder;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Work that belongs to the calendar, on the server's one Quartz scheduler. Nothing is stored: each owner sets its
 * routines at every start, from its own tables. Setting a name again replaces its routine. A routine never overlaps
 * itself, runs once for all the times that it missed, and is tried again at its next time if it fails.
 */
public final class Routines implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Routines.class);
    private static final String TASK = "task";

    private static final Duration CLOCK_CHECK = Duration.ofMinutes(1);

    private final Scheduler quartz;
    private final Map<String, LastUse> lastUses = new ConcurrentHashMap<>();
    private volatile @Nullable Future<?> clockChecks;

    /** When a routine was last set or run, by the wall clock, and how to set it afresh. */
    private record LastUse(Instant time, Runnable setAgain) {}

    /** Public because Quartz makes its instances. */
    @DisallowConcurrentExecution
    public static final class Routine implements Job {
        @Override
        public void execute(JobExecutionContext context) {
            try {
                ((Runnable) Objects.requireNonNull(context.getMergedJobDataMap().get(TASK))).run();
            } catch (RuntimeException e) {
                LOG.warn(
                        "The routine '{}' failed",
                        context.getJobDetail().getKey().getName(),
                        e);
            }
        }
    }

    /** Nothing runs before {@link #start}. */
    public Routines() {
        Properties properties = new Properties();
        // Quartz keeps one scheduler for each name in a process.
        properties.setProperty(
                "org.quartz.scheduler.instanceName", UUID.randomUUID().toString());
        properties.setProperty("org.quartz.scheduler.threadName", "calendar");
        properties.setProperty("org.quartz.scheduler.makeSchedulerThreadDaemon", "true");
        properties.setProperty("org.quartz.threadPool.threadCount", "2");
        properties.setProperty("org.quartz.threadPool.threadNamePrefix", "routine");
        properties.setProperty("org.quartz.threadPool.makeThreadsDaemons", "true");
        try {
            quartz = new StdSchedulerFactory(properties).getScheduler();
        } catch (SchedulerException e) {
            throw new IllegalStateException(e);
        }
    }

    public void start() {
        call(quartz::start);
        clockChecks = Background.every(CLOCK_CHECK, () -> followClockBack(Instant.now()));
    }

    /** Quartz would wait until a clock that was ahead for a moment came to that time again. */
    void followClockBack(Instant now) {
        lastUses.values().stream()
                .filter(use -> use.time().isAfter(now.plus(CLOCK_CHECK)))
                .toList()
                .forEach(use -> use.setAgain().run());
    }

    /** The first run is one period from now. */
    public void every(String name, Duration period, Runnable task) {
        SimpleScheduleBuilder schedule = SimpleScheduleBuilder.simpleSchedule()
                .withIntervalInMilliseconds(period.toMillis())
                .repeatForever()
                .withMisfireHandlingInstructionNowWithExistingCount();
        set(
                name,
                TriggerBuilder.newTrigger().startAt(Instant.now().plus(period)).withSchedule(schedule),
                task,
                () -> every(name, period, task));
    }

    /** At the times that an expression gives, in that expression's time zone. It must have one still to come. */
    public void cron(String name, CronExpression times, Runnable task) {
        CronScheduleBuilder schedule =
                CronScheduleBuilder.cronSchedule(times).withMisfireHandlingInstructionFireAndProceed();
        set(name, TriggerBuilder.newTrigger().withSchedule(schedule), task, () -> cron(name, times, task));
    }

    /** Once; at once if the time has passed. */
    public void at(String name, Instant time, Runnable task) {
        set(name, TriggerBuilder.newTrigger().startAt(time), task, () -> at(name, Instant.now(), task));
    }

    public void cancel(String name) {
        lastUses.remove(name);
        call(() -> quartz.deleteJob(JobKey.jobKey(name)));
    }

    /** A routine that is running is not interrupted, since that would close H2's file. */
    @Override
    public void close() {
        Optional.ofNullable(clockChecks).ifPresent(checks -> checks.cancel(false));
        call(quartz::shutdown);
    }

    private void set(String name, TriggerBuilder<? extends Trigger> trigger, Runnable task, Runnable setAgain) {
        lastUses.put(name, new LastUse(Instant.now(), setAgain));
        JobDetail job = JobBuilder.newJob(Routine.class).withIdentity(name).build();
        job.getJobDataMap().put(TASK, (Runnable) () -> {
            lastUses.computeIfPresent(name, (same, use) -> new LastUse(Instant.now(), use.setAgain()));
            task.run();
        });
        call(() -> quartz.scheduleJob(job, Set.of(trigger.withIdentity(name).build()), true));
    }

    private interface QuartzJob {
        void make() throws SchedulerException;
    }

    private static void call(QuartzJob call) {
        try {
            call.make();
        } catch (SchedulerException e) {
            throw new IllegalStateException(e);
        }
    }
}
