package dev.oarlock.cli.status;

import dev.oarlock.cli.usage.JobUsageText;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.view.EventView;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Printable;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** {@code oarstat -f}: OAR's keys in OAR's order, then ours. */
final class JobText {
    private final StringBuilder text = new StringBuilder();
    private final ZoneId zone;

    private JobText(ZoneId zone) {
        this.zone = zone;
    }

    static String of(JobView job, List<EventView> events, Caller reader) {
        return new JobText(reader.zone()).describe(job, events, reader);
    }

    static String event(EventView event, ZoneId zone) {
        return Dates.text(event.time(), zone) + "> [" + event.job() + "] " + event.type() + ": "
                + Printable.line(event.description()) + "\n";
    }

    private String describe(JobView job, List<EventView> events, Caller reader) {
        text.append("Job_Id: ").append(job.id()).append('\n');
        add("job_array_id", job.arrayId());
        add("job_array_index", job.arrayIndex());
        add("name", Absence.orEmpty(job.name()));
        add("project", job.project());
        add("owner", job.user());
        add("state", job.state().text());
        add("wanted_resources", job.wantedResources());
        add("types", String.join(", ", job.types().texts()));
        add("dependencies", joined(job.dependencies(), " "));
        add("assigned_resources", joined(job.resourceIds(), "+"));
        add("assigned_hostnames", joined(job.hostNames(), "+"));
        add("queue", job.queue());
        add("command", job.command(reader));
        Integer status = job.waitStatus();
        if (status != null) {
            add("exit_code", status + " (" + (status >> 8) + "," + (status & 127) + "," + (status & 128) + ")");
        }
        add("launchingDirectory", job.directory());
        add("stdout_file", job.stdout());
        add("stderr_file", job.stderr());
        add("jobType", job.type());
        add("properties", job.properties());
        add("reservation", job.reservation());
        add("walltime", Walltime.text(job.walltime()));
        addDate("submissionTime", job.submitTime());
        addDate("startTime", Absence.orZero(job.startTime()));
        addDate("stopTime", Absence.orZero(job.stopTime()));
        add("initial_request", job.commandLine(reader));
        add("message", job.message());
        Long start = job.scheduledStart();
        add("scheduledStart", start == null ? "no prediction" : Dates.text(start, zone));
        add("resubmit_job_id", Absence.orZero(job.resubmitOf()));
        add(
                "events",
                joined(
                        events.stream()
                                .map(event -> "[" + Dates.text(event.time(), zone) + "] " + event.type() + ":"
                                        + event.description())
                                .toList(),
                        " , "));
        add(
                "assigned_gpus",
                joined(job.gpus().stream().map(JobView.AssignedGpu::text).toList(), "+"));
        if (!job.inputs().isEmpty()) {
            add(
                    "inputs",
                    joined(
                            job.inputs().stream()
                                    .map(input -> input.name() + "=" + input.path())
                                    .toList(),
                            ", "));
        }
        job.consumption().ifPresent(use -> JobUsageText.lines(use).forEach(this::add));
        add("reason", Objects.requireNonNullElse(job.reason(), ""));
        return text.append('\n').toString();
    }

    private void addDate(String key, long time) {
        if (time > 0) {
            add(key, Dates.text(time, zone));
        }
    }

    /** Nextflow greps everyone's jobs for these two keys, so no user's text may look like them. */
    private void add(String key, Object value) {
        String safe = Printable.line(value.toString())
                .replace("state =", "state \\u003d")
                .replace("Job_Id:", "Job_Id\\u003a");
        text.append("    ").append(key).append(" = ").append(safe).append('\n');
    }

    private static String joined(List<?> values, String separator) {
        return values.stream().map(String::valueOf).collect(Collectors.joining(separator));
    }
}
