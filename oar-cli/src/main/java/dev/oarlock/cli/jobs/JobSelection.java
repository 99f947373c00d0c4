package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.JobIds;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options with which a command names its jobs: ids, whole arrays, or a condition. */
public final class JobSelection {
    @Parameters(paramLabel = "ID", description = "The jobs.")
    private @Nullable List<String> typed;

    @Option(names = "--array", description = "The ids are arrays: act on all their unfinished jobs.")
    private boolean arrays;

    @Option(
            names = "--sql",
            paramLabel = "CONDITION",
            description = "Act on the unfinished jobs that satisfy this, such as \"project='demo'\".")
    private @Nullable String condition;

    @Option(
            names = {"-u", "--user"},
            arity = "0..1",
            paramLabel = "NAME",
            description =
                    "Act on all this user's unfinished jobs (default: yours), or only on theirs among those named.")
    private @Nullable String user;

    /** Refuses a word that is no id. */
    public List<String> words() {
        return typed == null ? List.of() : JobIds.split(typed);
    }

    private List<Long> named(SchedulerService service) {
        return JobIds.parseAll(service.jobs(), words());
    }

    public boolean isGiven() {
        return typed != null || condition != null || user != null;
    }

    /**
     * Jobs that are named one by one are all there, so that each gets its answer. Of an array or a condition, only
     * those that the command applies to. It waits for an array of the caller's that is still being stored.
     */
    public CompletableFuture<List<Long>> ids(SchedulerService service, Caller caller, Predicate<JobView> applies) {
        return service.submissions().arraysStored(caller).thenApply(stored -> select(service, caller, applies));
    }

    private List<Long> select(SchedulerService service, Caller caller, Predicate<JobView> applies) {
        if (!isGiven()) {
            throw Refusal.malformed("name the jobs by their ids, which oarstat -u lists, or with -u or --sql");
        }
        if (user != null && user.matches("\\d+") && !user.equals(caller.user())) {
            throw Refusal.malformed("-u takes a user's name; for job " + user + ", leave out -u");
        }
        String owner = user != null && user.isEmpty() ? caller.user() : user;
        Set<Long> ids = new LinkedHashSet<>(arrays || owner != null ? List.of() : named(service));
        Stream<JobView> byId = typed == null
                ? Stream.empty()
                : arrays
                        ? members(service)
                        : owner != null ? service.jobs().find(named(service)).stream() : Stream.empty();
        Stream<JobView> others = condition != null
                ? service.jobs().where(condition, caller, false).stream()
                : typed == null ? service.jobs().unfinished().stream() : Stream.empty();
        Stream.concat(byId, others)
                .filter(job -> !job.state().isEnded()
                        && applies.test(job)
                        && (owner == null || job.user().equals(owner)))
                .forEach(job -> ids.add(job.id()));
        return List.copyOf(ids);
    }

    private Stream<JobView> members(SchedulerService service) {
        Set<Long> wanted = Set.copyOf(named(service));
        for (long id : wanted) {
            long array = service.jobs().require(id).arrayId();
            if (array != id) {
                throw Refusal.malformed(
                        "job " + id + " is one of the array " + array + "; give that id, or leave out --array");
            }
        }
        return service.jobs().unfinished().stream().filter(job -> wanted.contains(job.arrayId()));
    }
}
