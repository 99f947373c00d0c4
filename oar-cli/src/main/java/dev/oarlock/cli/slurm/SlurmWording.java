package dev.oarlock.cli.slurm;

import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rewrites the service's messages, which name OAR's commands and options, for someone who has typed one of Slurm's. */
public final class SlurmWording {
    private static final Pattern REQUEST = Pattern.compile("-l \"([^\"\\n]*)\"");
    private static final Pattern OF_EACH_ALTERNATIVE = Pattern.compile("(?s)^-l [^\\n]*?walltime=[\\d:]+: ([^\\n]*).*");

    /** Not within a longer word, the name of a file, or a quotation of what the user typed. */
    private static final String WHOLE = "(?<![\\w./'-])(?:%s)(?![\\w/']|\\.\\w)";

    private static final Pattern WALLTIME = Pattern.compile("(?<=walltime of |cut to )\\d{1,7}:\\d\\d?:\\d\\d?");

    /** In the order in which they are applied. */
    private static final List<Map.Entry<Pattern, String>> PHRASES = Stream.of(
                    "oarsub --retry|oar requeue -> scontrol requeue",
                    "oarstat -fj -> scontrol show job",
                    "oarstat( -u)? -> squeue",
                    "oaralter|oarwalltime -> scontrol update",
                    "oarresume -> scontrol release",
                    "oardel -> scancel",
                    "oarnodes -> sinfo -R",
                    "oar queues -> sinfo",
                    ", but an administrator can suspend this one with \"oarhold[^\"]*\" -> ",
                    "walltime= in -l -> --time",
                    "-t postpone=DATE|postpone date -> --begin",
                    "deadline= date|deadline date -> --deadline",
                    "--notify mail:name@example.org -> --mail-user=name@example.org",
                    "is (Waiting|Hold) -> is pending",
                    "is (Terminated|Error) -> has ended",
                    "Change that condition -> Change --constraint, --nodelist, --exclude or the type of GPU",
                    "no longer has -> does not have",
                    "--notify -> --mail-user",
                    "--array-cap -> the number after %",
                    "walltime -> time limit",
                    "(?<=the |another |no )queue(?! already|\\.) -> partition",
                    "queues -> partitions")
            .map(rule -> rule.split(" -> ", -1))
            .map(sides -> Map.entry(
                    Pattern.compile(sides[0].startsWith(",") ? sides[0] : WHOLE.formatted(sides[0])), sides[1]))
            .toList();

    private SlurmWording() {}

    public static String of(String message) {
        String text = OF_EACH_ALTERNATIVE.matcher(message).replaceFirst("$1");
        text = REQUEST.matcher(text).replaceAll(found -> Matcher.quoteReplacement(options(found)));
        text = WALLTIME.matcher(text).replaceAll(found -> SlurmTimes.clock(Walltime.parseLength(found.group())));
        for (Map.Entry<Pattern, String> phrase : PHRASES) {
            text = phrase.getKey().matcher(text).replaceAll(phrase.getValue());
        }
        return text;
    }

    private static String options(MatchResult found) {
        try {
            return options(Request.stored(found.group(1)));
        } catch (Refusal usersOwnText) {
            return found.group();
        }
    }

    /** The sizes of its first group, as for one task on each node, and its walltime. */
    public static String options(Request request) {
        StringJoiner words = new StringJoiner(" ");
        request.groups().stream().findFirst().ifPresent(group -> {
            boolean byHost = group.level(Level.HOST).isPresent();
            for (Level level : group.levels()) {
                String count = level.count().text();
                switch (level.property()) {
                    case Level.HOST ->
                        words.add("--nodes=" + count + (group.levels().size() == 1 ? " --exclusive" : ""));
                    case Level.GPU -> words.add((byHost ? "--gpus-per-node=" : "--gpus=") + count);
                    case Level.CORE -> words.add((byHost ? "--cpus-per-task=" : "--ntasks=") + count);
                    default -> words.add(level.text());
                }
            }
            if (group.coresPerHost() > 0) {
                words.add("--cpus-per-task=" + group.coresPerHost());
            }
            if (group.memoryMbPerHost() > 0) {
                words.add("--mem=" + Memory.text(group.memoryMbPerHost()));
            }
        });
        if (request.hasWalltime()) {
            words.add("--time=" + SlurmTimes.clock(request.walltime()));
        }
        return words.toString();
    }
}
