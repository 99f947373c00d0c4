package dev.oarlock.agent;

import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.agent.health.GpuChecks;
import dev.oarlock.agent.uplink.Membership;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.doctor.Findings;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.relay.ParserPool;
import dev.oarlock.wire.relay.Version;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** {@code oar agent}. */
public final class Main {
    private static final int EXIT_FAILED = 1;
    private static final int EXIT_USAGE = 2;
    /** EX_CONFIG, on which the systemd unit does not start the agent again. */
    private static final int EXIT_REFUSED = 78;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(List.of(arguments)));
    }

    private static int run(List<String> arguments) {
        AgentOptions options = new AgentOptions();
        try {
            if (!parse(options, arguments)) {
                return 0;
            }
            if (options.check) {
                return new HostDoctor(new Findings(System.out), KernelFiles.running()).examine(options);
            }
            if (options.showGpus) {
                System.out.print(NvidiaSmi.of(AgentSettings.of(options).file()).transcript(GpuChecks.fields()));
                return 0;
            }
            serve(AgentSettings.of(options), options.later);
            return 0;
        } catch (CommandLine.ParameterException e) {
            return fail(ParserPool.explain(e) + "\nTry \"oar agent --help\".", EXIT_USAGE);
        } catch (Refusal e) {
            return fail(e.getMessage(), e.kind() == Refusal.Kind.FORBIDDEN ? EXIT_REFUSED : EXIT_USAGE);
        } catch (AccessDeniedException e) {
            return fail("No permission for " + e.getFile() + ". Run as root, or name another --dir.", EXIT_FAILED);
        } catch (IOException e) {
            return fail(
                    e instanceof FileSystemException ? "Cannot use " + e.getMessage() : e.getMessage(), EXIT_FAILED);
        }
    }

    /** Returns false if only a question was asked, and answered. */
    private static boolean parse(AgentOptions options, List<String> arguments) {
        CommandLine parser = ParserPool.create(options);
        ParserPool.parse(parser, arguments);
        if (parser.isUsageHelpRequested()) {
            parser.usage(System.out);
        } else if (parser.isVersionHelpRequested()) {
            System.out.println(Version.LINE);
        }
        return !parser.isUsageHelpRequested() && !parser.isVersionHelpRequested();
    }

    private static void serve(AgentSettings settings, boolean later) throws IOException {
        Path directory = settings.site().directory();
        if (!Files.isDirectory(directory)) {
            // Every user must reach the socket and the node files, whatever the umask.
            Files.setPosixFilePermissions(
                    Files.createDirectories(directory), PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        try (FileChannel lock = FileChannel.open(
                directory.resolve("agent.lock"),
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            if (lock.tryLock() == null) {
                throw new IOException(
                        "An agent is already running in " + directory + ". Stop it, or name another --dir.");
            }
            JoinToken token = settings.join();
            if (!later) {
                new Agent(settings).run();
            } else if (token != null) {
                Membership.join(directory, settings.name(), token);
            } else {
                throw Refusal.malformed("--later goes with --join TOKEN.");
            }
        }
    }

    private static int fail(@Nullable String message, int status) {
        System.err.println("oar agent: " + message);
        return status;
    }
}
