package dev.oarlock.server.admin;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.site.Members;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.server.identity.UnixDirectory;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Points out users, groups and GPU models that are probably misspelt. They are no mistakes, since they may come later. */
final class NameDoubts {
    private static final long PATIENCE_SECONDS = 3;

    private final State state;
    private final Map<String, CompletableFuture<List<String>>> listed = new HashMap<>();

    /** One for all the questions, so that a directory service that hangs costs this once. */
    private final long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);

    NameDoubts(State state) {
        this.state = state;
    }

    Stream<String> about(Scope scope) {
        return Stream.concat(
                scope.namedUser().stream().flatMap(this::aboutUser),
                scope.group().stream().flatMap(this::aboutGroup));
    }

    Stream<String> about(Members members) {
        return Stream.concat(
                members.users().stream().flatMap(this::aboutUser),
                members.groups().stream().flatMap(this::aboutGroup));
    }

    Stream<String> aboutUser(String name) {
        List<String> seen = new ArrayList<>();
        state.usage().forEach((account, used) -> seen.add(account.user()));
        return unknown("user", "passwd", name, seen);
    }

    Stream<String> aboutGroup(String name) {
        return unknown("Unix group", "group", name, List.of());
    }

    Stream<String> aboutModel(String name) {
        List<String> models = state.nodes().all().stream()
                .flatMap(node -> node.hardware().gpus().stream()
                        .map(gpu -> Absence.orEmpty(node.planned(0).property(Node.GPU_MODEL, gpu))))
                .distinct()
                .toList();
        return models.stream().anyMatch(model -> Spelling.same(model, name))
                ? Stream.empty()
                : Stream.of("no node has the GPU model " + Excerpt.of(name) + "; " + Spelling.hint(name, models));
    }

    private Stream<String> unknown(String kind, String database, String name, List<String> seen) {
        List<String> known = Stream.concat(
                        seen.stream(),
                        inTime(listed.computeIfAbsent(database, UnixDirectory::names), List.of()).stream())
                .toList();
        if (known.stream().anyMatch(one -> Spelling.same(one, name))
                || System.nanoTime() - deadline > 0
                || inTime(UnixDirectory.has(database, name), true)) {
            return Stream.empty();
        }
        return Stream.of("the server's host knows no " + kind + " " + Excerpt.of(name) + "; "
                + Spelling.nearest(name, known)
                        .map(near -> "did you mean " + near + "?")
                        .orElse("check the spelling"));
    }

    private <T> T inTime(CompletableFuture<T> answer, T otherwise) {
        return answer.completeOnTimeout(otherwise, deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                .join();
    }
}
