package dev.oarlock.server.view;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.JobRecord;
import java.util.StringJoiner;

/** OAR's summary of a job in one line. Clients split it at commas, and each part at its one equals sign. */
final class SystemMessage {
    private SystemMessage() {}

    static String of(JobRecord job, Amounts amounts) {
        StringJoiner parts = new StringJoiner(",");
        parts.add("R=" + amounts.cores()).add("W=" + Walltime.text(job.walltime()));
        parts.add("J="
                + (job.demand().isReservation() ? 'R' : job.spec().program().interactive() ? 'I' : 'B'));
        addUnless(parts, "N", Absence.orEmpty(job.spec().name()), "");
        addUnless(parts, "Q", job.demand().queue(), "default");
        addUnless(parts, "P", job.spec().project(), "default");
        addUnless(parts, "T", String.join("|", job.types().texts()), "");
        addUnless(parts, "G", GpuCounts.of(amounts.gpuThousandths()).toString(), "0");
        return parts.toString();
    }

    private static void addUnless(StringJoiner parts, String key, String value, String usual) {
        if (!value.equals(usual)) {
            parts.add(key + "=" + value.replace(',', ';').replace('=', ':'));
        }
    }
}
