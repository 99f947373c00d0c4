package dev.oarlock.core.site;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who may use which project and queue. A site that lists no projects takes any name for one.
 *
 * @param defaultProjects by user
 * @param queues those that are not for everyone
 */
public record Access(Map<String, Members> projects, Map<String, String> defaultProjects, Map<String, Members> queues) {
    public static final Access OPEN = new Access(Map.of(), Map.of(), Map.of());

    /** The project of jobs that have no other, which needs no listing. */
    public static final String NO_PROJECT = "default";

    public Access {
        projects = Spelling.byName(projects);
        defaultProjects = Spelling.byName(defaultProjects);
        queues = Spelling.byName(queues);
    }

    public List<String> projectsOf(String user, List<String> groups) {
        return projects.keySet().stream()
                .filter(name -> projects.getOrDefault(name, Members.EVERYONE).include(user, groups))
                .toList();
    }

    /** What a job is in if it names no project: the user's default, or else the only one that has them as a member. */
    public String defaultOf(String user, List<String> groups) {
        List<String> own = memberOf(user, groups);
        return defaultProjects.getOrDefault(user, own.size() == 1 ? own.get(0) : NO_PROJECT);
    }

    private List<String> memberOf(String user, List<String> groups) {
        return projectsOf(user, groups).stream()
                .filter(name -> !Members.EVERYONE.equals(projects.get(name)))
                .toList();
    }

    /** Refuses a name that the site does not list, if it lists any. */
    public void requireProject(String name) {
        unknownProject(name).ifPresent(problem -> {
            throw refusal(problem);
        });
    }

    public Optional<String> unknownProject(String name) {
        return projects.isEmpty() || projects.containsKey(name) || Spelling.same(name, NO_PROJECT)
                ? Optional.empty()
                : Optional.of("there is no project " + Excerpt.of(name) + "; "
                        + Spelling.hint(name.strip(), projects.keySet()));
    }

    /** Refuses a project that is not listed, since anyone could then submit under its name. */
    public void requireOwner(String project) {
        if (!projects.containsKey(project)) {
            throw refusal("only a listed project can own a node; "
                    + (projects.isEmpty()
                            ? "list " + Excerpt.of(project) + " under projects, with its members"
                            : Spelling.hint(project, projects.keySet())));
        }
    }

    /** Refuses a job that its owner may not submit. A member of projects must name one, or its limits could be dodged. */
    public void check(String user, List<String> groups, String project, String queue) {
        requireProject(project);
        if (!projects.getOrDefault(project, Members.EVERYONE).include(user, groups)) {
            List<String> open = projectsOf(user, groups);
            throw refusal(user + " is not a member of the project " + project.strip() + "; ask an administrator"
                    + (open.isEmpty() ? "" : ", or use " + String.join(" or ", open)));
        }
        if (!projects.containsKey(project) && !memberOf(user, groups).isEmpty()) {
            throw refusal(user + " is in several projects; choose " + String.join(" or ", projectsOf(user, groups))
                    + " with --project");
        }
        Members allowed = queues.getOrDefault(queue, Members.EVERYONE);
        if (!allowed.include(user, groups)) {
            throw refusal("the queue " + queue + " is only for "
                    + allowed.text()
                    + "; use another, which \"oar queues\" lists");
        }
    }

    public Stream<Members> allMembers() {
        return Stream.concat(projects.values().stream(), queues.values().stream());
    }

    private static Refusal refusal(String message) {
        return new Refusal(Refusal.Kind.ADMISSION, message);
    }

    public Access withoutQueue(String name) {
        Map<String, Members> rest = new HashMap<>(queues);
        rest.keySet().removeIf(queue -> Spelling.same(queue, name));
        return new Access(projects, defaultProjects, rest);
    }
}
