package dev.oarlock.wire.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.Consumer;

/** Passes one task's output to the caller in whole lines, so that those of several tasks do not mix. */
final class TaskOutput implements RemoteCommand.Output {
    private static final int LONGEST_LINE = 1 << 16;

    private final Consumer<byte[]> toStdout;
    private final Consumer<byte[]> toStderr;
    private final byte[] label;
    private final boolean inLines;
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();

    TaskOutput(Consumer<byte[]> toStdout, Consumer<byte[]> toStderr, String label, boolean inLines) {
        this.toStdout = toStdout;
        this.toStderr = toStderr;
        this.label = label.getBytes(UTF_8);
        this.inLines = inLines;
    }

    @Override
    public void write(boolean isError, byte[] bytes) {
        ByteArrayOutputStream line = isError ? stderr : stdout;
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        int start = 0;
        for (int at = 0; inLines && at < bytes.length; at++) {
            // Progress bars end theirs with a carriage return.
            boolean ends =
                    bytes[at] == '\n' || (bytes[at] == '\r' && (at + 1 == bytes.length || bytes[at + 1] != '\n'));
            if (ends || line.size() + at - start >= LONGEST_LINE) {
                whole.writeBytes(label);
                whole.writeBytes(line.toByteArray());
                whole.write(bytes, start, at + 1 - start);
                line.reset();
                start = at + 1;
            }
        }
        (inLines ? line : whole).write(bytes, start, bytes.length - start);
        show(isError, whole.toByteArray());
    }

    /** Shows a last line that has no end. */
    void finish() {
        for (boolean isError : List.of(false, true)) {
            ByteArrayOutputStream line = isError ? stderr : stdout;
            if (line.size() > 0 && label.length > 0) {
                write(isError, new byte[] {'\n'});
            } else {
                show(isError, line.toByteArray());
            }
        }
    }

    private void show(boolean isError, byte[] bytes) {
        (isError ? toStderr : toStdout).accept(bytes);
    }
}
