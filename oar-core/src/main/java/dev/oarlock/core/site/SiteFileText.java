package dev.oarlock.core.site;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.site.SiteFile.Named;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** A site as the text of its file, and the differences between two sites. Equal sites give equal bytes. */
public final class SiteFileText {
    private static final String HEAD = """
# This site's rules. "oar site diff FILE" shows what an edited copy would change, and "oar site apply FILE" does it.
# A section that is left out stays as it is. Within a section, whatever is left out is removed.
""";

    /**
     * One entry of a section.
     *
     * @param key what tells it from the others, so that a change is not shown as a removal
     * @param value a scalar, or a map of fields
     */
    private record Item(String key, Object value) {}

    private record Section(String name, String comment, boolean isList, List<Item> items) {}

    /** The verb is add, change or remove. */
    public record Change(String verb, String section, String entry) {
        public boolean removes() {
            return verb.equals("remove");
        }

        public String text() {
            return verb + " " + section + ": " + entry;
        }
    }

    private final Yaml yaml;

    private SiteFileText() {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.FLOW);
        options.setSplitLines(false);
        options.setMaxSimpleKeyLength(1024);
        yaml = new Yaml(options);
    }

    public static String of(SiteFile site) {
        SiteFileText writer = new SiteFileText();
        StringBuilder text = new StringBuilder(HEAD);
        for (Section section : sections(site)) {
            text.append('\n')
                    .append(section.comment.replaceAll("(?m)^", "# "))
                    .append('\n')
                    .append(section.name)
                    .append(':');
            text.append(!section.items.isEmpty() ? "\n" : section.isList ? " []\n" : " {}\n");
            section.items.forEach(item -> text.append(section.isList ? "  - " : "  ")
                    .append(writer.line(section, item))
                    .append('\n'));
        }
        return text.toString();
    }

    /** Removals first. */
    public static List<Change> changes(SiteFile before, SiteFile after) {
        SiteFileText writer = new SiteFileText();
        List<Change> changes = new ArrayList<>();
        List<Section> old = sections(before);
        List<Section> wanted = sections(after);
        for (int at = 0; at < old.size(); at++) {
            changes.addAll(writer.changes(old.get(at), wanted.get(at)));
        }
        changes.sort(Comparator.comparing(change -> !change.removes()));
        return changes;
    }

    private List<Change> changes(Section before, Section after) {
        List<Change> changes = new ArrayList<>();
        Map<String, Deque<Item>> unmatched = before.items.stream()
                .collect(Collectors.groupingBy(
                        item -> Spelling.key(item.key), LinkedHashMap::new, Collectors.toCollection(ArrayDeque::new)));
        for (Item item : after.items) {
            Item was = unmatched
                    .getOrDefault(Spelling.key(item.key), new ArrayDeque<>())
                    .poll();
            if (was == null) {
                changes.add(new Change("add", after.name, line(after, item)));
            } else if (!was.equals(item)) {
                changes.add(new Change("change", after.name, line(after, item) + ", which was " + line(before, was)));
            }
        }
        unmatched.values().stream()
                .flatMap(Deque::stream)
                .forEach(item -> changes.add(new Change("remove", before.name, line(before, item))));
        return changes.isEmpty() && !before.equals(after)
                ? List.of(new Change("change", after.name, "their order"))
                : changes;
    }

    private String line(Section section, Item item) {
        String flow = yaml.dump(section.isList ? item.value : Map.of(item.key, item.value))
                .strip();
        return section.isList ? flow : flow.substring(1, flow.length() - 1);
    }

    private static List<Section> sections(SiteFile site) {
        return List.of(
                new Section(
                        "queues",
                        "NAME: {priority, policy, placement, max_walltime, enabled, users, groups}\nWith users or Unix groups, it is only for them.",
                        false,
                        site.queues().stream().map(SiteFileText::queue).toList()),
                named(
                        "projects",
                        "NAME: {users, groups}. With none listed, any name will do for a project.",
                        site.projects(),
                        members -> fields("users", members.users(), "groups", members.groups())),
                named(
                        "default_projects",
                        "USER: PROJECT, for those who are in several.",
                        site.defaultProjects(),
                        project -> project),
                new Section(
                        "quotas",
                        "What may run at once: {each, user, group, project, queue, gpu_model, jobs, cores, gpus, gpu_hours}",
                        true,
                        site.quotas().stream().map(SiteFileText::quota).toList()),
                new Section(
                        "budgets",
                        "What may be used in a period: {each, user, group, project, gpu_hours, per, from, until, over}",
                        true,
                        site.budgets().stream().map(SiteFileText::budget).toList()),
                named(
                        "gpu_weights",
                        "MODEL: what an hour of one such GPU costs a budget, if not 1.",
                        site.gpuWeights(),
                        SiteFileText::number),
                new Section(
                        "shares",
                        "Weights in fair share: {user or project, weight, until}",
                        true,
                        site.shares().stream()
                                .map(share -> new Item(
                                        share.kind() + " " + share.name() + " " + (share.lastDay() == null),
                                        fields(
                                                share.kind(),
                                                share.name(),
                                                "weight",
                                                share.weight(),
                                                "until",
                                                share.lastDay())))
                                .toList()),
                new Section(
                        "rules",
                        "Admission rules, the highest priority first: {if, then, message, priority, enabled}",
                        true,
                        site.rules().stream().map(SiteFileText::rule).toList()),
                named("properties", "NAME: text or number", site.properties(), type -> Spelling.key(type.name())),
                named(
                        "aliases",
                        "NAME: the property or the condition that it stands for",
                        site.aliases(),
                        meaning -> meaning),
                named("tokens", "NAME: how many licence tokens there are", site.tokens(), count -> count),
                named(
                        "nodes",
                        "HOSTS: {PROPERTY: VALUE}. The property owned_by gives a node to a project.",
                        site.nodes(),
                        TreeMap::new));
    }

    private static <V> Section named(String name, String comment, List<Named<V>> entries, Function<V, Object> value) {
        return new Section(
                name,
                comment,
                false,
                entries.stream()
                        .map(entry -> new Item(entry.name(), value.apply(entry.value())))
                        .toList());
    }

    private static Item queue(SiteFile.QueueEntry queue) {
        return new Item(
                queue.name(),
                fields(
                        "priority",
                        queue.priority(),
                        "policy",
                        queue.policy(),
                        "placement",
                        queue.placement(),
                        "max_walltime",
                        queue.maxWalltime() == null ? null : Walltime.text(queue.maxWalltime()),
                        "enabled",
                        queue.enabled() ? null : false,
                        "users",
                        queue.members().users(),
                        "groups",
                        queue.members().groups()));
    }

    private static Item quota(Quota quota) {
        Map<String, Object> fields = scope(quota.scope());
        fields.putAll(fields("gpu_model", quota.gpuModel()));
        String key = fields.toString();
        Stream.of(Quota.Measure.values())
                .filter(measure -> quota.limit(measure) != Quota.NONE)
                .forEach(measure -> fields.put(Spelling.key(measure.name()), quota.limit(measure)));
        return new Item(key, fields);
    }

    private static Item budget(Budget budget) {
        Map<String, Object> fields = scope(budget.scope());
        String key = fields + " " + budget.per() + budget.firstDay();
        fields.putAll(fields(
                "gpu_hours",
                number(budget.gpuHours()),
                "per",
                budget.per() == null ? null : Spelling.key(budget.per().name()),
                "from",
                budget.firstDay(),
                "until",
                budget.lastDay(),
                "over",
                budget.demotes() ? "besteffort" : "wait"));
        return new Item(key, fields);
    }

    private static Item rule(SiteFile.RuleEntry rule) {
        return new Item(
                rule.condition() + " " + rule.action(),
                fields(
                        "if",
                        rule.condition(),
                        "then",
                        rule.action(),
                        "message",
                        rule.message(),
                        "priority",
                        rule.priority() == 0 ? null : rule.priority(),
                        "enabled",
                        rule.enabled() ? null : false));
    }

    private static Map<String, Object> scope(Scope scope) {
        List<String> each = Stream.of(
                        scope.isForEachUser() ? "user" : "",
                        scope.project().equals(Scope.EACH) ? "project" : "",
                        scope.queue().equals(Scope.EACH) ? "queue" : "")
                .filter(kind -> !kind.isEmpty())
                .toList();
        return fields(
                "each",
                each.size() == 1 ? each.get(0) : each,
                "user",
                scope.namedUser().orElse(null),
                "group",
                scope.group().orElse(null),
                "project",
                Scope.nameIn(scope.project()).orElse(null),
                "queue",
                Scope.nameIn(scope.queue()).orElse(null));
    }

    /** A double would be written with an exponent. */
    private static Object number(double value) {
        return value == Math.rint(value)
                ? (Object) (long) value
                : new BigDecimal(BigDecimal.valueOf(value).stripTrailingZeros().toPlainString());
    }

    /** Keys and values in turn. Nulls and empty lists are left out. */
    private static Map<String, Object> fields(@Nullable Object... keysAndValues) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int at = 0; at < keysAndValues.length; at += 2) {
            Object value = keysAndValues[at + 1];
            if (value != null && !value.equals(List.of())) {
                fields.put(String.valueOf(keysAndValues[at]), value);
            }
        }
        return fields;
    }
}
