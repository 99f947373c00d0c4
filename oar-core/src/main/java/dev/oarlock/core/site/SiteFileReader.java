package dev.oarlock.core.site;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.site.SiteFile.Named;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.ShareWeights;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a site file, and notes every mistake that shows without a cluster. */
public final class SiteFileReader {
    public static final int LONGEST = 1 << 20;

    private static final int MOST_ENTRIES = 1000;
    private static final int USUAL_PRIORITY = 2;
    private static final String USUAL_POLICY = "dqn";

    private final SiteRemarks remarks;

    private SiteFileReader(SiteRemarks remarks) {
        this.remarks = remarks;
    }

    /** A section that the file leaves out is as in the present site. */
    public static SiteFile read(byte[] contents, SiteFile present, SiteRemarks remarks) {
        SiteFileReader reader = new SiteFileReader(remarks);
        SiteFile site = reader.sections(YamlValue.read(contents, remarks), present);
        reader.checkNames(site);
        return site;
    }

    private SiteFile sections(YamlValue file, SiteFile present) {
        YamlValue.Fields sections = file.fields(
                "queues projects default_projects quotas budgets gpu_weights shares rules properties aliases tokens nodes");
        remarks.found(sections.values().keySet());
        SiteFileBuilder site = present.with();
        sections.get("queues")
                .map(section -> section.pairs().stream().map(this::queue).toList())
                .ifPresent(site::queues);
        sections.get("projects")
                .map(section -> named(section, project -> Optional.of(members(project.fields("users groups")))))
                .ifPresent(site::projects);
        sections.get("default_projects")
                .map(section -> named(section, project -> project.as(SiteValues::name)))
                .ifPresent(site::defaultProjects);
        sections.get("quotas")
                .map(section ->
                        listed(section, this::quota, (one, other) -> one.isFor(other.scope(), other.gpuModel())))
                .ifPresent(site::quotas);
        sections.get("budgets")
                .map(section -> listed(
                        section,
                        this::budget,
                        (one, other) -> one.scope().isSameAs(other.scope())
                                && one.per() == other.per()
                                && Objects.equals(one.firstDay(), other.firstDay())))
                .ifPresent(site::budgets);
        sections.get("gpu_weights")
                .map(section -> named(section, weight -> weight.as(SiteValues::amount)))
                .ifPresent(site::gpuWeights);
        sections.get("shares")
                .map(section -> listed(
                        section,
                        this::share,
                        (one, other) -> one.kind().equals(other.kind())
                                && Spelling.same(one.name(), other.name())
                                && (one.lastDay() == null) == (other.lastDay() == null)))
                .ifPresent(site::shares);
        sections.get("rules")
                .map(section -> listed(section, this::rule, (one, other) -> false))
                .ifPresent(site::rules);
        sections.get("properties")
                .map(section -> named(
                        section,
                        type -> type.as(text -> Vocabulary.Type.valueOf(
                                SiteValues.oneOf(text, "text", "number").toUpperCase(Locale.ROOT)))))
                .ifPresent(site::properties);
        sections.get("aliases")
                .map(section -> named(section, meaning -> meaning.as(text -> text)))
                .ifPresent(site::aliases);
        sections.get("tokens")
                .map(section -> named(section, count -> count.as(SiteValues::count)))
                .ifPresent(site::tokens);
        sections.get("nodes")
                .map(section -> section.pairs().stream().flatMap(this::nodes).toList())
                .ifPresent(site::nodes);
        return site.build();
    }

    private <V> List<Named<V>> named(YamlValue section, Function<YamlValue, Optional<V>> read) {
        return section.pairs().stream()
                .filter(pair -> remarks.attempt(pair.line(), () -> SiteValues.name(pair.key()))
                        .isPresent())
                .flatMap(pair ->
                        read
                                .apply(pair.value())
                                .map(value -> remarks.place(new Named<>(pair.key(), value), pair.line()))
                                .stream())
                .toList();
    }

    private <T> List<T> listed(YamlValue section, Function<YamlValue, T> read, BiPredicate<T, T> same) {
        List<T> entries = new ArrayList<>();
        List<YamlValue> items = section.items();
        if (items.size() > MOST_ENTRIES) {
            remarks.mistake(section.line(), "the list is longer than the limit of " + MOST_ENTRIES);
            return entries;
        }
        for (YamlValue item : items) {
            remarks.attempt(item.line(), () -> read.apply(item)).ifPresent(entry -> {
                if (entries.stream().anyMatch(earlier -> same.test(earlier, entry))) {
                    remarks.mistake(item.line(), "an entry above is for the same jobs; join the two");
                }
                entries.add(remarks.place(entry, item.line()));
            });
        }
        return entries;
    }

    private SiteFile.QueueEntry queue(YamlValue.Pair pair) {
        YamlValue.Fields queue = pair.value().fields("priority policy placement max_walltime enabled users groups");
        return remarks.place(
                new SiteFile.QueueEntry(
                        pair.key(),
                        queue.get("priority", SiteValues::whole).orElse(USUAL_PRIORITY),
                        queue.get("policy", SiteValues::name).orElse(USUAL_POLICY),
                        queue.get("placement", SiteValues::name).orElse(null),
                        queue.get("enabled", SiteValues::flag).orElse(true),
                        queue.get("max_walltime", Walltime::parse).orElse(null),
                        members(queue)),
                pair.line());
    }

    private static Members members(YamlValue.Fields fields) {
        Members members =
                new Members(fields.words("users", SiteValues::name), fields.words("groups", SiteValues::name));
        fields.require(
                Stream.of("users", "groups").noneMatch(fields::has)
                        || Stream.of("users", "groups")
                                .flatMap(key -> fields.get(key).stream())
                                .anyMatch(list -> !list.isEmptyList()),
                "with no members it would be for everyone; leave out users and groups to mean that, or name an administrator");
        return members;
    }

