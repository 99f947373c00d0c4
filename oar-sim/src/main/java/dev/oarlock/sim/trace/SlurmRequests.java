package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Table;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns what a Slurm job was given into a request. Slurm records totals, which are spread evenly over the job's nodes. */
final class SlurmRequests {
    static final String PARTITION = "partition";

    private static final Pattern GPU = Pattern.compile("(?:gres/)?gpu(?::([^=:]+))?");
    private static final Pattern COUNT = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)([km])?");
    private static final Pattern OLD_GRES = Pattern.compile("(gpu(?::[^:,]+)?):(\\d+)");

    private final Intake intake;
    private final Set<String> models = new TreeSet<>();
    private final Set<String> partitionLists = new TreeSet<>();
    private final Map<Group, Group> known = new HashMap<>();

    SlurmRequests(List<Hardware> nodes, Intake intake) {
        this.intake = intake;
        for (Hardware node : nodes) {
            node.gpus().forEach(gpu -> models.add(gpu.model()));
            Optional.ofNullable(node.properties().get(PARTITION)).ifPresent(partitionLists::add);
        }
    }

    /** Empty if the row shows no processors. */
    Optional<Group> of(Table.Row row) {
        Map<String, String> asked = resources(row.text("reqtres"));
        Map<String, String> given = resources(row.text("alloctres"));
        String column = given.isEmpty() ? "ReqTRES" : "AllocTRES";
        Map<String, String> had = new LinkedHashMap<>(given.isEmpty() ? asked : given);
        resources(OLD_GRES.matcher(row.text("allocgres")).replaceAll("$1=$2")).forEach(had::putIfAbsent);
        long cores = total(row, column, had.get("cpu"), "AllocCPUS", "NCPUS", "ReqCPUS");
        long nodes = Math.max(1, total(row, column, had.get("node"), "AllocNodes", "NNodes", "ReqNodes"));
        if (cores == 0) {
            return Optional.empty();
        }
        long gpus = gpus(row, column, had);
        if (cores % nodes != 0 || gpus % nodes != 0) {
            intake.adjust("uneven over its nodes, and rounded up to the same on each");
        }
        Group group = Groups.onHosts(
                        (int) nodes,
                        (int) each(cores, nodes),
                        Math.min(Integer.MAX_VALUE, each(memory(row, column, had.get("mem"), cores, nodes), nodes)),
                        gpus == 0 ? null : Count.of((int) each(gpus, nodes)))
                .where(gpus == 0 ? Filter.ALWAYS : model(asked))
                .where(partition(row.text(PARTITION)));
        return Optional.of(known.computeIfAbsent(group, same -> same));
    }

    private static long each(long total, long nodes) {
        return (total + nodes - 1) / nodes;
    }

    /** Reads {@code cpu=8,mem=32G,node=1,gres/gpu=2,gres/gpu:a100=2}. */
    private static Map<String, String> resources(String text) {
        Map<String, String> resources = new LinkedHashMap<>();
        for (String part : text.toLowerCase(Locale.ROOT).split(",", -1)) {
            int equals = part.indexOf('=');
            if (equals > 0) {
                resources.put(
                        part.substring(0, equals).strip(),
                        part.substring(equals + 1).strip());
            }
        }
        return resources;
    }

    private static long total(Table.Row row, String column, @Nullable String listed, String... otherColumns) {
        if (listed != null) {
            return count(row, column, listed);
        }
        for (String other : otherColumns) {
            String text = row.text(other.toLowerCase(Locale.ROOT));
            if (!text.isEmpty()) {
                return count(row, other, text);
            }
        }
        return 0;
    }

    /** Slurm shortens 2048 to 2K. */
    private static long count(Table.Row row, String column, String text) {
        Matcher count = COUNT.matcher(text.toLowerCase(Locale.ROOT));
        if (!count.matches() || (count.group(2) == null && !count.group(1).matches("\\d+(\\.00?)?"))) {
            throw row.refusal(column + " has " + Excerpt.of(text) + " for a count; give a whole number");
        }
        int unit = count.group(2) == null ? 1 : count.group(2).equals("k") ? 1 << 10 : 1 << 20;
        return Math.min(Integer.MAX_VALUE, Math.round(Double.parseDouble(count.group(1)) * unit));
    }

    /** Typed GPUs are also in the plain count, where the site records both. */
    private static long gpus(Table.Row row, String column, Map<String, String> had) {
        long plain = 0;
        long typed = 0;
        for (Map.Entry<String, String> resource : had.entrySet()) {
            Matcher gpu = GPU.matcher(resource.getKey());
            if (gpu.matches() && gpu.group(1) == null) {
                plain = count(row, column, resource.getValue());
            } else if (gpu.matches()) {
                typed += count(row, column, resource.getValue());
            }
        }
        return Math.min(Integer.MAX_VALUE, Math.max(plain, typed));
    }

    /** The total in MB, or 0 if it is not known. Old versions end ReqMem in n for each node, or c for each core. */
    private static long memory(Table.Row row, String column, @Nullable String listed, long cores, long nodes) {
        String text = listed != null ? listed : row.text("reqmem").toLowerCase(Locale.ROOT);
        long times = text.endsWith("c") ? cores : text.endsWith("n") ? nodes : 1;
        String amount = text.replaceFirst("[cn?]$", "");
        try {
            return amount.matches("[0.]*[kmgt]?") ? 0 : Memory.parseMb(amount) * times;
        } catch (Refusal refusal) {
            throw row.refusal((listed != null ? column : "ReqMem") + ": " + refusal.getMessage());
        }
    }

    /** Only a type that was asked for binds the job. The type that it happened to get does not. */
    private Filter model(Map<String, String> asked) {
        for (String name : asked.keySet()) {
            Matcher gpu = GPU.matcher(name);
            if (gpu.matches() && gpu.group(1) != null) {
                Pattern word = Pattern.compile("(?i)(?<![a-z0-9])" + Pattern.quote(gpu.group(1)) + "(?![a-z0-9])");
                List<String> same =
                        models.stream().filter(gpu.group(1)::equalsIgnoreCase).toList();
                List<String> suitable = same.isEmpty()
                        ? models.stream().filter(word.asPredicate()).toList()
                        : same;
                if (!suitable.isEmpty()) {
                    return Groups.oneOf("gpu_model", suitable);
                }
                intake.adjust("asked for a type of GPU that no node has, and may use any");
            }
        }
        return Filter.ALWAYS;
    }

    private Filter partition(String name) {
        if (partitionLists.isEmpty() || name.isEmpty()) {
            return Filter.ALWAYS;
        }
        List<String> suitable = partitionLists.stream()
                .filter(list -> Arrays.stream(list.split("[,\\s]+")).anyMatch(name::equalsIgnoreCase))
                .toList();
        if (suitable.isEmpty()) {
            intake.adjust("in a partition that no node is in, and may use any node");
        }
        return suitable.isEmpty() || suitable.size() == partitionLists.size()
                ? Filter.ALWAYS
                : Groups.oneOf(PARTITION, suitable);
    }
}
