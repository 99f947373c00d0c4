package dev.oarlock.wire.shell;

import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A command that runs inside a job, on this node or another. Its methods block. */
public interface RemoteCommand extends AutoCloseable {
    /**
     * What to run.
     *
     * @param line for the owner's shell; null for a login shell
     * @param variables added to the run's own
     * @param terminal the size of the terminal that it gets; null for pipes
     * @param task only for {@link Purpose#TASK}
     * @param port only for {@link Purpose#PORT}
     */
    record CommandRequest(
            @Nullable String line,
            Purpose purpose,
            Map<String, String> variables,
            Session.@Nullable TerminalSize terminal,
            @Nullable Task task,
            @Nullable Integer port) {
        public CommandRequest(
                @Nullable String line,
                Purpose purpose,
                Map<String, String> variables,
                Session.@Nullable TerminalSize terminal) {
            this(line, purpose, variables, terminal, null, null);
        }

        static CommandRequest of(Task task, Map<String, String> variables) {
            return new CommandRequest(null, Purpose.TASK, variables, null, task, null);
        }

        static CommandRequest toPort(int port) {
            return new CommandRequest(null, Purpose.PORT, Map.of(), null, null, port);
        }
    }

    /**
     * A program with its arguments, which no shell reads.
     *
     * @param unset variables of the run that it is not to have
     * @param gpus the places, among the run's GPUs on the node, of those that it sees; null for all
     * @param failsWithErrno if it cannot be started its status is the error's number, and not a shell's 126 or 127
     */
    record Task(
            List<String> words,
            String directory,
            @Nullable Integer umask,
            @Nullable List<String> unset,
            @Nullable List<Integer> gpus,
            boolean failsWithErrno) {
        public Task(List<String> words, String directory, @Nullable Integer umask) {
            this(words, directory, umask, null, null, false);
        }
    }

    enum Purpose {
        /** As with ssh, it starts in the owner's home. */
        ERRAND,
        /** It starts in the job's directory. */
        VISIT,
        /** The same, and the interactive job ends with it. */
        MAIN,
        /** It starts in the home, and the interactive job ends with it and takes its status. */
        HOLDER,
        /** One of the processes of {@code oarrun}, which takes signals, and leaves nothing behind. */
        TASK,
        /** Its streams are a connection to a port on the node's loopback. */
        PORT
    }

    /** Takes the command's output, from one thread for each stream, and blocks while its reader is behind. */
    interface Output {
        void write(boolean stderr, byte[] bytes) throws IOException;
    }

    /** No bytes are the end of the input. Returns false once the command takes no more. */
    boolean input(byte[] bytes);

    /** Does nothing without a terminal. */
    void resize(Session.TerminalSize window);

    /** Does nothing unless it is a task. */
    void signal(int number);

    /** Passes on all the output, and then returns the exit status. */
    int follow(Output output) throws IOException;

    /** Hangs up on the command if it still runs. */
    @Override
    void close();
}
