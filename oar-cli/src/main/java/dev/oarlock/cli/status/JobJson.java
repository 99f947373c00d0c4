package dev.oarlock.cli.status;

import dev.oarlock.cli.usage.JobUsageText;
import dev.oarlock.core.data.Input;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.view.EventView;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.OarJobKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A job under the keys of {@code oarstat -J}, which OAR's clients read. */
final class JobJson {
    private static final String BRIEF_KEYS = """
            Job_Id array_id array_index name owner state reason queue project command launchingDirectory stdout_file
            stderr_file jobType types properties reservation dependencies message submissionTime startTime
            resubmit_job_id cpuset_name assigned_network_address assigned_resources assigned_gpus
            """;
    static final OarJobKeys BRIEF = new OarJobKeys(BRIEF_KEYS);
    private static final OarJobKeys HEAD = new OarJobKeys(BRIEF_KEYS + "job_user wanted_resources");
    private static final OarJobKeys TAIL = new OarJobKeys("walltime stopTime exit_code scheduledStart");
    private static final OarJobKeys BAR = new OarJobKeys("""
            job_id job_name job_type user project queue_name state command launching_directory properties types
            walltime submission_time start_time stop_time resource_id network_address""");

    private JobJson() {}

    static Map<String, @Nullable Object> full(JobView job, List<EventView> events, Caller reader) {
        Map<String, @Nullable Object> keys = HEAD.of(job, reader);
        keys.put("initial_request", job.commandLine(reader));
        keys.putAll(TAIL.of(job, reader));
        keys.put(
                "inputs",
                job.inputs().stream()
                        .collect(Collectors.toMap(Input::name, Input::path, (one, other) -> one, LinkedHashMap::new)));
        keys.put("usage", job.consumption().map(JobUsageText::json).orElse(null));
        keys.put("events", events.stream().map(EventView::inOarsKeys).toList());
        return keys;
    }

    /** Its times are the bar's, which for an unfinished job lie in the future. */
    static Map<String, @Nullable Object> bar(GanttListing.JobBar bar, Caller reader) {
        Map<String, @Nullable Object> keys = BAR.of(bar.job(), reader);
        keys.put("start_time", bar.start());
        keys.put("stop_time", bar.stop());
        return keys;
    }
}
