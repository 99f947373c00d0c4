package dev.oarlock.cli.submit;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.LimitSettings;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Futures;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** The caller's files and paths. They are only text here: the relay opens them, with the caller's rights. */
public record CallerFiles(Session session) {
    /** A {@code ~} in a script or after an equals sign has met no shell. */
    String expanded(String path) {
        String home = session.invocation().environment().get("HOME");
        return home != null && (path.equals("~") || path.startsWith("~/")) ? home + path.substring(1) : path;
    }

    /** For the first word of a command, which may start from the home or from the job's directory. */
    String asTheShellExpands(String word, String directory) {
        return expanded(word.replaceFirst("^\\$(HOME|\\{HOME})/", "~/")
                .replaceFirst("^\\$(PWD|\\{PWD}|OAR_WORKDIR)/", Matcher.quoteReplacement(directory + "/")));
    }

    /** Symbolic links stay, and so does {@code ..}, which may lead through one. */
    public String absolute(String typed) {
        String path = expanded(typed);
        if (path.startsWith("/")) {
            return path;
        }
        String here = Invocation.requireUtf8(
                "the name of the current directory", session.invocation().directory());
        if (here.isEmpty()) {
            throw Refusal.malformed(
                    "the current directory no longer exists; cd to one that does, or give -d an absolute path");
        }
        while (path.startsWith("./")) {
            path = path.substring(2);
        }
        return path.isEmpty() || path.equals(".") ? here : here + (here.endsWith("/") ? "" : "/") + path;
    }

    /** Empty if the file cannot be read. One that is past the limit is refused. */
    CompletableFuture<Optional<byte[]>> readIfThere(String path, long limit) {
        return ifThere(session.readFile(expanded(path), (int) limit));
    }

    /** The same, and empty for a program, a pipe or anything else that is no text file. */
    CompletableFuture<Optional<byte[]>> readIfText(String path, long limit) {
        return ifThere(session.readTextFile(path, (int) limit));
    }

    private static CompletableFuture<Optional<byte[]>> ifThere(CompletableFuture<byte[]> contents) {
        return contents.thenApply(Optional::of).exceptionally(failure -> {
            if (Futures.cause(failure) instanceof Refusal refusal && refusal.kind() == Refusal.Kind.NOT_FOUND) {
                return Optional.empty();
            }
            throw unreadable(failure, "");
        });
    }

    public CompletableFuture<byte[]> read(String path, long limit, String advice) {
        return session.readFile(expanded(path), (int) limit).exceptionally(failure -> {
            throw unreadable(failure, advice);
        });
    }

    /** Empty if there is no parameter file. */
    CompletableFuture<List<String>> parameters(@Nullable String path, LimitSettings limits) {
        if (path == null) {
            return CompletableFuture.completedFuture(List.of());
        }
        return read(path, limits.parameterFileBytes(), "")
                .thenApply(contents -> Failure.withStatus(
                        OarsubStatus.SCRIPT, () -> ParameterFile.parse(path, contents, limits.arraySize())));
    }

    private static Failure unreadable(Throwable failure, String advice) {
        Throwable cause = Futures.cause(failure);
        boolean tooLong = cause instanceof Refusal refusal && refusal.kind() == Refusal.Kind.LIMIT;
        return new Failure(
                OarsubStatus.SCRIPT,
                cause.getMessage() + (tooLong ? ", which the server's settings and its heap allow; split it" : advice));
    }
}
