package dev.oarlock.server.view;

import dev.oarlock.core.text.Absence;
import dev.oarlock.server.identity.Caller;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys under which one of OAR's listings gives a job. OAR spells the same fact differently from one to the next. */
public final class OarJobKeys {
    private final List<String> keys;

    /** The keys are separated by white space, in the order in which they are printed. */
    public OarJobKeys(String keys) {
        this.keys = List.of(keys.strip().split("\\s+", -1));
    }

    /** The caller may add keys of its own. */
    public Map<String, @Nullable Object> of(JobView job, Caller reader) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        keys.forEach(key -> values.put(key, value(job, reader, key)));
        return values;
    }

    /** As in OAR, a time or an id that a job does not have is 0, but a scheduled start is null. */
    private static @Nullable Object value(JobView job, Caller reader, String key) {
        return switch (key) {
            case "id", "job_id", "Job_Id" -> job.id();
            case "array_id" -> job.arrayId();
            case "array_index" -> job.arrayIndex();
            case "name", "job_name" -> job.name();
            case "owner", "user", "job_user" -> job.user();
            case "project" -> job.project();
            case "queue", "queue_name" -> job.queue();
            case "state" -> job.state().text();
            case "reason" -> job.reason();
            case "message" -> job.message();
            case "command" -> job.command(reader);
            case "launchingDirectory", "launching_directory" -> job.directory();
            case "stdout_file" -> job.stdout();
            case "stderr_file" -> job.stderr();
            case "type", "jobType", "job_type" -> job.type();
            case "types" -> job.types().texts();
            case "properties" -> job.properties();
            case "reservation" -> job.reservation();
            case "dependencies" -> job.dependencies();
            case "wanted_resources" -> job.wantedResources();
            case "walltime" -> job.walltime();
            case "submissionTime", "submission_time" -> job.submitTime();
            case "scheduledStart", "scheduled_start" -> job.scheduledStart();
            case "startTime", "start_time" -> Absence.orZero(job.startTime());
            case "stopTime", "stop_time" -> Absence.orZero(job.stopTime());
            case "exit_code" -> job.waitStatus();
            case "resubmit_job_id" -> Absence.orZero(job.resubmitOf());
            case "cpuset_name" -> job.hasStarted() ? job.user() + "_" + job.id() : null;
            case "assigned_network_address" -> job.hostNames();
            case "assigned_resources", "resource_id" -> job.resourceIds();
            case "network_address" -> job.plannedHosts();
            case "assigned_gpus" -> job.gpus();
            default -> throw new IllegalArgumentException("OAR has no key " + key + " for a job");
        };
    }
}
