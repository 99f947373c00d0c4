package dev.oarlock.server.store.oar;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A job as OAR's tables have it.
 *
 * @param levels a row for each level of each group of each alternative, in order
 */
public record OarJob(
        OarRow row,
        List<OarRow> levels,
        List<Long> resources,
        List<String> types,
        List<Long> parents,
        List<OarRow> states,
        List<OarRow> events) {
    private static final Pattern TYPE = Pattern.compile("\\(?\\s*type\\s*=\\s*'(\\w+)'\\s*\\)?");
    private static final Pattern AND_DEFAULT_TYPE = Pattern.compile("(?s)\\((.*)\\) AND type = 'default'");

    /** What OAR's stock admission rules wrap around a job's own condition. Oarlock sees to these by itself. */
    private static final Pattern STOCK =
            Pattern.compile("(?s)(?:\\((.*)\\) AND )?(?:desktop_computing = 'NO'|drain='NO'|besteffort = 'YES')");

    private static final Map<Long, String> COUNTS = Map.of(-1L, "ALL", -2L, "BEST", -3L, "BESTHALF");

    public long id() {
        return row.number("job_id");
    }

    public long arrayId() {
        return row.number("array_id") > 0 ? row.number("array_id") : id();
    }

    public JobState state() {
        return JobState.parse(row.text("state"));
    }

    /** The same condition as OAR's own accounting has. */
    public boolean ran() {
        return row.number("start_time") > 1
                && row.number("stop_time") >= row.number("start_time")
                && !resources.isEmpty();
    }

    @Nullable
    public Long reservedFor() {
        return row.text("reservation").equals("None") ? null : Absence.unlessZero(row.number("start_time"));
    }

    public Optional<Long> container() {
        return types.stream()
                .filter(type -> type.matches("inner=\\d{1,18}"))
                .map(type -> Long.valueOf(type.substring("inner=".length())))
                .findFirst();
    }

    public List<Dependency> dependencies() {
        return parents.stream()
                .map(parent -> new Dependency(parent, false, Dependency.Milestone.END))
                .toList();
    }

    /** The job as it was when it was submitted. */
    public JobRecord waiting(JobSpec spec) {
        JobRecord.ArrayPlace member =
                new JobRecord.ArrayPlace(arrayId(), (int) Math.max(1, row.number("array_index")), "");
        return JobRecord.waiting(id(), spec, member, row.number("submission_time"))
                .withResubmitOf(Absence.unlessZero(row.number("resubmit_job_id")));
    }

    public String condition() {
        String condition = row.text("properties");
        for (Matcher stock = STOCK.matcher(condition); stock.matches(); stock = STOCK.matcher(condition)) {
            condition = Absence.orEmpty(stock.group(1));
        }
        return condition;
    }

    public JobProgram program() {
        int signal = (int) row.number("checkpoint_signal");
        return JobProgram.of(row.text("command"), row.text("launching_directory"))
                .interactive(row.text("job_type").equals("INTERACTIVE") && reservedFor() == null)
                .stdout(row.text("stdout_file"))
                .stderr(row.text("stderr_file"))
                .checkpointSeconds(row.number("checkpoint"))
                // OAR fills this in for every job, and here it would say that the job is ready for the signal.
                .checkpointSignal(signal == Signal.CHECKPOINT.number() ? null : signal)
                .notification(row.text("notify"))
                .build();
    }

    /** One alternative, with its resources as {@code -l} takes them. */
    public record Alternative(long moldable, String resources, long walltime) {}

    public List<Alternative> alternatives() {
        return split(levels, "moldable_id").stream()
                .map(rows -> new Alternative(
                        rows.get(0).number("moldable_id"),
                        split(rows, "res_group_id").stream().map(OarJob::group).collect(Collectors.joining("+")),
                        rows.get(0).number("moldable_walltime")))
                .toList();
    }

    private static Collection<List<OarRow>> split(List<OarRow> rows, String column) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.number(column), TreeMap::new, Collectors.toList()))
                .values();
    }

    private static String group(List<OarRow> levels) {
        String property = levels.get(0).text("res_group_property");
        Matcher type = TYPE.matcher(property);
        if (type.matches() && !type.group(1).equals("default")) {
            return "/" + type.group(1) + "=" + count(levels.get(0));
        }
        Matcher own = AND_DEFAULT_TYPE.matcher(property);
        String filter =
                type.matches() || property.isBlank() ? "" : "{" + (own.matches() ? own.group(1) : property) + "}";
        return levels.stream()
                .map(level -> "/" + level.text("res_job_resource_type") + "=" + count(level))
                .collect(Collectors.joining("", filter, ""));
    }

    private static String count(OarRow level) {
        return COUNTS.getOrDefault(level.number("res_job_value"), level.text("res_job_value"));
    }
}
