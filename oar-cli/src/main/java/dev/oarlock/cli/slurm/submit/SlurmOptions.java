package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.slurm.SlurmCommand;
import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Invocation;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The options that were given to sbatch, srun or salloc, as text. */
record SlurmOptions(Map<SlurmOption, String> given) {
    static final SlurmOptions NONE = new SlurmOptions(Map.of());

    private static final int LARGEST_COUNT = 1_000_000;
    private static final Set<SlurmOption> MEMORY =
            EnumSet.of(SlurmOption.MEM, SlurmOption.MEM_PER_CPU, SlurmOption.MEM_PER_GPU);

    /** In each set, one that is given displaces the others from a weaker source. */
    private static final List<Set<SlurmOption>> RIVALS = List.of(
            MEMORY,
            EnumSet.of(SlurmOption.REQUEUE, SlurmOption.NO_REQUEUE),
            EnumSet.of(SlurmOption.GRES, SlurmOption.GPUS_PER_NODE));

    static SlurmOptions of(ParseResult parsed) {
        Map<SlurmOption, String> given = new EnumMap<>(SlurmOption.class);
        for (OptionSpec matched : parsed.matchedOptions()) {
            if (matched.userObject() instanceof SlurmOption option) {
                given.put(option, matched.getValue() instanceof String value ? value : SlurmOption.GIVEN);
            }
        }
        return new SlurmOptions(given);
    }

    /** Those that variables such as SBATCH_PARTITION set. */
    static SlurmOptions inEnvironment(Invocation caller, String prefix) {
        Map<SlurmOption, String> given = new EnumMap<>(SlurmOption.class);
        SlurmOption.of(caller.name())
                .forEach(option -> option.variable()
                        .map(name -> caller.environment().get(prefix + name))
                        .filter(value -> !value.isEmpty())
                        .ifPresent(value -> given.put(option, value)));
        return new SlurmOptions(given);
    }

    /** With those of a weaker source, where these say nothing. */
    SlurmOptions over(SlurmOptions weaker) {
        Map<SlurmOption, String> all = new HashMap<>(weaker.given);
        RIVALS.stream().filter(rivals -> rivals.stream().anyMatch(this::has)).forEach(all.keySet()::removeAll);
        all.putAll(given);
        return new SlurmOptions(all);
    }

    /** With those of a later line of the same source. */
    SlurmOptions then(SlurmOptions later) {
        Map<SlurmOption, String> all = new HashMap<>(given);
        all.putAll(later.given);
        return new SlurmOptions(all);
    }

    SlurmOptions without(Set<SlurmOption> options) {
        Map<SlurmOption, String> rest = new HashMap<>(given);
        rest.keySet().removeAll(options);
        return new SlurmOptions(rest);
    }

    /** Refuses the values for which there is nothing here. */
    SlurmOptions checked() {
        SlurmCommand.requireThisCluster(text(SlurmOption.CLUSTERS));
        only(
                SlurmOption.QOS,
                "normal",
                "there are no QOS, and a partition plays that part; choose one that sinfo lists with -p");
        only(SlurmOption.RESERVATION, "", "reserve with oarsub -r DATE, and use the reservation with srun --jobid");
        only(
                SlurmOption.DISTRIBUTION,
                "(block|\\*)(:(block|\\*)){0,2}",
                "tasks are numbered in blocks, node by node; leave it out");
        only(SlurmOption.MPI, "none", "there is no PMI; start MPI programs with mpirun");
        only(
                SlurmOption.KILL_ON_INVALID_DEP,
                "yes",
                "a job whose dependency cannot be met is always cancelled; leave it out");
        only(SlurmOption.THREADS_PER_CORE, "1", "a CPU is a whole core here; leave it out");
        only(SlurmOption.TASKS_PER_CORE, "1", "a CPU is a whole core here; leave it out");
        only(SlurmOption.GPU_BIND, "none", "give --gpus-per-task, with which each task sees only its own");
        only(SlurmOption.EXCLUSIVE, "1|exclusive", "give --exclusive alone, or leave it out");
        only(SlurmOption.OPEN_MODE, "append|truncate", "give append or truncate");
        only(SlurmOption.KILL_ON_BAD_EXIT, "[01]", "give 0 or 1");
        only(SlurmOption.INPUT, "all|none|/dev/null|\\d{1,6}", "give all, none or a rank, and redirect a file with <");
        only(SlurmOption.PARTITION, "[^,]*", "give one partition");
        for (Set<SlurmOption> rivals : RIVALS.subList(0, 2)) {
            if (rivals.stream().filter(this::has).count() > 1) {
                throw Refusal.malformed("give only one of "
                        + rivals.stream()
                                .filter(this::has)
                                .map(SlurmOption::longName)
                                .collect(Collectors.joining(" and ")));
            }
        }
        return this;
    }

    private void only(SlurmOption option, String pattern, String instead) {
        String value = text(option);
        if (value != null && !value.matches("(?i)" + pattern)) {
            throw Refusal.impossible(option.longName() + " cannot be " + Excerpt.of(value) + ": " + instead);
        }
    }

    boolean has(SlurmOption option) {
        return given.containsKey(option);
    }

    @Nullable
    String text(SlurmOption option) {
        return given.get(option);
    }

    /** Null if it was not given. A refusal of its value gets its name. */
    <T> @Nullable T read(SlurmOption option, Function<String, T> reader) {
        String value = text(option);
        try {
            return value == null ? null : reader.apply(value);
        } catch (Refusal refusal) {
            throw new Refusal(refusal.kind(), option.longName() + ": " + refusal.getMessage());
        }
    }

    @Nullable
    Integer count(SlurmOption option) {
        return read(option, typed -> number(typed, 1));
    }

    static int number(String typed, int least) {
        if (!typed.strip().matches("\\d{1,7}")
                || Integer.parseInt(typed.strip()) < least
                || Integer.parseInt(typed.strip()) > LARGEST_COUNT) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " is not a whole number from " + least + " to " + LARGEST_COUNT);
        }
        return Integer.parseInt(typed.strip());
    }

    List<String> hosts(SlurmOption option) {
        return Objects.requireNonNullElse(read(option, HostList::expand), List.of());
    }

    boolean appends() {
        return "append".equalsIgnoreCase(text(SlurmOption.OPEN_MODE));
    }

    /** Empty for none. */
    OptionalLong timeLimit() {
        return Objects.requireNonNullElse(read(SlurmOption.TIME, SlurmTimes::limit), OptionalLong.empty());
    }
}
