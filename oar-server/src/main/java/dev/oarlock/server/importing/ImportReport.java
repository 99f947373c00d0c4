package dev.oarlock.server.importing;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** What an import carried over, and what it could not. */
public final class ImportReport {
    private static final int NAMES_SHOWN = 20;

    private final Map<String, Long> carried = new LinkedHashMap<>();
    private final Map<String, Omission> omissions = new LinkedHashMap<>();
    private final List<String> remarks = new ArrayList<>();

    private static final class Omission {
        final List<String> names = new ArrayList<>();
        long count;
    }

    ImportReport() {
        Stream.of("nodes", "resources", "properties", "token pools", "queues", "finished jobs", "waiting jobs")
                .forEach(what -> carried.put(what, 0L));
    }

    void count(String what, long more) {
        carried.merge(what, more, Long::sum);
    }

    /** Things of one kind that were left for one reason share a line. */
    void omit(String kind, Object name, String why) {
        Omission omission = omissions.computeIfAbsent(kind + "\n" + why, key -> new Omission());
        if (omission.count++ < NAMES_SHOWN) {
            omission.names.add(name.toString());
        }
    }

    void remark(String text) {
        remarks.add(text);
    }

    public List<String> lines(boolean dryRun) {
        List<String> lines =
                new ArrayList<>(List.of(dryRun ? "Would be imported (nothing has changed):" : "Imported:"));
        carried.forEach((what, count) -> lines.add(String.format(Locale.ROOT, "%9d %s", count, what)));
        if (!omissions.isEmpty()) {
            lines.add("Not carried over:");
        }
        omissions.forEach((key, omission) -> {
            String[] parts = key.split("\n", 2);
            long more = omission.count - omission.names.size();
            lines.add("  " + parts[0] + " " + String.join(", ", omission.names)
                    + (more > 0 ? " and " + more + " more" : "") + ": " + parts[1].replace('\n', ' '));
        });
        lines.addAll(remarks);
        return lines;
    }
}
