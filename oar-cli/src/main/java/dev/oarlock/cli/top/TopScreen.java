package dev.oarlock.cli.top;

import static org.jline.utils.AttributedStyle.DEFAULT;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.server.view.Overview;
import dev.oarlock.wire.relay.Printable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;
import org.jspecify.annotations.Nullable;

/** Lays out the lines of {@code oar top} at one moment. No fact is shown by colour alone. */
final class TopScreen {
    private static final AttributedStyle BUSY = DEFAULT.foreground(AttributedStyle.GREEN);
    private static final AttributedStyle HELD = DEFAULT.foreground(AttributedStyle.CYAN);
    private static final AttributedStyle IDLE = DEFAULT.foreground(AttributedStyle.YELLOW);
    private static final AttributedStyle DOWN = DEFAULT.foreground(AttributedStyle.RED);
    private static final AttributedStyle QUIET = DEFAULT.faint();
    private static final String HELP = "q quit  Tab view  arrows scroll  u mine    # busy  = allocated  0-9 GPU load";

    /** The totals, a blank line and the help. */
    private static final int FIXED_ROWS = 5;

    enum Pane {
        BOTH,
        NODES,
        JOBS;

        Pane next() {
            return this == BOTH ? NODES : this == NODES ? JOBS : BOTH;
        }
    }

    private final Overview cluster;
    private final List<JobView> jobs;
    private final ZoneId zone;
    private final int nameWidth;

    TopScreen(SchedulerService service, Predicate<JobView> wanted, ZoneId zone) {
        this.cluster = service.overview();
        this.jobs = service.jobs().inTurn(wanted);
        this.zone = zone;
        this.nameWidth = cluster.nodes().stream()
                .mapToInt(node -> Math.min(24, node.name().length()))
                .reduce(6, Math::max);
    }

    Stream<AttributedString> whole() {
        return Stream.concat(
                Stream.concat(totals(), nodes(0, Integer.MAX_VALUE)),
                Stream.concat(Stream.of(AttributedString.EMPTY), jobs(0, Integer.MAX_VALUE)));
    }

    /** Exactly so many lines. With both panes in view it is the jobs that scroll. */
    List<AttributedString> fitted(Pane pane, int scrolled, int rows) {
        int nodeRows = nodeRows(pane, rows);
        Stream<AttributedString> body = switch (pane) {
            case NODES -> nodes(scrolled, rows - FIXED_ROWS);
            case JOBS -> jobs(scrolled, rows - FIXED_ROWS);
            case BOTH ->
                Stream.of(
                                nodes(0, nodeRows - 1),
                                Stream.of(AttributedString.EMPTY),
                                jobs(scrolled, rows - FIXED_ROWS - nodeRows))
                        .flatMap(lines -> lines);
        };
        List<AttributedString> lines =
                new ArrayList<>(Stream.concat(totals(), body).limit(rows - 1).toList());
        lines.addAll(Collections.nCopies(rows - 1 - lines.size(), AttributedString.EMPTY));
        lines.add(new AttributedString(HELP, QUIET));
        return lines;
    }

    int mostScrolled(Pane pane, int rows) {
        return (pane == Pane.NODES ? cluster.nodes().size() : jobs.size())
                - (rows - FIXED_ROWS - nodeRows(pane, rows) - 1);
    }

    private int nodeRows(Pane pane, int rows) {
        int room = rows - FIXED_ROWS;
        return pane == Pane.BOTH ? Math.min(cluster.nodes().size() + 2, Math.max(room / 2, room - jobs.size() - 1)) : 0;
    }

    private Stream<AttributedString> totals() {
        Overview.Totals all = cluster.totals();
        return Stream.of(
                new AttributedString(
                        "Oarlock  " + Dates.text(cluster.now(), zone) + "  " + all.running() + " running, "
                                + all.waiting() + " waiting, " + all.nodesUp() + " of " + all.nodes() + " nodes up",
                        DEFAULT.bold()),
                total("GPUs  ", all.gpus(), all.allocatedGpus(), all.busyGpus()),
                total("Cores ", all.cores(), (double) all.allocatedCores(), all.busyCores()),
                AttributedString.EMPTY);
    }

    private static AttributedString total(String name, long all, double held, @Nullable Double busy) {
        AttributedStringBuilder line = new AttributedStringBuilder().append(name);
        bar(line, 30, all, held, busy);
        return line.append(number(held) + " of " + all + " allocated"
                        + (busy == null ? "" : ", " + number(busy) + " busy"))
                .toAttributedString();
    }

