package dev.oarlock.agent.hardware;

import dev.oarlock.core.text.SettingsText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks {@code nvidia-smi}. Only queries are made: nothing here changes a GPU. */
public final class NvidiaSmi {
    public static final List<String> SETTINGS = List.of("nvidia_smi", "nvidia_smi_seconds");
    /** Without persistence mode each query starts the driver anew, which takes half a minute on a host with eight cards. */
    public static final Duration USUAL_LIMIT = Duration.ofMinutes(2);

    public static final String NOT_AVAILABLE = "[N/A]";

    /** Where WSL2 has it, which is not on the PATH of a service. */
    private static final Path UNDER_WSL = Path.of("/usr/lib/wsl/lib/nvidia-smi");

    private static final Pattern UNKNOWN_FIELD = Pattern.compile("Field \"(\\S+)\" is not a valid field");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(\\.\\d+)?");
    private static final Pattern SEPARATOR = Pattern.compile(", *");

    private final ExternalProgram program;
    private final Set<String> unknownFields = ConcurrentHashMap.newKeySet();

    public NvidiaSmi(String path, Duration limit) {
        program = new ExternalProgram(path, limit);
    }

    public static NvidiaSmi of(SettingsText settings) {
        return new NvidiaSmi(
                settings.text("nvidia_smi").orElse(Files.isExecutable(UNDER_WSL) ? UNDER_WSL.toString() : "nvidia-smi"),
                Duration.ofSeconds(settings.whole("nvidia_smi_seconds", USUAL_LIMIT.toSeconds(), 1, 3600)));
    }

    /**
     * The answer to a query.
     *
     * @param rows the cells of each line that starts with a GPU's UUID
     * @param failure why some or all rows are missing; empty if nothing failed
     */
    public record SmiAnswer(List<List<String>> rows, Optional<String> failure) {}

    /**
     * A row for each card that answers: its UUID, then the fields. A field that this driver is too old for is {@link #NOT_AVAILABLE}.
     *
     * @param expected the UUIDs or PCI addresses of the cards
     */
    public SmiAnswer cards(List<String> fields, Collection<String> expected) {
        List<String> asked =
                fields.stream().filter(field -> !unknownFields.contains(field)).toList();
        SmiAnswer answer = query(asked, expected);
        Matcher unknown = UNKNOWN_FIELD.matcher(answer.failure().orElse(""));
        if (unknown.find() && asked.contains(unknown.group(1))) {
            unknownFields.add(unknown.group(1));
            return cards(fields, expected);
        }
        return new SmiAnswer(
                answer.rows().stream()
                        .map(row -> Stream.concat(
                                        Stream.of(row.get(0)),
                                        fields.stream()
                                                .map(field -> asked.contains(field)
                                                        ? row.get(1 + asked.indexOf(field))
                                                        : NOT_AVAILABLE))
                                .toList())
                        .toList(),
                answer.failure());
    }

    /** One card that fell off the bus can fail the query for all, so those that were left out are then asked one by one. */
    private SmiAnswer query(List<String> fields, Collection<String> expected) {
        String query = "--query-gpu=uuid" + fields.stream().map(","::concat).collect(Collectors.joining());
        ExternalProgram.Completion all = call(query, "--format=csv,noheader,nounits");
        Map<String, List<String>> rows = new LinkedHashMap<>();
        rows(all, fields.size() + 1).forEach(row -> rows.put(row.get(0), row));
        if (all.status() > 0 && !UNKNOWN_FIELD.matcher(all.output()).find()) {
            for (String card : expected) {
                if (!rows.containsKey(card)) {
                    ExternalProgram.Completion one = call(query, "--format=csv,noheader,nounits", "-i", card);
                    rows(one, fields.size() + 1).forEach(row -> rows.put(row.get(0), row));
                    if (one.status() < 0) {
                        break;
                    }
                }
            }
        }
        return new SmiAnswer(List.copyOf(rows.values()), failure(all));
    }

    /** A row for each process that computes on a card: the card's UUID, the process id, and its MiB there. */
    public SmiAnswer processes() {
        ExternalProgram.Completion answer =
                call("--query-compute-apps=gpu_uuid,pid,used_gpu_memory", "--format=csv,noheader,nounits");
        return new SmiAnswer(rows(answer, 3), failure(answer));
    }

    /** The text of {@code -L}, which has the UUID of every card and MIG instance; empty if it failed. */
    public Optional<String> listing() {
        return Optional.of(call("-L"))
                .filter(ExternalProgram.Completion::succeeded)
                .map(ExternalProgram.Completion::output);
    }

    /** Every question that the agent asks, with the answer as it came, for a bug report. */
    public String transcript(List<String> healthFields) {
        List<String> fields = Stream.concat(
                        Stream.concat(GpuCardFinder.FIELDS.stream(), healthFields.stream()), Stream.of("power.draw"))
                .distinct()
                .toList();
        var unused = cards(fields, List.of());
        String known =
                fields.stream().filter(field -> !unknownFields.contains(field)).collect(Collectors.joining(","));
        return Stream.of(
                        "--query-gpu=uuid," + known + " --format=csv",
                        "--query-compute-apps=gpu_uuid,pid,used_gpu_memory --format=csv",
                        "-L",
                        "topo -m",
                        "-q -x")
                .map(question -> {
                    ExternalProgram.Completion answer = call(question.split(" ", -1));
                    return "## nvidia-smi " + question + "\n" + answer.output() + "\n## exit status " + answer.status()
                            + "\n";
                })
                .collect(Collectors.joining());
    }

    /** Empty for {@code [N/A]}, {@code [Not Supported]} and whatever else stands in for a number. */
    public static OptionalDouble number(String cell) {
        return NUMBER.matcher(cell).matches() ? OptionalDouble.of(Double.parseDouble(cell)) : OptionalDouble.empty();
    }

    ExternalProgram.Completion call(String... arguments) {
        return program.run(List.of(arguments), Map.of());
    }

    /** Cells are never quoted, so a field that may hold a comma is asked for last. */
    private static List<List<String>> rows(ExternalProgram.Completion answer, int width) {
        return answer.output()
                .lines()
                .map(line -> List.of(SEPARATOR.split(line.strip(), width)))
                .filter(row -> row.size() == width && row.get(0).startsWith("GPU-"))
                .toList();
    }

    private static Optional<String> failure(ExternalProgram.Completion answer) {
        if (answer.succeeded()) {
            return Optional.empty();
        }
        String said =
                answer.output().lines().filter(line -> !line.startsWith("GPU-")).collect(Collectors.joining("\n"));
        return Optional.of("nvidia-smi: " + new ExternalProgram.Completion(answer.status(), said).firstLine());
    }
}
