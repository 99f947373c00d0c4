package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmDependencies;
import dev.oarlock.cli.slurm.SlurmIds;
import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.Amendments;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The words of {@code scontrol update}, by their keys in lower case. */
record JobUpdate(Map<String, String> words) {
    private static final List<String> KEYS = List.of(
            "JobId",
            "TimeLimit",
            "Partition",
            "StartTime",
            "Dependency",
            "ArrayTaskThrottle",
            "JobName",
            "Name",
            "Comment");

    static JobUpdate parse(List<String> typed) {
        Map<String, String> words = new HashMap<>();
        boolean apart = typed.size() > 1 && typed.get(0).matches("(?i)job(id)?");
        for (String word : apart
                ? Stream.concat(
                                Stream.of("JobId=" + typed.get(1)),
                                typed.stream().skip(2))
                        .toList()
                : typed) {
            String[] sides =
                    word.replaceFirst("^(?i)(TimeLimit)([+-])=", "$1=$2").split("=", 2);
            String key = sides[0].equalsIgnoreCase("job") ? "JobId" : sides[0];
            if (sides.length < 2 || KEYS.stream().noneMatch(key::equalsIgnoreCase)) {
                throw Refusal.malformed(
                        "cannot update " + Excerpt.of(sides[0]) + "; give JobId=ID with some of "
                                + String.join("=, ", KEYS.subList(1, KEYS.size()))
                                + "=. For anything else, cancel the job and submit it anew; nodes and partitions are changed with oarnodesetting and oarqueue");
            }
            words.put(key.toLowerCase(Locale.ROOT), sides[1]);
        }
        if (!words.containsKey("jobid") || words.size() < 2) {
            throw Refusal.malformed("say which job and what, as in: scontrol update JobId=42 TimeLimit=2:00:00");
        }
        return new JobUpdate(words);
    }

    CompletableFuture<?> apply(SchedulerService service, Caller caller, Consumer<String> notices) {
        List<JobView> jobs = SlurmIds.require(service.jobs(), List.of(words.getOrDefault("jobid", ""))).stream()
                .filter(job -> !job.state().isEnded())
                .toList();
        List<JobView> waiting = jobs.stream().filter(job -> !job.hasStarted()).toList();
        String start = words.get("starttime");
        String cap = words.get("arraytaskthrottle");
        if (cap != null && !cap.matches("\\d{1,9}")) {
            throw Refusal.malformed("ArrayTaskThrottle takes a number of tasks, or 0 for any");
        }
        SlurmDependencies conditions = words.containsKey("dependency")
                ? SlurmDependencies.parse(words.get("dependency"), service.jobs())
                : null;
        if (conditions != null && conditions.singleton()) {
            throw Refusal.impossible("singleton is only for a new job; name the jobs to wait for, with afterany");
        }
        Amendments.JobEdit edit = Amendments.JobEdit.NONE
                .withDependencies(conditions == null ? null : conditions.parents())
                .withQueue(Optional.ofNullable(words.get("partition")))
                .withEarliestStart(start == null ? null : SlurmTimes.futureDate(start, caller.zone(), service.now()))
                .withArrayCap(cap == null ? null : Integer.valueOf(cap));
        if (jobs.isEmpty() || (waiting.isEmpty() && !edit.equals(Amendments.JobEdit.NONE))) {
            throw Refusal.wrongState(
                    jobs.isEmpty()
                            ? "the job has ended"
                            : "the job has started, so only its TimeLimit, JobName and Comment can change");
        }
        LongUnaryOperator limit = timeLimit();
        List<Supplier<CompletableFuture<?>>> changes = new ArrayList<>();
        if (limit != null || !edit.equals(Amendments.JobEdit.NONE)) {
            waiting.stream().collect(Collectors.groupingBy(JobView::walltime)).forEach((walltime, alike) -> {
                Amendments.JobEdit timed = limit == null
                        ? edit
                        : edit.withAlternatives(List.of(new Request(List.of(), limit.applyAsLong(walltime))));
                changes.add(() -> service.amendments().amend(caller, idsOf(alike), timed, notices));
            });
        }
        if (limit != null) {
            jobs.stream()
                    .filter(JobView::hasStarted)
                    .forEach(job -> changes.add(() -> service.walltimes().change(caller, job.id(), limit)));
        }
        String name = words.getOrDefault("jobname", words.get("name"));
        if (name != null || words.containsKey("comment")) {
            changes.add(() -> service.amendments().relabel(caller, idsOf(jobs), name, words.get("comment")));
        }
        CompletableFuture<?> done = CompletableFuture.completedFuture(true);
        for (Supplier<CompletableFuture<?>> change : changes) {
            done = done.thenComposeAsync(before -> change.get());
        }
        return done;
    }

    private static List<Long> idsOf(List<JobView> jobs) {
        return jobs.stream().map(JobView::id).toList();
    }

    /** From the present one to the new one. */
    private @Nullable LongUnaryOperator timeLimit() {
        String typed = words.get("timelimit");
        if (typed == null) {
            return null;
        }
        int sign = typed.startsWith("+") ? 1 : typed.startsWith("-") ? -1 : 0;
        long seconds = SlurmTimes.limit(typed.substring(Math.abs(sign))).orElse(sign == 0 ? Walltime.UNLIMITED : 0);
        return present -> {
            long changed = sign == 0 ? seconds : present + sign * seconds;
            if (changed <= 0 || changed > Walltime.LONGEST) {
                throw Refusal.malformed("that would leave the job no time, or over 100 years");
            }
            return changed;
        };
    }
}
