package dev.oarlock.core.site;

import dev.oarlock.core.text.Spelling;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Who may use a project or a queue: some users and the members of some Unix groups or, with neither, everyone. */
public record Members(List<String> users, List<String> groups) {
    public static final Members EVERYONE = new Members(List.of(), List.of());

    public Members {
        users = List.copyOf(users);
        groups = List.copyOf(groups);
    }

    public boolean isEveryone() {
        return equals(EVERYONE);
    }

    public String text() {
        return isEveryone()
                ? "everyone"
                : Stream.concat(users.stream(), groups.stream().map("the group "::concat))
                        .collect(Collectors.joining(", "));
    }

    public boolean include(String user, List<String> ownGroups) {
        return isEveryone()
                || users.stream().anyMatch(name -> Spelling.same(name, user))
                || groups.stream().anyMatch(group -> ownGroups.stream().anyMatch(own -> Spelling.same(own, group)));
    }
}