    private static void bar(AttributedStringBuilder line, int width, long all, double held, @Nullable Double busy) {
        int working = all == 0 || busy == null ? 0 : (int) Math.min(width, Math.round(width * busy / all));
        int taken = all == 0 ? 0 : (int) Math.max(working, Math.min(width, Math.ceil(width * held / all)));
        line.append("[")
                .append("#".repeat(working), BUSY)
                .append("=".repeat(taken - working), HELD)
                .append(" ".repeat(width - taken) + "] ");
    }

    private Stream<AttributedString> nodes(int first, int rows) {
        String header = cell("NODE", nameWidth) + cell("STATE", 9) + cell("CORES", 20) + cell("MEMORY", 11) + "GPUS";
        return pane(header, cluster.nodes(), first, rows, this::node);
    }

    private Stream<AttributedString> jobs(int first, int rows) {
        String header = cell("JOB", 8) + cell("USER", 9) + "S " + cell("NAME", 13) + cell("SIZE", 9) + cell("TIME", 11)
                + "HOSTS OR REASON";
        return pane(header, jobs, first, rows, this::job);
    }

    private static <T> Stream<AttributedString> pane(
            String header, List<T> things, int first, int rows, Function<T, AttributedString> line) {
        int shown = Math.max(0, Math.min(things.size() - first, rows - 1));
        String part = shown < things.size() ? "  (" + shown + " of " + things.size() + ")" : "";
        return Stream.concat(
                Stream.of(new AttributedString(header + part, DEFAULT.bold().underline())),
                things.stream().skip(first).limit(shown).map(line));
    }

    private AttributedString node(NodeView node) {
        AttributedStringBuilder line = new AttributedStringBuilder()
                .append(cell(node.name(), nameWidth))
                .append(cell(node.state(), 9), node.reason().isEmpty() ? DEFAULT : DOWN);
        bar(line, 10, node.cores(), (double) node.held(Pool.Kind.CORES), node.busyCores());
        line.append(cell(node.held(Pool.Kind.CORES) + "/" + node.cores(), 7))
                .append(cell(
                        Math.round(node.held(Pool.Kind.MEMORY) / 1024.0) + "/"
                                + Math.round(node.hardware().memoryMb() / 1024.0) + "G",
                        11));
        node.gpus().forEach(gpu -> line.append(gpu(gpu)).append(" "));
        return line.append(Printable.line(node.reason()), DOWN).toAttributedString();
    }

    private static AttributedString gpu(NodeView.GpuView gpu) {
        Double busy = gpu.busy();
        if (gpu.allocated() == 0) {
            return gpu.drained().isEmpty() ? new AttributedString(".", QUIET) : new AttributedString("x", DOWN);
        }
        if (busy == null) {
            return new AttributedString("=", HELD);
        }
        int tenths = (int) Math.min(9, Math.round(busy * 10));
        return new AttributedString(Integer.toString(tenths), tenths == 0 ? IDLE : BUSY);
    }

    private AttributedString job(JobView job) {
        boolean started = job.hasStarted();
        Long expected = job.scheduledStart();
        Amounts amounts = job.amounts();
        String time = started
                ? brief(job.duration(cluster.now())) + "/" + brief(job.walltime())
                : expected == null ? "" : "in " + brief(Math.max(0, expected - cluster.now()));
        String size = amounts.gpuThousandths() > 0
                ? GpuCounts.of(amounts.gpuThousandths()) + " gpu"
                : amounts.cores() > 0 ? amounts.cores() + " core" : "";
        return new AttributedStringBuilder()
                .append(cell(Long.toString(job.id()), 8) + cell(job.user(), 9))
                .append(job.state().letter() + " ", started ? BUSY : QUIET)
                .append(cell(Objects.requireNonNullElse(job.name(), job.program()), 13)
                        + cell(size, 9)
                        + cell(time, 11))
                .append(started ? String.join(",", job.hostNames()) + " " : "")
                .append(Printable.line(Objects.requireNonNullElse(job.reason(), "")), started ? IDLE : DEFAULT)
                .toAttributedString();
    }

    /** Cut or filled to a width in columns, which for some letters is two each, and a blank. */
    private static String cell(String text, int width) {
        AttributedString cut = new AttributedString(
                        Printable.line(text.substring(0, Math.min(text.length(), 4 * width))))
                .columnSubSequence(0, width);
        return cut + " ".repeat(width - cut.columnLength() + 1);
    }

    private static String brief(long seconds) {
        if (seconds < 100) {
            return seconds + "s";
        }
        return seconds < 6000
                ? seconds / 60 + "m"
                : seconds < 48 * 3600 ? number(seconds / 3600.0) + "h" : number(seconds / 86_400.0) + "d";
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, "%.1f", value).replace(".0", "");
    }
}
