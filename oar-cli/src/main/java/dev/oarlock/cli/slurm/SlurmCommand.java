package dev.oarlock.cli.slurm;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.JobControl;
import dev.oarlock.wire.relay.Futures;
import dev.oarlock.wire.relay.Session;
import dev.oarlock.wire.relay.Version;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of Slurm's commands. What the service says is put into Slurm's words on its way to the caller. */
public abstract class SlurmCommand extends ServerCommand {
    @Override
    public final CompletableFuture<Integer> run(Session session) {
        return CompletableFuture.completedFuture(session)
                .thenCompose(this::execute)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        Futures.cause(failure) instanceof Refusal refusal
                                ? new Refusal(refusal.kind(), SlurmWording.of(refusal.getMessage()))
                                : failure));
    }

    /** Tools read the release whose behaviour they may expect. */
    @Override
    public final String version() {
        return "slurm 22.05.8 " + Version.LINE.substring(Version.LINE.indexOf('('));
    }

    protected abstract CompletableFuture<Integer> execute(Session session);

    /** For the service's notices. The alternatives of a request are of the translation's making, so none is mentioned. */
    public static Consumer<String> notices(Session session) {
        return text -> {
            if (!text.startsWith("an alternative is dropped")) {
                session.notice(SlurmWording.of(text));
            }
        };
    }

    /** For {@code -M}. */
    public static void requireThisCluster(@Nullable String typed) {
        if (typed != null && !typed.equals("all") && !typed.equals(SlurmVariables.CLUSTER)) {
            throw Refusal.notFound(
                    "--clusters: there is only this one, " + SlurmVariables.CLUSTER + "; leave the option out");
        }
    }

    /** Prints the cause of each refusal. The status is 1 if there was one. */
    protected static CompletableFuture<Integer> report(
            Session session, CompletableFuture<List<JobControl.Result>> results) {
        return results.thenApplyAsync(
                all -> {
                    List<Refusal> refusals = all.stream()
                            .flatMap(result -> result.refusal().stream())
                            .toList();
                    refusals.forEach(refusal -> notices(session).accept(refusal.getMessage()));
                    return refusals.isEmpty() ? 0 : 1;
                },
                session.workers());
    }

    /** The items of an option that may be repeated, each time with commas. */
    protected static List<String> items(@Nullable List<String> typed) {
        return typed == null
                ? List.of()
                : typed.stream()
                        .flatMap(list -> Stream.of(list.split(",", -1)))
                        .map(String::strip)
                        .filter(item -> !item.isEmpty())
                        .toList();
    }

    /** An option that was not given lets everything through. */
    protected static Predicate<String> among(@Nullable List<String> typed) {
        Set<String> wanted = Set.copyOf(items(typed));
        return value -> typed == null || wanted.contains(value);
    }

    /** The projects that the caller may use, one on each line. */
    protected final void printAccounts(Session session) {
        if (service().cluster().access().projects().isEmpty()) {
            session.notice("this site takes any name for an account");
        }
        service().budgets().projectsOf(session.user()).forEach(session::println);
    }
}
