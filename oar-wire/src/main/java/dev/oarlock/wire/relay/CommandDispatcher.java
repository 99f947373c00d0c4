package dev.oarlock.wire.relay;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/**
 * Parses and runs the commands that relays send, on a few worker threads. The relay is the small C client behind
 * {@code oarsub} and the other commands.
 */
public final class CommandDispatcher implements RelayService, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CommandDispatcher.class);

    /** At the limit, a command that is under way may still send this much, so that a terminal stays alive. */
    private static final int SMALL_BYTES = 256;

    private final Map<String, ParserPool> parsers = new TreeMap<>();
    private final FairExecutor executor;
    private final Predicate<Throwable> isPassing;
    private final BooleanSupplier isStuck;

    /** Each supplier makes a new object, of a class with picocli's {@code @Command} and the command's name. */
    public CommandDispatcher(List<Supplier<RelayCommand>> commands, int threads) {
        this(commands, threads, failure -> false, () -> false);
    }

    /** A command that fails for a passing cause is tried again by its relay. While the server is stuck, relays get no heartbeats. */
    public CommandDispatcher(
            List<Supplier<RelayCommand>> commands,
            int threads,
            Predicate<Throwable> isPassing,
            BooleanSupplier isStuck) {
        this.isStuck = isStuck;
        this.isPassing = isPassing;
        for (Supplier<RelayCommand> command : commands) {
            parsers.put(command.get().name(), new ParserPool(command));
        }
        executor = new FairExecutor(threads);
    }

    public Set<String> names() {
        return Set.copyOf(parsers.keySet());
    }

    /** Parses a command line and runs nothing, so that the first user does not wait for classes to load. */
    public void warmUp(String name, String... arguments) {
        ParserPool pool = parsersOf(name);
        CommandLine parser = pool.borrow();
        ParserPool.parse(parser, List.of(arguments));
        pool.giveBack(parser);
    }

    @Override
    public Inlet open(String user, Outlet outlet) {
        return new Conversation(user, outlet);
    }

    @Override
    public void close() {
        executor.close();
    }

    private ParserPool parsersOf(String name) {
        ParserPool pool = parsers.get(name);
        if (pool == null) {
            throw new Failure(1, "no such command here; " + Spelling.hint(name, parsers.keySet()));
        }
        return pool;
    }

    private void start(Session session) {
        try {
            ParserPool pool = parsersOf(session.invocation().name());
            session.invocation()
                    .arguments()
                    .forEach(word -> Invocation.requireUtf8("the argument " + Excerpt.of(word), word));
            CommandLine parser = pool.borrow();
            Futures.whenDone(session.optionsReleased(), (ignored, failure) -> pool.giveBack(parser));
            List<CommandLine> named =
                    ParserPool.parse(parser, session.invocation().arguments()).asCommandLineList();
            CommandLine last = named.get(named.size() - 1);
            if (last.isUsageHelpRequested()) {
                session.print(last.getUsageMessage());
                end(session, 0);
            } else if (parser.isVersionHelpRequested()) {
                session.println(parser.<RelayCommand>getCommand().version());
                end(session, 0);
            } else if (last.getCommand() instanceof RelayCommand command) {
                run(command, session);
            } else {
                session.printError(last.getUsageMessage());
                end(session, 1);
            }
        } catch (ParameterException e) {
            session.notice(ParserPool.explain(e));
            session.printError("Try \"" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help\".\n");
            end(session, e.getCommandLine().getCommand() instanceof RelayCommand command ? command.usageStatus() : 1);
        } catch (RuntimeException | Error e) {
            fail(session, e);
        }
    }

    private void run(RelayCommand command, Session session) {
        CompletableFuture<Integer> status =
                CompletableFuture.completedFuture(session).thenCompose(command::run);
        if (!status.isDone()) {
            session.flush();
        }
        Futures.whenDone(status, (number, failure) -> {
            if (failure == null) {
                end(session, number);
            } else if (failure instanceof Refusal refusal && refusal.kind() == Refusal.Kind.UNAVAILABLE) {
                tryAgain(session, refusal.getMessage());
            } else if (failure instanceof Refusal refusal) {
                session.notice(refusal.getMessage());
                end(session, command.statusOf(refusal));
            } else {
                fail(session, failure);
            }
        });
    }

    private void fail(Session session, Throwable problem) {
        if (problem instanceof Failure failure) {
            session.notice(String.valueOf(failure.getMessage()));
            end(session, failure.status());
        } else if (problem instanceof CancellationException) {
            // A command that waits is cancelled when its caller hangs up.
            end(session, 1);
        } else if (isPassing.test(problem)) {
            tryAgain(session, "the server cannot use its database; its log says why");
        } else {
            LOG.error("{} failed for {}", Printable.line(session.invocation().name()), session.user(), problem);
            session.notice("the server met an internal error; its log has the details");
            end(session, 1);
        }
    }

    private static void tryAgain(Session session, String why) {
        session.releaseOptions();
        session.end(Frame.BUSY, Printable.line(why));
    }

    private static void end(Session session, int status) {
        session.releaseOptions();
        session.end(Frame.EXIT, Integer.toString(status));
    }

    /** One stream, from its first byte on. */
    private final class Conversation implements Inlet {
        private final String user;
        private final Outlet outlet;
        private final FrameReader reader = new FrameReader();
        private @Nullable Session session;
        private final FairExecutor.UserQueue line;
        private boolean broken;
        private boolean counted = true;
        /** What it has sent and may still be in memory: all but the stream of standard input, signals and sizes. */
        private long held;

        Conversation(String user, Outlet outlet) {
            this.user = user;
            this.outlet = outlet;
            this.line = executor.of(user);
            line.hold(1, 0);
        }

        @Override
        public void received(ByteBuffer bytes) {
            if (broken) {
                return;
            }
            try {
                if (!hold(bytes.remaining()) && (session == null || bytes.remaining() > SMALL_BYTES)) {
                    throw new ProtocolException(
                            user + " is at the limit of " + FairExecutor.MOST_COMMANDS + " open commands or "
                                    + (FairExecutor.MOST_BYTES >> 20) + " MiB sent to them; let some end");
                }
                reader.read(bytes, this::frame);
            } catch (ProtocolException e) {
                broken = true;
                outlet.send(CommandRouter.refusal(String.valueOf(e.getMessage())));
                outlet.close();
            }
        }

        @Override
        public void closed() {
            if (counted) {
                counted = false;
                line.hold(-1, -held);
            }
            if (session != null) {
                session.closed();
            }
        }

        private boolean hold(long bytes) {
            held += bytes;
            return line.hold(0, bytes);
        }

        private void frame(byte type, byte[] payload) throws ProtocolException {
            if (type != Frame.HELLO && type != Frame.DATA) {
                hold(-Frame.HEADER - (long) payload.length);
            }
            if (session != null) {
                session.received(type, payload);
            } else if (type == Frame.HELLO) {
                Session opened = new Session(user, Invocation.decode(payload), outlet, line, isStuck);
                session = opened;
                line.execute(() -> start(opened));
            } else {
                throw new ProtocolException("the first message is malformed");
            }
        }
    }
}
