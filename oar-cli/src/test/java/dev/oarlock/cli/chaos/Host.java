package dev.oarlock.cli.chaos;

import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One daemon, with a small disk, a clock and cables of its own. As under systemd, it is started again if it ends. */
final class Host implements AutoCloseable {
    private static final Path SHIFTED_CLOCK = Installed.SCRATCH.resolve("clock.so");

    final String name;
    final Path disk;
    final List<Cable> cables = new ArrayList<>();
    private final Path shift;
    private final Path log;
    private ProcessBuilder builder;
    private Process process;
    private boolean wanted;

    Host(String name, Path logs, int diskMb) throws IOException {
        this.name = name;
        this.log = logs.resolve(name + ".log");
        // Not in the scratch folder, whose name has a blank that MariaDB's installer trips over.
        this.disk = Files.createTempDirectory("chaos-" + name);
        this.shift = Files.write(Installed.folder("clock").resolve("shift"), new byte[Long.BYTES]);
        Shell.of(disk).ok("mount -t tmpfs -o size=" + diskMb + "m,mode=755 chaos \"$OAR_DIR\"");
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /** Returns the port at which this host reaches that one. */
    int cableTo(int port) throws IOException {
        cables.add(new Cable(port));
        return cables.get(cables.size() - 1).port();
    }

    /** Runs {@code oar} with these arguments, on this host's disk and by its clock. */
    void runOar(String arguments) {
        Shell shell = Shell.of(disk);
        if (!Files.exists(SHIFTED_CLOCK)) {
            shell.ok("cc -O2 -Wall -Wextra -Werror -shared -fPIC -o '" + SHIFTED_CLOCK + "' '"
                    + Path.of("src/test/c/shifted-clock.c").toAbsolutePath() + "'");
        }
        ProcessBuilder oar = shell.process("exec oar " + arguments);
        // The loader cuts LD_PRELOAD at blanks, and its search path only at colons.
        oar.environment().put("LD_LIBRARY_PATH", Installed.SCRATCH.toString());
        oar.environment().put("LD_PRELOAD", SHIFTED_CLOCK.getFileName().toString());
        oar.environment().put("CLOCK_SHIFT", shift.toString());
        run(oar);
    }

    synchronized void run(ProcessBuilder daemon) {
        builder = daemon.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        revive();
    }

    synchronized void revive() {
        wanted = true;
        if (process == null || !process.isAlive()) {
            try {
                process = builder.start();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            var unused = process.onExit()
                    .thenRunAsync(this::reviveIfWanted, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
        }
    }

    private synchronized void reviveIfWanted() {
        if (wanted) {
            revive();
        }
    }

    /** It stays down until {@link #revive}. */
    synchronized void kill() {
        wanted = false;
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    synchronized void freeze(boolean frozen) {
        Shell.of(disk).run("kill " + (frozen ? "-STOP " : "-CONT ") + process.pid());
    }

    void cutCables(boolean cut) {
        cables.forEach(cable -> cable.cut(cut));
    }

    void fillDisk(boolean full) {
        Shell.of(disk).run(full ? "cat /dev/zero > \"$OAR_DIR/ballast\"" : "rm \"$OAR_DIR/ballast\"");
    }

    void shiftClock(long seconds) {
        try (FileChannel file = FileChannel.open(shift, StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.allocate(Long.BYTES)
                    .order(ByteOrder.nativeOrder())
                    .putLong(0, seconds));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String log() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() throws IOException {
        kill();
        for (Cable cable : cables) {
            cable.close();
        }
        Shell.of(disk).ok("umount --lazy \"$OAR_DIR\"");
        Files.delete(disk);
    }
}
