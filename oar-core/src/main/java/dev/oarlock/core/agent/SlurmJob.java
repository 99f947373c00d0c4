package dev.oarlock.core.agent;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a job that came through Slurm's commands has asked for, beyond what any job can. It is stored as JSON, which every user can read.
 *
 * @param variables those that only repeat its options, such as {@code SLURM_MEM_PER_NODE}
 * @param appends its output files are not emptied first
 * @param login it starts from its owner's login environment
 */
@RecordBuilder
public record SlurmJob(
        TaskLayout layout,
        Map<String, String> variables,
        @Nullable String comment,
        boolean appends,
        boolean login) implements SlurmJobBuilder.With {
    public static final SlurmJob PLAIN = new SlurmJob(TaskLayout.OPEN, Map.of(), null, false, false);

    public SlurmJob {
        variables = Collections.unmodifiableMap(new TreeMap<>(variables));
    }
}
