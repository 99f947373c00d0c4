package dev.oarlock.agent.run;

import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.data.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** A launch for tests, with everything that a test does not mention filled in. */
public final class Job {
    private static final AtomicLong IDS = new AtomicLong();

    public final UUID run = UUID.randomUUID();
    public final long id = IDS.incrementAndGet();
    public String line;
    public boolean interactive;
    public String directory;
    public String user = System.getProperty("user.name");
    public String name = "";
    public String stdout = id + ".out";
    public String stderr = id + ".err";
    public Map<String, String> variables = Map.of();
    public List<Input> inputs = List.of();
    public RunSpec.TimeLimits timing = new RunSpec.TimeLimits(300, 10, 0, 12);
    public long decidedAt = Instant.now().getEpochSecond();
    public List<String> hosts = List.of("node1");
    public List<Integer> cores = List.of(0);
    public List<RunSpec.BoundGpu> gpus = List.of();
    public long memoryMb;
    public Peers peers = new Peers("", List.of());

    public Job(Path directory, String line) {
        this.directory = directory.toString();
        this.line = line;
    }

    public ToAgent.Launch launch(String node) {
        List<RunSpec.BoundCore> bound = cores.stream()
                .map(core -> new RunSpec.BoundCore(core, core + 1, 1))
                .toList();
        RunSpec spec = new RunSpec(
                run,
                decidedAt,
                new RunSpec.JobIdentity(id, id, 1, user, name, "default", List.of(), 0),
                new RunSpec.Command(line, interactive, directory, stdout, stderr, variables, inputs, null, null, null),
                timing,
                hosts.stream()
                        .map(host -> new RunSpec.HostShare(host, bound, gpus, memoryMb, Map.of("rack", "r1")))
                        .toList(),
                "");
        return new ToAgent.Launch(node, spec, false, peers);
    }

    public String printed() {
        return read(stdout);
    }

    public String read(String file) {
        try {
            return Files.readString(Path.of(directory).resolve(file));
        } catch (IOException e) {
            return "";
        }
    }

    /** Waits for a whole line in the file. */
    public String awaitFile(String file) {
        return Bench.soon().until(() -> read(file), text -> text.endsWith("\n")).strip();
    }
}
