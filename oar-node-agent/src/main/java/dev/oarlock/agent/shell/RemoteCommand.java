package dev.oarlock.agent.shell;

import java.io.IOException;

/** A command that runs inside a job, on this node or another. Its methods block. */
interface RemoteCommand extends AutoCloseable {
    /** Takes the command's output, from one thread for each stream, and blocks while its reader is behind. */
    interface Output {
        void write(boolean stderr, byte[] bytes) throws IOException;
    }

    /** No bytes are the end of the input. Returns false once the command takes no more. */
    boolean input(byte[] bytes);

    /** Passes on all the output, and then returns the exit status. */
    int follow(Output output) throws IOException;

    /** Hangs up on the command if it still runs. */
    @Override
    void close();
}
