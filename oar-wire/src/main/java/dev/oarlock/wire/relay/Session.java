package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import java.io.ByteArrayOutputStream;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One invocation of a command, and its access to the caller's output, input, files and terminal through the relay.
 * Nothing here blocks. Futures complete on a worker thread, or never if the relay goes away. Output is held until there
 * is a chunk of it, a request, a {@link #flush} or the exit.
 */
public final class Session {
    public record TerminalSize(int rows, int columns) {}

    /** A request whose answer is on its way. The relay answers them in order. */
    private record PendingRequest(
            String what, int limit, ByteArrayOutputStream data, CompletableFuture<byte[]> answer) {}

    private static final int CHUNK = 1 << 16;
    private static final Duration HEARTBEAT = Duration.ofSeconds(3);

    private final String user;
    private final Invocation invocation;
    private final RelayService.Outlet outlet;
    private final Executor workers;
    private final ByteArrayOutputStream frames = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private final Queue<PendingRequest> pending = new ArrayDeque<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final CompletableFuture<Void> optionsReleased = new CompletableFuture<>();
    private @Nullable CompletableFuture<byte[]> input;
    private IntConsumer signalListener = number -> {};
    private Consumer<TerminalSize> windowListener = window -> {};
    private long toSkip;
    private volatile String speaker;
    private final Future<?> heartbeats;

    Session(String user, Invocation invocation, RelayService.Outlet outlet, Executor workers, BooleanSupplier isStuck) {
        this.user = user;
        this.invocation = invocation;
        this.speaker = invocation.name();
        this.outlet = outlet;
        this.workers = workers;
        this.toSkip = Math.max(0, invocation.shown());
        this.heartbeats = Background.every(HEARTBEAT, () -> {
            if (!isStuck.getAsBoolean()) {
                beat();
            }
        });
    }

    /** By these the relay tells a slow command from a frozen server. */
    private synchronized void beat() {
        if (outlet.drained().isDone() && !heartbeats.isCancelled()) {
            outlet.send(Frame.header(Frame.STDERR, 0));
        }
    }

    /** The caller, as the kernel or an agent vouches. */
    public String user() {
        return user;
    }

    public Invocation invocation() {
        return invocation;
    }

    /** Where to go on after a future that some other thread completes. */
    public Executor workers() {
        return workers;
    }

    /** Writes to standard output, with control characters made visible. */
    public void print(String text) {
        write(Printable.lines(text).getBytes(UTF_8));
    }

    public void println(String text) {
        print(text + "\n");
    }

    /** Writes a line to standard error, after the command's name. */
    public void notice(String text) {
        printError(speaker + ": " + text + "\n");
    }

    public void printError(String text) {
        writeError(Printable.lines(text).getBytes(UTF_8));
    }

    /** Writes to standard error as it is: only for what the caller's own programs wrote. */
    public synchronized void writeError(byte[] bytes) {
        for (int start = 0; start < bytes.length; start += CHUNK) {
            add(Frame.STDERR, Arrays.copyOfRange(bytes, start, Math.min(bytes.length, start + CHUNK)));
        }
    }

    /** Writes to standard output as it is: only for what the caller's own programs wrote. */
    public synchronized void write(byte[] bytes) {
        int skipped = (int) Math.min(toSkip, bytes.length);
        toSkip -= skipped;
        for (int start = skipped; start < bytes.length; start += CHUNK) {
            stdout.write(bytes, start, Math.min(CHUNK, bytes.length - start));
            if (stdout.size() >= CHUNK) {
                flush();
            }
        }
    }

    public synchronized void flush() {
        frameStdout();
        if (frames.size() > 0) {
            outlet.send(frames.toByteArray());
            frames.reset();
        }
    }

    /** Completes when the relay has taken the output so far. A long listing waits for this between pages. */
    public CompletableFuture<Void> drained() {
        flush();
        return outlet.drained().thenRunAsync(() -> {}, workers);
    }

    /** A file of the caller's, or standard input for "-". Refused if it is unreadable or longer than the limit. */
    public CompletableFuture<byte[]> readFile(String path, int limit) {
        return request(Frame.READ_FILE, (limit + " " + path).getBytes(UTF_8), "cannot read " + path, limit);
    }

    /** The same, but refused at once unless it is a regular file that looks like text. */
    public CompletableFuture<byte[]> readTextFile(String path, int limit) {
        return request(Frame.READ_FILE, ("+" + limit + " " + path).getBytes(UTF_8), "cannot read " + path, limit);
    }

    /** "BYTES NAME" and a zero byte for each thing in a folder of the caller's. A folder counts with all that it holds. */
    public CompletableFuture<byte[]> listFolder(String path, int limit) {
        return request(Frame.LIST_FOLDER, (limit + " " + path).getBytes(UTF_8), "cannot list " + path, limit);
    }

    /** Writes a file with the caller's rights. More than a megabyte or so is best appended in pieces. */
    public CompletableFuture<Void> writeFile(String path, byte[] contents, boolean append) {
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        payload.writeBytes((path + "\0").getBytes(UTF_8));
        payload.writeBytes(contents);
        return request(append ? Frame.APPEND_FILE : Frame.WRITE_FILE, payload.toByteArray(), "cannot write " + path, 0)
                .thenRun(() -> {});
    }

    /** Has the relay show what a file of the caller's has gained since the last call for that stream. */
    public CompletableFuture<Void> showGrowth(String path, boolean stderr) {
        return request(
                        stderr ? Frame.FOLLOW_STDERR : Frame.FOLLOW_STDOUT,
                        path.getBytes(UTF_8),
                        "cannot read " + path,
                        0)
                .thenRun(() -> {});
    }

    /** Has the relay run another command in this one's place. That one gives the exit status, and this one's is dropped. */
    public CompletableFuture<Integer> handOver(List<String> words) {
        end(Frame.SUCCESSOR, String.join("\0", words));
        return RelayCommand.exit(0);
    }

    /** Has the relay try another command, whose outcome nobody hears of. */
    public synchronized void runAside(List<String> words) {
        add(Frame.RUN_ASIDE, String.join("\0", words).getBytes(UTF_8));
    }

    /** Has the relay run a program with its own streams and these further variables. Gives its status. */
    public CompletableFuture<Integer> runProgram(Map<String, String> variables, List<String> words) {
        heartbeats.cancel(false);
        String payload = Stream.of(variables.entrySet().stream().map(Object::toString), Stream.of(""), words.stream())
                .flatMap(Function.identity())
                .collect(Collectors.joining("\0"));
        return request(Frame.RUN_PROGRAM, payload.getBytes(UTF_8), "cannot run " + words.get(0), 1)
                .thenApply(status -> status.length == 0 ? 1 : Byte.toUnsignedInt(status[0]));
    }

    /** For a file that is about to be written, which then shows whether it has worked. */
    public synchronized void makeFoldersFor(String file) {
        add(Frame.MAKE_FOLDERS, file.getBytes(UTF_8));
    }

    /** For a command that has been handed over to: its notices bear the name that the caller typed. */
    public void speakAs(String command) {
        speaker = command;
    }

    /** The next piece of standard input, empty at its end. Ask for one at a time. */
    public synchronized CompletableFuture<byte[]> readInput() {
        CompletableFuture<byte[]> next = new CompletableFuture<>();
        input = next;
        add(Frame.READ_INPUT, new byte[0]);
        flush();
        return next;
    }

    /** From now on the signals that would end the relay come here, by number. */
    public synchronized void onSignal(IntConsumer listener) {
        signalListener = listener;
        heartbeats.cancel(false);
        add(Frame.FORWARD_SIGNALS, new byte[0]);
    }

    /** Makes the caller's terminal raw until the exit. The listener gets its size now, and at every change. */
    public synchronized CompletableFuture<Void> rawTerminal(Consumer<TerminalSize> listener) {
        windowListener = listener;
        return request(Frame.RAW_TERMINAL, new byte[0], "a terminal is needed", 0)
                .thenRun(() -> {});
    }

    /** Ends {@link #rawTerminal} early, so that further lines show as lines. */
    public synchronized void restoreTerminal() {
        add(Frame.RESTORE_TERMINAL, new byte[0]);
    }

    /**
     * Lets the command outlive the server. The relay then waits for as long as it takes, and runs the command again
     * with this note. The command must print the same output again: what was already shown is left out.
     */
    public synchronized void remember(String note) {
        heartbeats.cancel(false);
        add(Frame.NOTE, note.getBytes(UTF_8));
    }

    /** Promises not to read the command's fields again, so that a long wait does not hold on to a parser. */
    public void releaseOptions() {
        optionsReleased.complete(null);
    }

    /** Runs when the relay has gone, whether or not the command had ended. */
    public void onClose(Runnable listener) {
        Futures.whenDone(closed, (ignored, failure) -> workers.execute(listener));
    }

    CompletableFuture<Void> optionsReleased() {
        return optionsReleased;
    }

    void closed() {
        heartbeats.cancel(false);
        closed.complete(null);
    }

    synchronized void end(byte type, String text) {
        heartbeats.cancel(false);
        add(type, text.getBytes(UTF_8));
        flush();
        outlet.close();
    }

    synchronized void received(byte type, byte[] payload) throws ProtocolException {
        PendingRequest request = pending.peek();
        CompletableFuture<byte[]> reader = input;
        if (type == Frame.DATA && request != null && payload.length <= request.limit - request.data.size()) {
            request.data.writeBytes(payload);
        } else if (type == Frame.DONE && request != null) {
            pending.remove();
            workers.execute(() -> answer(request, new String(payload, UTF_8)));
        } else if (type == Frame.INPUT && reader != null) {
            input = null;
            workers.execute(() -> reader.complete(payload));
        } else if (type == Frame.SIGNAL) {
            IntConsumer listener = signalListener;
            int number = numbers(payload, 1)[0];
            workers.execute(() -> listener.accept(number));
        } else if (type == Frame.WINDOW) {
            Consumer<TerminalSize> listener = windowListener;
            int[] size = numbers(payload, 2);
            workers.execute(() -> listener.accept(new TerminalSize(size[0], size[1])));
        } else {
            throw new ProtocolException("the relay sent something that was not asked for");
        }
    }

    private static int[] numbers(byte[] payload, int count) throws ProtocolException {
        String[] words = new String(payload, UTF_8).split(" ", count + 1);
        if (words.length != count || !Arrays.stream(words).allMatch(word -> word.matches("\\d{1,5}"))) {
            throw new ProtocolException("the relay sent a malformed number");
        }
        return Arrays.stream(words).mapToInt(Integer::parseInt).toArray();
    }

    private static void answer(PendingRequest request, String problem) {
        if (problem.isEmpty()) {
            request.answer.complete(request.data.toByteArray());
        } else if (problem.equals("limit")) {
            String limit = request.limit % (1 << 20) == 0 ? (request.limit >> 20) + " MiB" : request.limit + " bytes";
            request.answer.completeExceptionally(
                    Refusal.pastLimit(request.what + ": it is longer than the limit of " + limit));
        } else {
            request.answer.completeExceptionally(Refusal.notFound(request.what + ": " + problem));
        }
    }

    private synchronized CompletableFuture<byte[]> request(byte type, byte[] payload, String what, int limit) {
        PendingRequest request =
                new PendingRequest(what, limit, new ByteArrayOutputStream(), new CompletableFuture<>());
        pending.add(request);
        add(type, payload);
        flush();
        return request.answer;
    }

    private void add(byte type, byte[] payload) {
        frameStdout();
        frames.writeBytes(Frame.header(type, payload.length));
        frames.writeBytes(payload);
    }

    private void frameStdout() {
        if (stdout.size() > 0) {
            frames.writeBytes(Frame.header(Frame.STDOUT, stdout.size()));
            frames.writeBytes(stdout.toByteArray());
            stdout.reset();
        }
    }
}
