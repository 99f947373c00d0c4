package dev.oarlock.wire.doctor;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Printable;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.AccessDeniedException;

/**
 * The report of {@code oar doctor} or {@code oar selftest}, a line for each check. The server's checks and the agent's both print through it.
 */
public final class Findings {
    private final PrintStream out;
    private boolean failed;

    /** A check that reports through the findings, or by refusing. */
    public interface Check {
        void run() throws IOException;
    }

    public Findings(PrintStream out) {
        this.out = out;
    }

    public void ok(String subject, String found) {
        print("ok", subject, found);
    }

    /** It works, but less well than it could. */
    public void warn(String subject, String found, String fix) {
        print("warn", subject, found);
        print("", "", fix);
    }

    public void warn(String subject, String found) {
        print("warn", subject, found);
    }

    public void fail(String subject, String found, String fix) {
        fail(subject, found);
        print("", "", fix);
    }

    /** For a message that names its own fix. */
    public void fail(String subject, String found) {
        failed = true;
        print("FAIL", subject, found);
    }

    /** A refusal already names its fix. One check that fails does not keep the others from running. */
    public void check(String subject, Check check) {
        try {
            check.run();
        } catch (AccessDeniedException e) {
            warn(subject, "you may not read " + e.getFile(), "Run this as root to check it.");
        } catch (Refusal | IOException e) {
            fail(subject, String.valueOf(e.getMessage()));
        }
    }

    public int status() {
        return failed ? 1 : 0;
    }

    private void print(String verdict, String subject, String text) {
        out.printf("%-5s %-13s %s%n", verdict, subject, Printable.line(text));
    }
}
