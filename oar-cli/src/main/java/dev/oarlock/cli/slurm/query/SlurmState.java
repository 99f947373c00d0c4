package dev.oarlock.cli.slurm.query;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.view.JobView;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Slurm's states of a job. Some never occur here, but tools ask for them. */
enum SlurmState {
    PENDING("PD"),
    RUNNING("R"),
    SUSPENDED("S"),
    COMPLETING("CG"),
    COMPLETED("CD"),
    CANCELLED("CA"),
    FAILED("F"),
    TIMEOUT("TO"),
    NODE_FAIL("NF"),
    PREEMPTED("PR"),
    DEADLINE("DL"),
    OUT_OF_MEMORY("OOM"),
    BOOT_FAIL("BF"),
    CONFIGURING("CF"),
    REQUEUED("RQ"),
    RESIZING("RS"),
    REVOKED("RV"),
    SPECIAL_EXIT("SE"),
    STOPPED("ST");

    private final String code;

    SlurmState(String code) {
        this.code = code;
    }

    String code() {
        return code;
    }

    static SlurmState of(JobView job) {
        return switch (job.state()) {
            case WAITING, HOLD, TO_ACK_RESERVATION -> PENDING;
            case TO_LAUNCH, LAUNCHING, RUNNING -> RUNNING;
            case SUSPENDED, RESUMING -> SUSPENDED;
            case FINISHING, TO_ERROR -> COMPLETING;
            case TERMINATED, ERROR ->
                job.outcome().map(end -> after(end.kind())).orElse(FAILED);
        };
    }

    /** Accounting knows no COMPLETING, and a tool that meets it there takes the job for ended. */
    static SlurmState accounted(JobView job) {
        return of(job) == COMPLETING ? RUNNING : of(job);
    }

    private static SlurmState after(JobView.EndKind end) {
        return switch (end) {
            case SUCCESS -> COMPLETED;
            case FAILURE -> FAILED;
            case CANCELLATION, DEPENDENCY -> CANCELLED;
            case WALLTIME -> TIMEOUT;
            case EXPIRY -> DEADLINE;
            case OUT_OF_MEMORY -> OUT_OF_MEMORY;
            case PREEMPTION -> PREEMPTED;
            case NODE_FAILURE -> NODE_FAIL;
        };
    }

    /** Names or codes in any case, or "all". */
    static Set<SlurmState> parse(List<String> typed) {
        Set<SlurmState> states = EnumSet.noneOf(SlurmState.class);
        for (String word : typed) {
            List<SlurmState> meant = Stream.of(values())
                    .filter(state -> word.equalsIgnoreCase("all")
                            || word.equalsIgnoreCase(state.name())
                            || word.equalsIgnoreCase(state.code))
                    .toList();
            if (meant.isEmpty()) {
                throw Refusal.malformed("there is no job state " + Excerpt.of(word) + "; "
                        + Spelling.hint(
                                word.toUpperCase(Locale.ROOT),
                                Stream.of(values()).map(SlurmState::name).toList()));
            }
            states.addAll(meant);
        }
        return states;
    }
}
