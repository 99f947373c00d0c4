package dev.oarlock.cli.status;

import dev.oarlock.cli.usage.JobUse;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.view.JobView;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A job under the keys that OAR's clients read. Times are epoch seconds, and 0 when there is none. */
final class JobJson {
    private JobJson() {}

    static Map<String, @Nullable Object> brief(JobView view) {
        JobRecord job = view.job();
        Map<String, @Nullable Object> keys = new LinkedHashMap<>();
        keys.put("Job_Id", job.id());
        keys.put("array_id", job.member().array());
        keys.put("array_index", job.member().index());
        keys.put("name", name(job));
        keys.put("owner", job.user());
        keys.put("state", job.state().text());
        keys.put("reason", view.reason());
        keys.put("queue", job.demand().queue());
        keys.put("project", job.spec().project());
        keys.put("command", job.command());
        keys.put("launchingDirectory", job.spec().program().directory());
        keys.put("stdout_file", job.stdout());
        keys.put("stderr_file", job.stderr());
        keys.put("jobType", view.type());
        keys.put("types", job.types().texts());
        keys.put("properties", view.properties());
        keys.put("reservation", view.reservation());
        keys.put("dependencies", view.dependencies());
        keys.put("message", view.message());
        keys.put("submissionTime", job.submitTime());
        keys.put("startTime", Absence.orZero(job.startTime()));
        keys.put("resubmit_job_id", Absence.orZero(job.resubmitOf()));
        keys.put("cpuset_name", job.run() == null ? null : job.user() + "_" + job.id());
        keys.put("assigned_network_address", view.hostNames());
        keys.put("assigned_resources", view.resourceIds());
        keys.put("assigned_gpus", view.gpus());
        return keys;
    }

    static Map<String, @Nullable Object> full(JobView view, JobDetail detail) {
        JobRecord job = view.job();
        Map<String, @Nullable Object> keys = brief(view);
        keys.put("job_user", job.user());
        keys.put("wanted_resources", view.wantedResources());
        keys.put("initial_request", detail.initialRequest());
        keys.put("walltime", job.walltime());
        keys.put("stopTime", Absence.orZero(job.stopTime()));
        keys.put("exit_code", view.waitStatus());
        keys.put("scheduledStart", view.scheduledStart());
        keys.put(
                "inputs",
                job.inputs().stream()
                        .collect(Collectors.toMap(Input::name, Input::path, (one, other) -> one, LinkedHashMap::new)));
        keys.put("usage", view.consumption().map(JobUse::json).orElse(null));
        keys.put("events", detail.events().stream().map(Event::inOarsKeys).toList());
        return keys;
    }

    static Map<String, @Nullable Object> bar(GanttListing.Bar bar) {
        JobRecord job = bar.view().job();
        Map<String, @Nullable Object> keys = new LinkedHashMap<>();
        keys.put("job_id", job.id());
        keys.put("job_name", name(job));
        keys.put("job_type", bar.view().type());
        keys.put("user", job.user());
        keys.put("project", job.spec().project());
        keys.put("queue_name", job.demand().queue());
        keys.put("state", job.state().text());
        keys.put("command", job.command());
        keys.put("launching_directory", job.spec().program().directory());
        keys.put("properties", bar.view().properties());
        keys.put("types", job.types().texts());
        keys.put("walltime", job.walltime());
        keys.put("submission_time", job.submitTime());
        keys.put("start_time", bar.start());
        keys.put("stop_time", bar.stop());
        keys.put("resource_id", bar.resources());
        keys.put("network_address", bar.hosts());
        return keys;
    }

    private static @Nullable String name(JobRecord job) {
        return job.spec().name();
    }
}
