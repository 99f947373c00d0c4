package dev.oarlock.agent.health;

import dev.oarlock.agent.hardware.ExternalProgram;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.core.agent.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The programs in a site's folder of checks. One that does not exit with 0 drains the GPUs whose UUIDs begin lines of
 * its output, or else the node.
 */
final class SiteChecks {
    /** As with run-parts, the leavings of editors and package managers are not run. */
    private static final Pattern LEFTOVER =
            Pattern.compile("[.#].*|.*(~|\\.bak|\\.orig|\\.swp|\\.dpkg-\\w+|\\.rpm\\w+)");

    private final Path folder;
    private final Duration limit;
    private final Map<Path, ExternalProgram> programs = new HashMap<>();

    SiteChecks(Path folder, Duration limit) {
        this.folder = folder;
        this.limit = limit;
    }

    List<Fault> run(Machine machine) {
        List<Path> checks;
        try (Stream<Path> files = Files.list(folder)) {
            checks = files.filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                    .filter(file ->
                            !LEFTOVER.matcher(file.getFileName().toString()).matches())
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of(Fault.ofNode("the health checks in " + folder + " cannot be listed"));
        }
        programs.keySet().retainAll(checks);
        List<Fault> faults = new ArrayList<>();
        for (Path check : checks) {
            ExternalProgram.Completion answer = programs.computeIfAbsent(
                            check, path -> new ExternalProgram(path.toString(), limit))
                    .run(List.of(), Map.of("OAR_NODE_NAME", machine.name()));
            if (!answer.succeeded()) {
                faults.addAll(faults("check " + check.getFileName() + ": ", answer, machine));
            }
        }
        return faults;
    }

    private static List<Fault> faults(String label, ExternalProgram.Completion answer, Machine machine) {
        if (answer.status() == ExternalProgram.Completion.NOT_STARTED) {
            return List.of(
                    Fault.ofNode(label + "cannot be started; see to its #! line, and save it with LF line ends"));
        }
        List<Fault> faults = new ArrayList<>();
        for (String line : answer.output().lines().toList()) {
            String[] words = line.strip().split("[:,\\s]+", 2);
            String reason = words.length > 1 && !words[1].isEmpty() ? words[1] : "exit status " + answer.status();
            machine.hardware().gpus().stream()
                    .filter(gpu -> gpu.uuid().equals(words[0])
                            || (!machine.isVirtual()
                                    && machine.gpus().get(gpu.index()).card().equals(words[0])))
                    .forEach(gpu -> faults.add(new Fault(gpu.uuid(), label + reason)));
        }
        return faults.isEmpty() ? List.of(Fault.ofNode(label + answer.firstLine())) : faults;
    }
}
