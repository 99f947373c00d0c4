package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.server.admin.Quotas;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Session;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "quota",
        description = "List the quotas on what runs at once or, as an administrator, set one.",
        footer = {
            "  oar quota --each-user --gpus 4               no user has more than 4 GPUs",
            "  oar quota --user ada --gpus 8                except this one",
            "  oar quota --project vision --gpu-hours 500   all of its users together"
        })
public final class SetQuota extends ServerCommand {

    @Option(names = "--user", paramLabel = "NAME", description = "For this user (default: all together).")
    private @Nullable String user;

    @Option(names = "--group", paramLabel = "NAME", description = "For the members of this Unix group.")
    private @Nullable String group;

    @Option(names = "--each-user", description = "For each user separately, or each of the group.")
    private boolean eachUser;

    @Option(names = "--project", paramLabel = "NAME", description = "For this project (default: all together).")
    private @Nullable String project;

    @Option(names = "--each-project", description = "For each project separately.")
    private boolean eachProject;

    @Option(names = "--queue", paramLabel = "NAME", description = "For this queue (default: all together).")
    private @Nullable String queue;

    @Option(names = "--each-queue", description = "For each queue separately.")
    private boolean eachQueue;

    @Option(names = "--gpu-model", paramLabel = "MODEL", description = "Count only such GPUs, and the jobs on them.")
    private @Nullable String gpuModel;

    @Option(names = "--jobs", paramLabel = "N|none", description = "The most running jobs.")
    private @Nullable String jobs;

    @Option(names = "--cores", paramLabel = "N|none", description = "The most cores.")
    private @Nullable String cores;

    @Option(names = "--gpus", paramLabel = "N|none", description = "The most GPUs.")
    private @Nullable String gpus;

    @Option(
            names = "--gpu-hours",
            paramLabel = "N|none",
            description = "The most GPUs times walltime, over running jobs.")
    private @Nullable String gpuHours;

    @Option(names = "--remove", paramLabel = "ID", description = "Remove a quota.")
    private @Nullable Long removed;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Map<Quota.Measure, Long> limits = new EnumMap<>(Quota.Measure.class);
        limit(jobs).ifPresent(most -> limits.put(Quota.Measure.JOBS, most));
        limit(cores).ifPresent(most -> limits.put(Quota.Measure.CORES, most));
        limit(gpus).ifPresent(most -> limits.put(Quota.Measure.GPUS, most));
        limit(gpuHours).ifPresent(most -> limits.put(Quota.Measure.GPU_HOURS, most));
        Scope scope = new Scope(
                Scope.users(user, group, eachUser),
                Scope.selector("project", project, eachProject),
                Scope.selector("queue", queue, eachQueue));
        boolean sets =
                !limits.isEmpty() || gpuModel != null || !scope.equals(new Scope(Scope.ALL, Scope.ALL, Scope.ALL));
        if (!sets && removed == null) {
            return Columns.print(
                    session,
                    List.of("ID", "QUOTA"),
                    service().cluster().quotas().stream().map(quota -> List.of(quota.id(), quota.text())),
                    "there are no quotas");
        }
        Quotas quotas = administration(session).quotas();
        requireOne("--remove, and limits such as --gpus", removed != null, !limits.isEmpty());
        if (removed != null) {
            long id = removed;
            return say(session, quotas.remove(id), done -> "Removed quota " + id);
        }
        return say(
                session,
                quotas.set(scope, gpuModel, limits)
                        .thenApplyAsync(
                                quota -> {
                                    quotas.doubtsAbout(scope, quota.gpuModel()).forEach(session::notice);
                                    return quota;
                                },
                                Background::run),
                quota -> quota.limitsAnything()
                        ? "Quota " + quota.id() + " is for " + quota.text()
                        : "Removed quota " + quota.id());
    }

    private static Optional<Long> limit(@Nullable String typed) {
        return Optional.ofNullable(typed)
                .map(text -> text.equalsIgnoreCase("none") ? Quota.NONE : OptionValues.whole("a limit", text));
    }
}
