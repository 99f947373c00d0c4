package dev.oarlock.cli.personal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.Installation;
import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "demo",
        description = "Start a small virtual GPU cluster, run example jobs on it, and show their results.",
        footer = {"  oar demo", "  oar demo --dir /tmp/trial"})
public final class Demo implements Callable<Integer> {
    private static final Pattern JOB_ID = Pattern.compile("OAR_JOB_ID=(\\d+)");

    @Mixin
    private final ClusterDirectory directory = new ClusterDirectory();

    @Override
    public Integer call() throws IOException, InterruptedException {
        String nodes = Files.readString(Installation.example("clusters/demo.csv"));
        Path home = directory.path();
        // A cluster that has nodes of its own keeps them.
        if (!SavedOptions.load(home).map(SavedOptions::nodes).orElse(nodes).equals(nodes)) {
            home = home.resolve("demo");
        }
        try (PersonalCluster cluster = new PersonalCluster(home)) {
            Up.start(cluster, home, cluster.setup().withNodes(nodes));
        }
        Path folder = Files.createDirectories(home.resolve("examples"));
        try (DirectoryStream<Path> examples = Files.newDirectoryStream(Installation.example("jobs"))) {
            for (Path example : examples) {
                Files.copy(example, folder.resolve(example.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        System.out.println("Its nodes and GPUs are virtual, and its jobs are real processes. Their scripts are in "
                + folder + ".");
        new Tour(home, folder).run();
        System.out.print(next(home));
        return 0;
    }

    private static String next(Path home) {
        String place = home.equals(Installation.usualDirectory()) && System.getenv("OAR_DIR") == null
                ? ""
                : " OAR_DIR=" + ShellWord.of(home.toString());
        return """

                The cluster is still up. What to try next:
                  export PATH=%s:"$PATH"%s
                  oarsub -l gpu=1,walltime=10m 'sleep 60'    submit a job
                  oarstat                                    list the jobs
                  oarsub --dry-run -l host=2/gpu=4 true      see where and when a job would run
                  oarsub -I -l gpu=1                         get a shell with a GPU
                  oarnodes --summary                         see what is free
                  oar top                                    watch the nodes, the GPUs and the queue
                  oar web                                    get a link to the same in a browser
                  oar down                                   stop the cluster
                  oar up --real                              start it on this machine's real hardware
                """.formatted(ShellWord.of(Installation.bin().toString()), place);
    }

    /** Types the commands as a user would, and shows each with its answer. */
    private record Tour(Path home, Path folder) {
        void run() throws IOException, InterruptedException {
            List<String> jobs = new ArrayList<>(ids(show("oarsub", "-S", "./hello.sh", "-p", "gpu_model='A100'")));
            String wide = ids(show("oarsub", "-S", "./wide.sh")).get(0);
            jobs.add(wide);
            jobs.addAll(ids(show("oarsub", "-S", "./pi.sh")));
            List<String> sweep = ids(show("oarsub", "-S", "./train.sh"));
            jobs.addAll(sweep);
            jobs.addAll(ids(show("oarsub", "--after-ok", sweep.get(0), "-S", "./best.sh " + sweep.get(0))));
            show("oarstat");
            show("oarstat", "--why", wide);

            while (!answer("oarstat", "-sj", String.join(",", jobs))
                    .lines()
                    .allMatch(line -> line.endsWith("Terminated") || line.endsWith("Error"))) {
                Thread.sleep(200);
            }
            System.out.println("\nWhat the jobs printed:");
            for (String job : jobs) {
                try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "OAR.*." + job + ".std{out,err}")) {
                    for (Path file : files) {
                        Files.readAllLines(file)
                                .forEach(line -> System.out.printf("  %-22s %s%n", file.getFileName(), line));
                    }
                }
            }
        }

        private static List<String> ids(String printed) {
            return JOB_ID.matcher(printed).results().map(id -> id.group(1)).toList();
        }

        private String show(String... words) throws IOException, InterruptedException {
            System.out.println("\n$ " + ShellWord.line(List.of(words)));
            String answer = answer(words);
            System.out.print(answer);
            return answer;
        }

        private String answer(String... words) throws IOException, InterruptedException {
            Process command = Installation.commandFor(home, words)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String answer = new String(command.getInputStream().readAllBytes(), UTF_8);
            if (command.waitFor() != 0) {
                throw Refusal.wrongState("the demo stopped at " + answer.strip());
            }
            return answer;
        }
    }
}
