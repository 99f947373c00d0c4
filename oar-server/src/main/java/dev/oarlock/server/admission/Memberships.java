package dev.oarlock.server.admission;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.UnixDirectory;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Recurrence;
import dev.oarlock.server.state.Rules;
import dev.oarlock.wire.link.Background;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps users' Unix groups in the tables, for as long as the site names any group. A user who is known waits for the
 * directory service only for a moment, and then has the groups that it last gave. Nobody waits for another's answer.
 */
public final class Memberships {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long PATIENCE_IF_KNOWN_MILLIS = 250;
    private static final long PATIENCE_MILLIS = 5000;

    private final Controller controller;
    private final Map<String, Lookup> lookups = new ConcurrentHashMap<>();

    /** The second future completes with the first, or when there has been enough waiting. */
    private record Lookup(long began, CompletableFuture<Optional<List<String>>> answer, CompletableFuture<?> awaited) {
        Optional<List<String>> groups() {
            return answer.getNow(Optional.empty());
        }
    }

    public Memberships(Controller controller) {
        this.controller = controller;
    }

    public void schedule(Routines routines) {
        routines.every("look users' groups up", Duration.ofMinutes(5), () -> {
            if (rules().namesGroups()) {
                activeUsers().forEach(this::lookUp);
            }
        });
    }

    private Rules rules() {
        return controller.committed().state().rules();
    }

    /** Those with unfinished or recurring jobs. */
    public Set<String> activeUsers() {
        return Stream.concat(
                        controller.committed().state().jobs().all().stream().map(JobRecord::user),
                        rules().recurrences().stream().map(Recurrence::user))
                .collect(Collectors.toSet());
    }

    /** Runs some work once {@link #of} need not wait. If that is so already, it runs at once, on this thread. */
    public <T> CompletableFuture<T> whenKnown(String user, Supplier<CompletableFuture<T>> work) {
        CompletableFuture<?> awaited =
                rules().namesGroups() ? lookUp(user).awaited : CompletableFuture.completedFuture(true);
        return awaited.isDone() ? work.get() : awaited.thenComposeAsync(done -> work.get(), Background::run);
    }

    /** Refuses a user whose groups matter and were never learned, since limits on a group would not bind them. */
    public List<String> of(String user) {
        if (!rules().namesGroups()) {
            return List.of();
        }
        Lookup lookup = lookUp(user);
        lookup.awaited.join();
        return lookup.groups()
                .or(() -> stored(user))
                .orElseThrow(() -> new Refusal(
                        Refusal.Kind.ADMISSION,
                        "the server's host cannot tell which Unix groups " + user
                                + " is in; try again in a minute, then have an administrator try \"id " + user
                                + "\" there"));
    }

    /** Whether or not the site names any group. Users about whom nothing can be learned are left out. */
    public Map<String, List<String>> ofAll(Collection<String> users) {
        Map<String, List<String>> groups = new TreeMap<>();
        users.forEach(this::lookUp);
        for (String user : users) {
            Lookup lookup = lookUp(user);
            lookup.awaited.join();
            lookup.groups().or(() -> stored(user)).ifPresent(found -> groups.put(user, found));
        }
        return groups;
    }

    private Optional<List<String>> stored(String user) {
        return Optional.ofNullable(rules().entitlements().groups().get(user));
    }

    private Lookup lookUp(String user) {
        Lookup lookup = lookups.compute(
                user,
                (name, last) -> last != null && System.nanoTime() - last.began < FRESH_NANOS ? last : start(name));
        lookup.groups().ifPresent(groups -> store(user, groups));
        return lookup;
    }

    private Lookup start(String user) {
        CompletableFuture<Optional<List<String>>> answer = UnixDirectory.groupsOf(user)
                .exceptionally(failure -> Optional.empty())
                .thenApply(found -> {
                    found.ifPresent(groups -> store(user, groups));
                    return found;
                });
        long patience = stored(user).isPresent() ? PATIENCE_IF_KNOWN_MILLIS : PATIENCE_MILLIS;
        return new Lookup(
                System.nanoTime(),
                answer,
                answer.copy().completeOnTimeout(Optional.empty(), patience, TimeUnit.MILLISECONDS));
    }

    /** The controller takes this before the submission that follows it. */
    private void store(String user, List<String> groups) {
        if (!stored(user).equals(Optional.of(groups)) && rules().namesGroups()) {
            controller.change(tx -> tx.put(tx.state().rules().withGroups(Map.of(user, groups))));
        }
    }
}
