package dev.oarlock.core.workload;

import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whose jobs a quota or a budget is for. Each part is a name, {@link #EACH} or {@link #ALL}. The user may also be
 * {@code @GROUP} for the members of a Unix group together, or {@code /@GROUP} for each of them.
 */
public record Scope(String user, String project, String queue) {
    /** Everyone together. */
    public static final String ALL = "*";

    /** Each one separately. */
    public static final String EACH = "/";

    private static final String GROUP = "@";

    /** The selector for users, from what an administrator has given. */
    public static String users(@Nullable String user, @Nullable String group, boolean each) {
        if (user != null && group != null) {
            throw Refusal.malformed("give a user or a group, not both");
        }
        return group == null ? selector("user", user, each) : (each ? EACH : "") + GROUP + group.strip();
    }

    public static String selector(String kind, @Nullable String name, boolean each) {
        if (name != null && each) {
            throw Refusal.malformed("give one " + kind + " or each " + kind + ", not both");
        }
        return name != null ? name.strip() : each ? EACH : ALL;
    }

    public static Optional<String> nameIn(String selector) {
        return selector.equals(ALL) || selector.equals(EACH) ? Optional.empty() : Optional.of(selector);
    }

    public Optional<String> group() {
        return user.startsWith(GROUP) || user.startsWith(EACH + GROUP)
                ? Optional.of(user.substring(user.indexOf(GROUP) + 1))
                : Optional.empty();
    }

    public Optional<String> namedUser() {
        return group().isPresent() ? Optional.empty() : nameIn(user);
    }

    public boolean isForEachUser() {
        return user.equals(EACH) || user.startsWith(EACH + GROUP);
    }

    /** Best-effort jobs are covered only where their queue is named. The groups are those of the owner. */
    public boolean covers(Tally.Owner owner, List<String> groups) {
        boolean ofUser = group().map(group -> groups.stream().anyMatch(own -> Spelling.same(own, group)))
                .orElseGet(() -> selects(user, owner.user()));
        return ofUser
                && selects(project, owner.project())
                && (owner.bestEffort()
                        ? Spelling.same(queue, owner.queue()) || queue.equals(JobTypes.BESTEFFORT)
                        : selects(queue, owner.queue()));
    }

    private static boolean selects(String selector, String name) {
        return selector.equals(ALL) || selector.equals(EACH) || Spelling.same(selector, name);
    }

    /** Whose jobs count together with this owner's: the same, with the owner's names in the place of each. */
    public Scope around(Tally.Owner owner) {
        return new Scope(
                isForEachUser() ? owner.user() : user,
                project.equals(EACH) ? owner.project() : project,
                queue.equals(EACH) ? owner.queue() : queue);
    }

    /** Whether this is the other, but with a name, or each of a group, where that has everyone separately. */
    public boolean overrides(Scope other) {
        boolean fewerUsers =
                other.isForEachUser() && (namedUser().isPresent() || (isForEachUser() && other.user.equals(EACH)));
        return (fewerUsers || Spelling.same(user, other.user))
                && narrows(project, other.project)
                && narrows(queue, other.queue)
                && !isSameAs(other);
    }

    private static boolean narrows(String selector, String other) {
        return Spelling.same(selector, other) || (other.equals(EACH) && !selector.equals(ALL));
    }

    public boolean isSameAs(Scope other) {
        return Spelling.same(user, other.user)
                && Spelling.same(project, other.project)
                && Spelling.same(queue, other.queue);
    }

    /** Such as "each user, all projects, queue long". */
    public String text() {
        return String.join(", ", parts().toList());
    }

    /** The same, without the parts that take in everyone. */
    public String brief() {
        String whose = parts().filter(part -> !part.startsWith("all ")).collect(Collectors.joining(", "));
        return whose.isEmpty() ? "everyone" : whose;
    }

    private Stream<String> parts() {
        return Stream.of(
                group().map(group -> (isForEachUser() ? "each user of group " : "group ") + group)
                        .orElseGet(() -> part("user", user)),
                part("project", project),
                part("queue", queue));
    }

    private static String part(String kind, String selector) {
        return selector.equals(ALL)
                ? "all " + kind + "s"
                : selector.equals(EACH) ? "each " + kind : kind + " " + selector;
    }
}
