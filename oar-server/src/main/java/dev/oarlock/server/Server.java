package dev.oarlock.server;

import dev.oarlock.server.agents.AgentPort;
import dev.oarlock.server.agents.Enrolment;
import dev.oarlock.server.backup.Backups;
import dev.oarlock.server.calendar.SteadyClock;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.importing.Importer;
import dev.oarlock.server.learning.Models;
import dev.oarlock.server.learning.Shadows;
import dev.oarlock.server.plugins.PluginFolder;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.CredentialTables;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Lease;
import dev.oarlock.server.store.ServerKey;
import dev.oarlock.server.web.WebServer;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.relay.RelayService;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server: the database, the scheduler on it, and the port for agents. */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    /** The last opened is the first closed. */
    private final Deque<AutoCloseable> parts;

    private final Lease lease;
    private final Backups backups;
    private final Scheduler scheduler;
    private final AgentPort port;
    private final Enrolment enrolment;
    private final WebServer web;
    private final Importer importer;

    private Server(Settings settings, Deque<AutoCloseable> parts) throws IOException, InterruptedException {
        this.parts = parts;
        Database database = keep(parts, Database.connect(settings.directory(), settings.database()));
        lease = keep(parts, Lease.acquire(database));
        PluginFolder plugins = keep(parts, PluginFolder.open(settings.plugins()));
        scheduler = keep(parts, new Scheduler(database, settings, plugins, SteadyClock.system()));
        plugins.problems().forEach(problem -> LOG.warn("{}", problem));
        Controller controller = scheduler.controller();
        backups = new Backups(database, settings.backups(), controller);
        backups.schedule(scheduler.routines());
        ServerKey.fetch(database, settings.directory().resolve(AgentPort.KEY_FILE));
        CredentialTables credentials = new CredentialTables(database, InstantSource.system());
        port = keep(
                parts,
                AgentPort.start(
                        settings.directory(),
                        settings.agentAddress().resolve(),
                        credentials,
                        controller::epoch,
                        scheduler.listener()));
        enrolment = new Enrolment(credentials, port, settings.agentAddress());
        importer = new Importer(scheduler.service(), controller, database);
        web = keep(parts, new WebServer(scheduler.service()));
        scheduler.start(port);
    }

    /** Returns when it takes commands and agents, which a standby does only once the leader has gone. */
    public static Server start(Settings settings) throws IOException, InterruptedException {
        Deque<AutoCloseable> parts = new ArrayDeque<>();
        try {
            return new Server(settings, parts);
        } catch (IOException | InterruptedException | RuntimeException e) {
            close(parts);
            throw e;
        }
    }

    private static <T extends AutoCloseable> T keep(Deque<AutoCloseable> parts, T part) {
        parts.push(part);
        return part;
    }

    public SchedulerService service() {
        return scheduler.service();
    }

    public boolean isStuck() {
        return scheduler.controller().isStuck();
    }

    public Models models() {
        return scheduler.models();
    }

    public Shadows shadows() {
        return scheduler.shadows();
    }

    public Backups backups() {
        return backups;
    }

    public Enrolment enrolment() {
        return enrolment;
    }

    public Importer importer() {
        return importer;
    }

    public WebServer web() {
        return web;
    }

    /** Where a user's own running job is, with the ticket that lets them into it. */
    public JobLocation locate(String user, long job) {
        return port.locate(state(), user, job);
    }

    /** From now on, the commands that agents pass on from other hosts are run too. */
    public void serveCommands(RelayService commands) {
        port.serveCommands(commands, this::state);
    }

    private State state() {
        return scheduler.controller().committed().state();
    }

    /** True after {@link #close}; false if the server can no longer work, and the process should exit. */
    public CompletableFuture<Boolean> stopped() {
        return scheduler
                .controller()
                .stopped()
                .applyToEither(lease.lost().thenApply(lost -> false), orderly -> orderly);
    }

    /** Jobs carry on. */
    @Override
    public synchronized void close() {
        close(parts);
    }

    private static void close(Deque<AutoCloseable> parts) {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("A part of the server did not stop cleanly", e);
            }
        }
    }
}
