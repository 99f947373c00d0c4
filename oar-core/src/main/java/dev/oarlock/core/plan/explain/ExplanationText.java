package dev.oarlock.core.plan.explain;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.text.Dates;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Puts an {@link Explanation} into plain sentences. */
final class ExplanationText {
    private static final int MOST_NAMED = 5;

    private final ZoneId zone;
    private final long now;
    private final List<String> lines = new ArrayList<>();

    private ExplanationText(ZoneId zone, long now) {
        this.zone = zone;
        this.now = now;
    }

    static String of(Explanation explanation, ZoneId zone, long now) {
        ExplanationText wording = new ExplanationText(zone, now);
        wording.write(explanation);
        return String.join("\n", wording.lines);
    }

    private void write(Explanation explanation) {
        Prediction prediction = explanation.prediction();
        Reason reason = prediction.reason();
        String where = " on " + some(explanation.hosts());
        if (reason.kind() == Reason.Kind.STARTING) {
            lines.add("It can start now," + where + ".");
            return;
        }
        lines.add(Character.toUpperCase(reason.text().charAt(0)) + reason.text().substring(1) + "."
                + remedy(reason.kind()));
        explanation.shortages().forEach(this::write);
        if (!explanation.inTheWay().isEmpty()) {
            lines.add("Resources that suit it are set aside for " + jobs(explanation.inTheWay()) + ".");
        }
        explanation.shareDelay().ifPresent(this::write);
        if (prediction.start().isEmpty()) {
            lines.add("No start can be predicted.");
        } else if (reason.kind() == Reason.Kind.RESERVED) {
            lines.add("It will start " + when(prediction.start().getAsLong()) + where + ".");
        } else if (prediction.start().getAsLong() <= now + 1) {
            lines.add("It is expected to start shortly," + where + ".");
        } else {
            lines.add("It is expected to start " + when(prediction.start().getAsLong()) + where
                    + ", if every job uses its whole walltime.");
        }
        for (Explanation.Suggestion suggestion : explanation.suggestions()) {
            lines.add("With " + suggestion.change() + " it would start " + when(suggestion.start()) + ": -l \""
                    + suggestion.request().text() + "\"");
        }
        // It comes last, so that the suggestions stand beside the start that they are to be compared with.
        explanation.likelyStart().filter(likely -> likely.latest() > now + 1).ifPresent(this::write);
    }

    private void write(ShareDelay delay) {
        String user = delay.owner().user();
        String project = delay.owner().project();
        String use =
                use(user, delay.recentUse().users(), delay.settings().weights().ofUser(user));
        if (!project.equals(Access.NO_PROJECT)) {
            use += ", and project "
                    + use(
                            project,
                            delay.recentUse().projects(),
                            delay.settings().weights().ofProject(project));
        }
        lines.add("Fair share puts " + jobs(delay.overtakers()) + " before it. Of the cluster's recent use, " + use
                + ".");
        lines.add("  That falls as others run, and use counts for half after "
                + span(delay.settings().halfLife()) + ". \"oar shares\" shows everyone's.");
        delay.overdueAt().ifPresent(time -> lines.add("  Its wait alone puts it first from " + date(time) + "."));
    }

    private static String use(String name, Map<String, Double> parts, int weight) {
        return name + " had " + Math.round(100 * parts.getOrDefault(name, 0.0)) + "%"
                + (weight == 1 ? "" : " with a weight of " + weight);
    }

    private static String jobs(List<Long> ids) {
        return (ids.size() == 1 ? "job " : "jobs ")
                + some(ids.stream().map(String::valueOf).toList());
    }

    private void write(LikelyStart likely) {
        lines.add("Going by how long jobs really run, it is likely to start " + when(likely.at()) + ".");
        if (likely.earliest() < likely.latest()) {
            lines.add("  Likely range: " + (likely.earliest() <= now ? "now" : date(likely.earliest())) + " to "
                    + date(likely.latest()) + ".");
        }
    }

    private static String remedy(Reason.Kind kind) {
        return switch (kind) {
            case HELD -> " Release it with oarresume.";
            case QUEUE_DISABLED -> " An administrator can enable the queue, or the job can be moved to another.";
            case BUDGET ->
                " Running jobs count with their whole walltime, until they end. \"oar budget\" shows the balance.";
            case NODES_DOWN -> " oarnodes shows which, and why.";
            case IMPOSSIBLE -> " Change its request, or delete it with oardel.";
            case STARTING,
                    DEPENDENCY,
                    POSTPONED,
                    DEADLINE,
                    ARRAY_CAP,
                    QUOTA,
                    CONTAINER,
                    RESERVED,
                    RESOURCES,
                    PRIORITY,
                    DATA,
                    RESERVATION,
                    MAINTENANCE,
                    PREEMPTING,
                    REFUSED,
                    WAKING -> "";
        };
    }

    private void write(Explanation.Shortage shortage) {
        String free = shortage.free() == 0
                ? "none is free"
                : amount(shortage.kind(), shortage.free()) + " can be had"
                        + (shortage.free() >= shortage.needed() ? ", but not in the shape asked for" : "");
        lines.add("It needs " + amount(shortage.kind(), shortage.needed()) + ". On the hosts that suit it, " + free
                + ".");
        List<Explanation.Holder> holders = shortage.holders();
        for (Explanation.Holder holder : holders.subList(0, Math.min(MOST_NAMED, holders.size()))) {
            lines.add("  Job " + holder.job() + " (" + holder.user() + ") holds "
                    + amount(shortage.kind(), holder.amount())
                    + (holder.end() <= now + 1 ? ", and is ending." : " until " + date(holder.end()) + "."));
        }
        if (holders.size() > MOST_NAMED) {
            int more = holders.size() - MOST_NAMED;
            lines.add("  " + more + (more == 1 ? " more job holds" : " more jobs hold") + " the rest.");
        }
    }

    private static String amount(Pool.Kind kind, long amount) {
        return switch (kind) {
            case CORES -> amount + (amount == 1 ? " core" : " cores");
            case MEMORY -> Memory.text(amount) + " of memory";
            case TOKENS -> amount + (amount == 1 ? " token" : " tokens");
            case GPU ->
                BigDecimal.valueOf(amount, 3).stripTrailingZeros().toPlainString()
                        + (amount < Pool.WHOLE_GPU ? " of a GPU" : amount == Pool.WHOLE_GPU ? " GPU" : " GPUs");
        };
    }

    private String when(long time) {
        return time <= now ? "now" : "at " + date(time);
    }

    private String date(long time) {
        return Dates.text(time, zone) + " (in " + span(time - now) + ")";
    }

    private static String span(long seconds) {
        long minutes = (seconds + 30) / 60;
        if (seconds < 60) {
            return seconds + " s";
        }
        if (minutes < 60) {
            return minutes + " min";
        }
        return minutes < 48 * 60
                ? minutes / 60 + " h" + (minutes % 60 == 0 ? "" : " " + minutes % 60 + " min")
                : minutes / (24 * 60) + " days";
    }

    private static String some(List<String> names) {
        return names.size() <= MOST_NAMED
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, MOST_NAMED)) + " and " + (names.size() - MOST_NAMED) + " more";
    }
}
