package dev.oarlock.cli.submit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.LimitSettings;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPOutputStream;

/** Reads a caller's script, and packs it to be kept with a job. */
public final class ScriptText {
    /** A launch must fit an agent's message, and a row MariaDB's packet. */
    private static final int LONGEST_PACKED = 10 << 20;

    private static final String BYTE_ORDER_MARK = new String("\ufeff".getBytes(UTF_8), ISO_8859_1);

    private ScriptText() {}

    /** Empty for a file that is not text. Whatever its encoding, only the line ends and a byte order mark change. */
    public static Optional<KeptScript> keep(String path, int wordEnd, byte[] contents) {
        String text = new String(contents, ISO_8859_1);
        if (text.isEmpty() || text.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        text = text.startsWith(BYTE_ORDER_MARK) ? text.substring(BYTE_ORDER_MARK.length()) : text;
        text = text.contains("\n") ? text.replace("\r\n", "\n") : text.replace('\r', '\n');
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(Base64.getEncoder().wrap(packed))) {
            out.write(text.getBytes(ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (packed.size() > LONGEST_PACKED) {
            throw Refusal.pastLimit(
                    path + " is past the limit of 10 MiB once it is compressed; put its data in a file of its own");
        }
        return Optional.of(new KeptScript(path, wordEnd, packed.toString(ISO_8859_1)));
    }

    /** The script that a command starts with. Empty unless its first word is the path of a text file that the caller can read. */
    static CompletableFuture<Optional<byte[]>> read(
            CallerFiles files, CommandText command, String directory, LimitSettings limits) {
        String path = files.asTheShellExpands(command.program(), directory);
        return path.contains("/")
                ? files.readIfText(path.startsWith("/") ? path : directory + "/" + path, limits.scriptBytes())
                : CompletableFuture.completedFuture(Optional.empty());
    }

    /** The present version of a stored job's script. */
    static CompletableFuture<KeptScript> reload(Session session, JobView job, Caller reader, LimitSettings limits) {
        CallerFiles files = new CallerFiles(session);
        CommandText command = new CommandText(job.command(reader));
        return read(files, command, job.directory(), limits)
                .thenApply(text -> text.flatMap(contents -> keep(
                                files.asTheShellExpands(command.program(), job.directory()), command.end(), contents))
                        .orElseThrow(() -> Refusal.notFound(
                                "the command of job " + job.id() + " starts with " + Excerpt.of(command.program())
                                        + ", which is no script that you can read from " + job.directory())));
    }
}
