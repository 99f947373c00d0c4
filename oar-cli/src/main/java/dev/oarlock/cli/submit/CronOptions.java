package dev.oarlock.cli.submit;

import dev.oarlock.cli.output.Export;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.calendar.Cron;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.wire.relay.Session;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** oarsub's options for a recurring job, and the setting up of one. */
final class CronOptions {
    private static final int TIMES_SHOWN = 3;

    @Option(
            names = "--cron",
            paramLabel = "TIMES",
            description = "Submit it at each of these times, such as '30 2 * * MON-FRI'. See oar cron.")
    private @Nullable String jobTimes;

    @Option(
            names = "--cron-reservation",
            paramLabel = "TIMES",
            description = "Reserve for each of these times, a week ahead.")
    private @Nullable String reservationTimes;

    boolean isWanted() {
        return jobTimes != null || reserves();
    }

    boolean reserves() {
        return reservationTimes != null;
    }

    CompletableFuture<Integer> add(
            SchedulerService service, Caller caller, Session session, Export export, JobRequest job) {
        if (jobTimes != null && reserves()) {
            throw Refusal.malformed("give --cron or --cron-reservation, not both");
        }
        String times = jobTimes != null ? jobTimes : Objects.requireNonNull(reservationTimes);
        return service.recurrences()
                .add(caller, job, times, reserves(), session::notice)
                .thenApply(added -> {
                    Cron cron = Cron.parse(times, added.zone());
                    session.notice("its next times are "
                            + LongStream.iterate(cron.next(service.now()), time -> time != Cron.NEVER, cron::next)
                                    .limit(TIMES_SHOWN)
                                    .mapToObj(time -> Dates.text(time, added.zone()))
                                    .collect(Collectors.joining(", "))
                            + "; oar cron --remove " + added.id() + " stops it");
                    Optional.ofNullable(added.problem()).ifPresent(session::notice);
                    session.print(
                            export.isWanted()
                                    ? export.text(Map.of("recurrence_id", added.id()))
                                    : "OAR_RECURRENCE_ID=" + added.id() + "\n");
                    return 0;
                });
    }
}
