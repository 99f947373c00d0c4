package dev.oarlock.cli.status;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Printable;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * OAR's two tables. Scripts cut them at blanks, so the id starts its line, under two header lines and with no footer.
 * Lines are built by hand, since a queue can have a hundred thousand of them.
 *
 * @param arrays whether to add each job's array and index
 */
record OarstatTable(int format, boolean arrays, ZoneId zone, long now) {
    String header() {
        return format == 1
                ? "Job id     " + (arrays ? "A. id     index " : "")
                        + "Name           User           Submission Date     S Queue\n" + "---------- "
                        + (arrays ? "--------- ----- " : "")
                        + "-------------- -------------- ------------------- - ----------\n"
                : "Job id    " + (arrays ? "A. id     index " : "") + "S User     Duration   System message\n"
                        + "--------- " + (arrays ? "--------- ----- " : "") + "- -------- ---------- " + "-".repeat(48)
                        + "\n";
    }

    /** The label is the job's id, or stands for its whole array. */
    String line(String label, JobView job, @Nullable String reason) {

        StringBuilder line = new StringBuilder(128);
        cell(line, label, format == 1 ? 10 : 9);
        if (arrays) {
            cell(line, Long.toString(job.arrayId()), 9);
            cell(line, Integer.toString(job.arrayIndex()), 5);
        }
        if (format == 1) {
            String name = Absence.orEmpty(job.name());
            cell(
                    line,
                    name.substring(0, name.offsetByCodePoints(0, Math.min(14, name.codePointCount(0, name.length())))),
                    14);
            cell(line, job.user(), 14);
            cell(line, Dates.text(job.submitTime(), zone), 19);
            line.append(job.state().letter()).append(' ').append(job.queue());
        } else {
            line.append(job.state().letter()).append(' ');
            cell(line, job.user(), 8);
            String duration = Walltime.clock(job.duration(now));
            line.append(" ".repeat(Math.max(0, 10 - duration.length())))
                    .append(duration)
                    .append(' ')
                    .append(job.message());
            if (reason != null) {
                line.append(" (").append(reason).append(')');
            }
        }
        return Printable.line(line.toString()) + "\n";
    }

    private static void cell(StringBuilder line, String text, int width) {
        line.append(text).append(" ".repeat(Math.max(0, width - text.length()) + 1));
    }

    boolean showsReasons() {
        return format != 1;
    }
}
