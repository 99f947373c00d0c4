package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.text.Refusal;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * The jobs of a log that can be replayed, in order of submission, and counts of the records that were dropped or
 * changed.
 *
 * @param dropped how many records were left out, by cause
 * @param adjusted how many jobs differ from their records, by cause
 */
public record Trace(Origin origin, List<TraceJob> jobs, Map<String, Long> dropped, Map<String, Long> adjusted) {
    /**
     * What a file says of itself.
     *
     * @param setup the cluster that it describes, if it does
     * @param coresPerNode present if that cluster is one pool of processors, which stands for nodes of this size
     * @param epoch the date of its second 0, if its times are tied to dates
     * @param credits the lines of its header that say whose data it is
     */
    public record Origin(
            String name,
            String sha256,
            long records,
            Optional<Setup> setup,
            OptionalInt coresPerNode,
            OptionalLong epoch,
            List<String> credits,
            Omissions omissions) {}

    /** Tells the format by the content: SWF, Alibaba's pods, Slurm's sacct or Oarlock's own history. */
    public static Trace read(InputLines lines, List<Hardware> nodes, ZoneId zone) {
        String beginning = lines.beginning();
        if (beginning.isBlank()) {
            throw Refusal.malformed(lines.name() + " is empty");
        }
        if (HistoryFile.recognises(beginning)) {
            return HistoryFile.read(lines);
        }
        if (SwfLog.recognises(beginning)) {
            return SwfLog.read(lines);
        }
        TableHeader header = TableHeader.find(lines)
                .orElseThrow(
                        () -> Refusal.malformed(
                                lines.name() + " is in no format known here; give an SWF log, an Alibaba pod list, the"
                                        + " output of sacct --parsable2 with its header line, or that of oarhistory or oarsim generate"));
        if (!header.kind().listsJobs()) {
            throw Refusal.malformed(
                    lines.name() + " looks like " + header.kind().description()
                            + ", which lists nodes; give it to --cluster, and the jobs to --trace");
        }
        header.check(lines);
        return header.kind() == TableKind.PODS
                ? PodList.trace(lines, header)
                : SacctLog.read(lines, header, nodes, zone);
    }

    /** Without the jobs that the planner would refuse on this cluster even if it were empty. */
    public Trace fitting(Setup setup, Policies policies, String cluster) {
        return keeping("too large or unsuitable for " + cluster, setup.fits(policies));
    }

    /** The jobs submitted in {@code [since, until)}, in seconds since 1970. */
    public Trace between(long since, long until) {
        long epoch = origin.epoch.orElseThrow(
                () -> Refusal.malformed(origin.name + " has no dates; choose its jobs with --skip and --limit"));
        return keeping(
                "submitted outside the chosen dates",
                job -> epoch + job.submitTime() >= since && epoch + job.submitTime() < until);
    }

    private Trace keeping(String cause, Predicate<TraceJob> wanted) {
        List<TraceJob> kept = jobs.stream().filter(wanted).toList();
        Map<String, Long> causes = new LinkedHashMap<>(dropped);
        if (kept.size() < jobs.size()) {
            causes.merge(cause, (long) jobs.size() - kept.size(), Long::sum);
        }
        return new Trace(origin, kept, causes, adjusted);
    }
}
