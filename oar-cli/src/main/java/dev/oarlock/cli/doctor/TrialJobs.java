package dev.oarlock.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.cli.backend.Installation;
import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Refusal;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** The jobs of {@code oar selftest}, submitted and followed with the commands that a user would type. */
final class TrialJobs implements AutoCloseable {
    private static final Pattern JOB_ID = Pattern.compile("OAR_JOB_ID=(\\d+)");
    private static final Set<String> ENDED = Set.of("Terminated", "Error");

    private final Duration patience;
    private final Path folder;
    private final Set<String> unfinished = new ConcurrentSkipListSet<>();
    private final Set<String> ran = new HashSet<>();
    private final Thread atExit = new Thread(this::cleanUp);
    private volatile boolean kept;

    TrialJobs(Duration patience) throws IOException {
        this.patience = patience;
        if (!Files.isWritable(Path.of("."))) {
            throw Refusal.malformed("the jobs need a folder to write in; go to one of yours that the nodes share");
        }
        folder = Files.createTempDirectory(Path.of("").toAbsolutePath(), "oar-selftest.");
        try (InputStream probe = Objects.requireNonNull(TrialJobs.class.getResourceAsStream("probe.sh"))) {
            Files.copy(probe, folder.resolve("probe.sh"));
        }
        Files.setPosixFilePermissions(folder.resolve("probe.sh"), PosixFilePermissions.fromString("rwx------"));
        Runtime.getRuntime().addShutdownHook(atExit);
    }

    /** Returns the jobs' ids. */
    List<String> submit(String host, String resources, int count, List<String> arguments)
            throws IOException, InterruptedException {
        List<String> ids = JOB_ID.matcher(answer(List.of(
                        "oarsub",
                        "-n",
                        "selftest",
                        "-p",
                        "host='" + host + "'",
                        "-l",
                        resources + ",walltime=3m",
                        "--array",
                        Integer.toString(count),
                        "-O",
                        "%jobid%.out",
                        "-E",
                        "%jobid%.err",
                        "./probe.sh " + ShellWord.line(arguments))))
                .results()
                .map(id -> id.group(1))
                .toList();
        unfinished.addAll(ids);
        return ids;
    }

    /** Until every job has ended. Those that still wait are deleted once none has started or ended for the patience. */
    void await() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(patience);
        while (!unfinished.isEmpty()) {
            for (Map.Entry<String, JsonNode> job : json(List.of("oarstat", "-fJ", "-j", String.join(",", unfinished)))
                    .properties()) {
                String state = job.getValue().path("state").asText();
                if (ENDED.contains(state)) {
                    ran.add(job.getKey());
                    unfinished.remove(job.getKey());
                    deadline = Instant.now().plus(patience);
                } else if (Set.of("Waiting", "Hold").contains(state)
                        && Instant.now().isAfter(deadline)) {
                    answer(List.of("oardel", job.getKey()));
                    unfinished.remove(job.getKey());
                }
            }
            Thread.sleep(300);
        }
    }

    /** As it stands now, since its usage comes a moment after its end. Empty if it never got its turn. */
    Optional<JsonNode> ended(String id) throws IOException, InterruptedException {
        return ran.contains(id)
                ? Optional.of(json(List.of("oarstat", "-fJ", "-j", id)).path(id))
                : Optional.empty();
    }

    List<String> output(String id) throws IOException {
        Path file = folder.resolve(id + ".out");
        return Files.exists(file) ? Files.readAllLines(file) : List.of();
    }

    JsonNode json(List<String> words) throws IOException, InterruptedException {
        return Json.reader().readTree(answer(words));
    }

    private String answer(List<String> words) throws IOException, InterruptedException {
        File errors = folder.resolve("errors").toFile();
        Process command = Installation.command(words.toArray(String[]::new))
                .directory(folder.toFile())
                .redirectError(errors)
                .start();
        String answer = new String(command.getInputStream().readAllBytes(), UTF_8);
        if (command.waitFor() != 0) {
            throw Refusal.wrongState(Files.readString(errors.toPath()).strip());
        }
        return answer;
    }

    boolean anyRan() {
        return !ran.isEmpty();
    }

    Path keep() {
        kept = true;
        return folder;
    }

    private void cleanUp() {
        try {
            if (!unfinished.isEmpty()) {
                answer(Stream.concat(Stream.of("oardel"), unfinished.stream()).toList());
            }
            if (!kept) {
                PathUtils.deleteDirectory(folder);
            }
        } catch (IOException | InterruptedException | Refusal e) {
            System.err.println("oar: cannot clear away " + folder + ": " + e.getMessage());
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(atExit);
        cleanUp();
    }
}
