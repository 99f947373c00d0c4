package dev.oarlock.agent.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Lists and reads an input on shared storage with the rights of the job's owner, and gives owners access to cached
 * copies. The supervisor program does both: see {@code source.c}.
 */
public record SourceReader(Path supervisor, boolean acceptsRoot) {
    /** What a file or folder takes of a disk at least. */
    private static final int BLOCK = 4096;

    private static final int LONGEST_ENTRY = 8192;

    /**
     * A source at one moment.
     *
     * @param stamp changes with the name, size, times or inode of anything in it
     */
    record Survey(String stamp, long bytes) {}

    /**
     * A file or folder.
     *
     * @param name within the source, and empty for the source itself
     */
    record SourceFile(String name, boolean folder, boolean executable, long size) {}

    /** Takes exactly an entry's size from the stream. */
    interface FileReceiver {
        void receive(SourceFile entry, InputStream contents) throws IOException, InterruptedException;
    }

    /** Fails unless the user can read all of it. It stops early, with more bytes than the most, at a larger one. */
    Survey survey(StagingTask task, String path, long most) throws IOException, InterruptedException {
        return walk("list", task, path, most, (entry, contents) -> {});
    }

    Survey read(StagingTask task, String path, long most, FileReceiver receiver)
            throws IOException, InterruptedException {
        return walk("read", task, path, most, receiver);
    }

    private Survey walk(String verb, StagingTask task, String path, long most, FileReceiver receiver)
            throws IOException, InterruptedException {
        Process reader = task.start(supervisor(List.of(verb, task.user(), acceptsRoot ? "1" : "0", path)));
        MessageDigest stamp = DigestUtils.getSha256Digest();
        long bytes = 0;
        try (InputStream in = reader.getInputStream()) {
            try {
                for (byte[] line = line(in); line.length > 0; line = line(in)) {
                    SourceFile entry = entry(line);
                    stamp.update(line);
                    bytes += Math.max(1, (Math.min(entry.size(), most + 1) + BLOCK - 1) / BLOCK) * BLOCK;
                    if (bytes > most) {
                        return new Survey("", bytes);
                    }
                    receiver.receive(entry, in);
                }
            } catch (EOFException e) {
                finish(reader, task);
                throw e;
            }
            finish(reader, task);
            return new Survey(HexFormat.of().formatHex(stamp.digest()), bytes);
        } finally {
            reader.destroyForcibly();
        }
    }

    private static void finish(Process reader, StagingTask task) throws IOException, InterruptedException {
        String said = new String(reader.getErrorStream().readAllBytes(), UTF_8);
        task.check();
        if (reader.waitFor() != 0) {
            throw new IOException(said.isEmpty() ? "the process that read it was killed" : said);
        }
    }

    /** With its zero byte, or empty at the end. */
    private static byte[] line(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0 && line.size() < LONGEST_ENTRY; next = in.read()) {
            line.write(next);
            if (next == 0) {
                return line.toByteArray();
            }
        }
        if (line.size() == LONGEST_ENTRY) {
            throw new IOException("a path in it is too long");
        }
        return new byte[0];
    }

    private static SourceFile entry(byte[] line) throws IOException {
        try {
            String[] words = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(line, 0, line.length - 1))
                    .toString()
                    .split(" ", 4);
            return new SourceFile(words[3], words[0].equals("d"), words[0].equals("x"), Long.parseLong(words[1]));
        } catch (CharacterCodingException e) {
            throw new IOException("the name of a file in it is not UTF-8; rename that, or stage an archive", e);
        }
    }

    /** Lets these users into a folder of the agent's, and no others. */
    void admit(Path folder, Set<String> users) throws IOException {
        List<String> words = new ArrayList<>(List.of("admit", folder.toString()));
        words.addAll(users);
        Process process = supervisor(words).start();
        String said = new String(process.getErrorStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("the cache needs a file system with POSIX ACLs: " + said);
        }
    }

    private ProcessBuilder supervisor(List<String> words) {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(Stream.of(supervisor.toString()), words.stream()).toList());
        builder.environment().clear();
        return builder;
    }
}