    private static Scope scope(YamlValue.Fields fields, String... kinds) {
        List<String> each = fields.words("each", kind -> SiteValues.oneOf(kind, kinds));
        Function<String, @Nullable String> name =
                key -> fields.get(key, SiteValues::name).orElse(null);
        return new Scope(
                Scope.users(name.apply("user"), name.apply("group"), each.contains("user")),
                Scope.selector("project", name.apply("project"), each.contains("project")),
                Scope.selector("queue", name.apply("queue"), each.contains("queue")));
    }

    private Quota quota(YamlValue item) {
        YamlValue.Fields quota = item.fields("each user group project queue gpu_model jobs cores gpus gpu_hours");
        quota.require(
                Stream.of("jobs", "cores", "gpus", "gpu_hours").anyMatch(quota::has),
                "a quota needs a limit: jobs, cores, gpus or gpu_hours");
        return Quota.of(
                0,
                scope(quota, "user", "project", "queue"),
                quota.get("gpu_model", SiteValues::name).orElse(null),
                measure -> quota.get(Spelling.key(measure.name()), SiteValues::count)
                        .orElse(Quota.NONE));
    }

    private Budget budget(YamlValue item) {
        YamlValue.Fields budget = item.fields("each user group project gpu_hours per from until over");
        boolean once = budget.has("from") || budget.has("until");
        budget.require(budget.has("gpu_hours"), "a budget needs its gpu_hours");
        budget.require(
                !once || (budget.has("from") && budget.has("until") && !budget.has("per")),
                "give either per, or both from and until");
        Scope scope = scope(budget, "user", "project");
        Optional<String> first = budget.get("from", SiteValues::day);
        Optional<String> last = budget.get("until", SiteValues::day);
        boolean dated = first.isPresent() && last.isPresent();
        budget.require(
                !dated || first.orElseThrow().compareTo(last.orElseThrow()) <= 0, "until must not be before from");
        return new Budget(
                0,
                scope.user(),
                scope.project(),
                budget.get("gpu_hours", SiteValues::amount).orElse(0.0),
                dated
                        ? null
                        : Budget.Renewal.valueOf(
                                budget.get("per", text -> SiteValues.oneOf(text, "week", "month", "quarter", "year"))
                                        .orElse("month")
                                        .toUpperCase(Locale.ROOT)),
                first.orElse(null),
                last.orElse(null),
                budget.get("over", text -> SiteValues.oneOf(text, "wait", "besteffort"))
                        .filter("besteffort"::equals)
                        .isPresent());
    }

    private SiteFile.ShareEntry share(YamlValue item) {
        YamlValue.Fields share = item.fields("user project weight until");
        share.require(
                share.has("user") != share.has("project") && share.has("weight"),
                "a share needs a user or a project, and a weight");
        String kind = share.has("user") ? "user" : "project";
        String name = share.get(kind, SiteValues::name).orElse(Access.NO_PROJECT);
        return new SiteFile.ShareEntry(
                kind,
                name,
                share.get("weight", text -> ShareWeights.checked(SiteValues.whole(text)))
                        .orElse(1),
                share.get("until", SiteValues::day).orElse(null));
    }

    private SiteFile.RuleEntry rule(YamlValue item) {
        YamlValue.Fields rule = item.fields("if then message priority enabled");
        rule.require(rule.has("then"), "a rule needs its action, after then");
        Optional<String> action = rule.get("then", text -> text);
        // The mistake is noted, and a stand-in that is sound keeps it from being named twice.
        return new SiteFile.RuleEntry(
                rule.get("if", text -> text).orElse(null),
                action.orElse("default walltime=1h"),
                rule.get("message", text -> text).orElse(null),
                rule.get("priority", SiteValues::whole).orElse(0),
                rule.get("enabled", SiteValues::flag).orElse(true));
    }

    private Stream<Named<Map<String, String>>> nodes(YamlValue.Pair pair) {
        Map<String, String> values = new TreeMap<>();
        pair.value()
                .pairs()
                .forEach(property -> property.value()
                        .as(text -> text)
                        .ifPresent(text -> values.put(Spelling.key(property.key()), text)));
        return remarks.attempt(pair.line(), () -> HostList.expand(pair.key())).orElse(List.of()).stream()
                .map(host -> remarks.place(new Named<>(host, values), pair.line()));
    }

    private void checkNames(SiteFile site) {
        Access access = site.access();
        site.defaultProjects()
                .forEach(entry -> remarks.check(entry, () -> {
                    access.requireProject(entry.value());
                    Members members = access.projects().getOrDefault(entry.value(), Members.EVERYONE);
                    if (members.groups().isEmpty() && !members.include(entry.name(), List.of())) {
                        throw Refusal.malformed(
                                entry.name() + " is not a member of " + entry.value() + "; add them to its users");
                    }
                }));
        site.quotas().forEach(quota -> {
            remarks.check(quota, () -> Scope.nameIn(quota.project()).ifPresent(access::requireProject));
            remarks.check(quota, () -> Scope.nameIn(quota.queue()).ifPresent(site::queueCalled));
        });
        site.budgets()
                .forEach(budget -> remarks.check(
                        budget, () -> Scope.nameIn(budget.project()).ifPresent(access::requireProject)));
        site.shares().stream()
                .filter(share -> share.kind().equals("project"))
                .forEach(share -> remarks.check(share, () -> access.requireProject(share.name())));
        site.nodes()
                .forEach(node -> remarks.check(
                        node,
                        () -> Optional.ofNullable(node.value().get(Node.OWNED_BY))
                                .ifPresent(access::requireOwner)));
    }
}
