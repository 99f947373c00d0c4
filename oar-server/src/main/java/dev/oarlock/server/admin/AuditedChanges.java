package dev.oarlock.server.admin;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.JobRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Sends one administrator's changes to the controller, and holds the checks that they share. Each is one decision, so it is made whole, with its audit rows, or not at all. */
record AuditedChanges(Controller controller, String administrator) {
    private static final int LONGEST_TEXT = 1000;

    CompletableFuture<Void> change(Consumer<Transaction> change) {
        return controller
                .decide(tx -> {
                    change.accept(tx);
                    return true;
                })
                .thenRun(() -> {});
    }

    void audit(Transaction tx, String action, Object subject, String detail) {
        tx.audit(administrator, action, subject.toString(), detail);
    }

    /** Refuses text that would not fit on a line of a listing. */
    static String line(String what, String text) {
        if (text.length() > LONGEST_TEXT || text.chars().anyMatch(Character::isISOControl)) {
            throw Refusal.malformed(what + " must be one line of at most " + LONGEST_TEXT + " characters");
        }
        return text;
    }

    /** Refuses a name that no user or project can have. */
    static String name(String what, String name) {
        if (name.isBlank() || name.length() > 255) {
            throw Refusal.malformed("the " + what + " needs a name of 1 to 255 characters");
        }
        return line("the " + what, name);
    }

    static <T> List<T> replacing(List<T> rows, Predicate<T> old, T row) {
        return Stream.concat(without(rows, old).stream(), Stream.of(row)).toList();
    }

    static <T> List<T> without(List<T> rows, Predicate<T> gone) {
        return rows.stream().filter(gone.negate()).toList();
    }

    /** Refuses a change that would pull something from under an unfinished job. */
    static void refuseIfAny(Transaction tx, Predicate<JobRecord> needsIt, String needs, String fix) {
        tx.jobs().all().stream().filter(needsIt).findFirst().ifPresent(job -> {
            throw Refusal.wrongState("job " + job.id() + " " + needs + "; " + fix);
        });
    }
}
