package dev.oarlock.cli.top;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.SearchTerms;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Session;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.utils.AttributedString;

/** An interactive {@code oar top} on one terminal. It redraws at each key and on a timer, and holds no thread in between. */
final class TopSession {
    private static final String CLEAR = "\u001b[H\u001b[2J";
    private static final Pattern KEY = Pattern.compile("\u001b(?:\\[[0-9;]*|O).|.", Pattern.DOTALL);

    private final SchedulerService service;
    private final Session session;
    private final SearchTerms wanted;
    private final Duration delay;
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private Session.TerminalSize window = new Session.TerminalSize(24, 80);
    private TopScreen.Pane pane = TopScreen.Pane.BOTH;
    private int scrolled;
    private boolean mine;
    private boolean started;
    private List<String> drawn = List.of();

    TopSession(SchedulerService service, Session session, SearchTerms wanted, Duration delay) {
        this.service = service;
        this.session = session;
        this.wanted = wanted;
        this.delay = delay;
    }

    synchronized CompletableFuture<Integer> start() {
        session.remember("top");
        // After a restart, as much output as was shown before is left out.
        for (long left = session.invocation().shown(); left > 0; left -= 1 << 16) {
            session.write(new byte[(int) Math.min(left, 1 << 16)]);
        }
        session.onSignal(number -> end(128 + number));
        session.onClose(() -> status.complete(1));
        started = true;
        listen();
        Background.run(this::tick);
        return status;
    }

    synchronized void resize(Session.TerminalSize size) {
        // A terminal that does not know its size says 0.
        window = new Session.TerminalSize(
                size.rows() == 0 ? 24 : Math.min(size.rows(), 500),
                size.columns() == 0 ? 80 : Math.min(size.columns(), 1000));
        drawn = List.of();
        draw();
    }

    /** The next is asked for only when this one has been read, so a stopped terminal piles nothing up. */
    private void tick() {
        if (!status.isDone()) {
            draw();
            var unused = session.drained().thenRun(() -> {
                var unusedTimer = Background.after(delay, () -> Background.run(this::tick));
            });
        }
    }

    private void listen() {
        var unused = session.readInput().thenAccept(this::obey);
    }

    private synchronized void obey(byte[] typed) {
        for (Matcher key = KEY.matcher(typed.length == 0 ? "q" : new String(typed, UTF_8)); key.find(); ) {
            switch (key.group()) {
                case "q", "Q", "\u0003", "\u0004" -> end(0);
                case "j", "\u001b[B", "\u001bOB" -> scrolled++;
                case "k", "\u001b[A", "\u001bOA" -> scrolled--;
                case " ", "\u001b[6~" -> scrolled += window.rows() / 2;
                case "b", "\u001b[5~" -> scrolled -= window.rows() / 2;
                case "u" -> mine = !mine;
                case "\t" -> {
                    pane = pane.next();
                    scrolled = 0;
                }
                default -> drawn = List.of();
            }
        }
        draw();
        listen();
    }

    private synchronized void end(int number) {
        if (!status.isDone()) {
            send("\u001b[" + window.rows() + ";1H\u001b[K");
            status.complete(number);
        }
    }

    /** Only the lines that have changed are sent, and the cursor is left on the last. */
    private synchronized void draw() {
        if (!started || status.isDone()) {
            return;
        }
        TopScreen screen = new TopScreen(
                service,
                wanted.and(job -> !mine || job.user().equals(session.user())),
                session.invocation().zone());
        scrolled = Math.max(0, Math.min(scrolled, screen.mostScrolled(pane, window.rows())));
        boolean plain =
                !session.invocation().environment().getOrDefault("NO_COLOR", "").isEmpty();
        List<String> lines = screen.fitted(pane, scrolled, window.rows()).stream()
                .map(line -> line.columnSubSequence(0, window.columns() - 1))
                .map(plain ? AttributedString::toString : AttributedString::toAnsi)
                .toList();
        StringBuilder out = new StringBuilder(drawn.isEmpty() ? CLEAR : "");
        for (int row = 0; row < lines.size(); row++) {
            if (row >= drawn.size() || !lines.get(row).equals(drawn.get(row)) || row == lines.size() - 1) {
                out.append("\u001b[")
                        .append(row + 1)
                        .append(";1H")
                        .append(lines.get(row))
                        .append("\u001b[K");
            }
        }
        drawn = lines;
        send(out.toString());
    }

    private void send(String text) {
        session.write(text.getBytes(UTF_8));
        session.flush();
    }
}
