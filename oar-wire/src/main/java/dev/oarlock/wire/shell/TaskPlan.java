package dev.oarlock.wire.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.relay.Invocation;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.ProtocolException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code oarrun} is to start. Slurm's commands make one in the server and hand it over, so that running tasks do not depend on the server.
 *
 * @param command the one that was typed
 * @param variables added to the caller's
 * @param unset those that no task is to have, though the caller or the job does
 * @param appends the tasks' output files are not emptied first
 * @param holdsJob the job is interactive, and ends when this does
 * @param report a command to try at the end, with the status for its last argument; or none
 */
@RecordBuilder
public record TaskPlan(
        String command,
        long job,
        Mode mode,
        List<String> words,
        String directory,
        Map<String, String> variables,
        List<String> unset,
        List<Rank> ranks,
        boolean labelled,
        boolean appends,
        Supervision supervision,
        boolean holdsJob,
        List<String> report) {
    private static final Codec<TaskPlan> CODEC = new Codec<>(TaskPlan.class);

    public enum Mode {
        PIPES,
        /** The one task gets the caller's terminal. */
        TERMINAL,
        /** There is no task: the program runs where the caller is. */
        LOCAL
    }

    /**
     * One task.
     *
     * @param variables those that tell it from the others
     * @param reads whether it gets the caller's input
     * @param gpus as in {@link RemoteCommand.Task}
     * @param stdout a file of the caller's, or null for the caller's own stream
     */
    public record Rank(
            String node,
            Map<String, String> variables,
            boolean reads,
            @Nullable List<Integer> gpus,
            @Nullable String stdout,
            @Nullable String stderr) {}

    /**
     * When tasks are ended early.
     *
     * @param slurmStatus the status is the highest of all, and not that of the first to fail
     * @param secondsAfterFirst how long the others may outlast the first that ends
     * @param secondsInAll how long any may run
     */
    public record Supervision(
            boolean stopsOnFailure,
            boolean slurmStatus,
            @Nullable Long secondsAfterFirst,
            @Nullable Long secondsInAll) {}

    /** Everything else is as for a plain {@code oarrun}. */
    public static TaskPlanBuilder of(Invocation caller, long job, List<String> words) {
        return TaskPlanBuilder.builder()
                .command(caller.name())
                .job(job)
                .mode(Mode.PIPES)
                .words(words)
                .directory(Invocation.requireUtf8("the name of the current directory", caller.directory()))
                .variables(Map.of())
                .unset(List.of())
                .ranks(List.of())
                .supervision(new Supervision(true, false, null, null))
                .report(List.of());
    }

    /** The command that carries it out. */
    public List<String> handOver() {
        return List.of("oarrun", "--plan=" + new String(CODEC.encode(this), UTF_8));
    }

    static TaskPlan read(String text) {
        try {
            return CODEC.decode(text.getBytes(UTF_8));
        } catch (ProtocolException e) {
            throw Refusal.malformed(
                    "the server and this host's agent come from different versions of Oarlock; install the same on both");
        }
    }
}
