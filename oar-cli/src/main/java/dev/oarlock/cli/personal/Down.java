package dev.oarlock.cli.personal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "down",
        description = "End a personal cluster's running jobs, and stop it. Its data and its waiting jobs stay.",
        footer = {"  oar down", "  oar down --dir /tmp/trial"})
public final class Down implements Callable<Integer> {
    @Mixin
    private final ClusterDirectory directory = new ClusterDirectory();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path path = directory.path();
        System.out.println(
                Files.isDirectory(path) && stop(path)
                        ? "Oarlock is down. Its data stays in " + path + "."
                        : "No personal cluster is running in " + path + ".");
        return 0;
    }

    private static boolean stop(Path path) throws IOException, InterruptedException {
        try (PersonalCluster cluster = new PersonalCluster(path)) {
            return cluster.down();
        }
    }
}
