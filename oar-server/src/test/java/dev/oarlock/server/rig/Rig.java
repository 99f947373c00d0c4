package dev.oarlock.server.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Request;
import dev.oarlock.server.Scheduler;
import dev.oarlock.server.admin.Administration;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.Commit;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.controller.PlanningFeed;
import dev.oarlock.server.decision.Inventory;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.plugins.PluginFolder;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobProgramBuilder;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The real scheduler on a real database, with a fake clock and fake hosts. Every method returns at rest. */
public final class Rig implements AutoCloseable {
    public static final Caller ANN = new Caller("ann", false, ZoneOffset.UTC);
    public static final Caller BOB = new Caller("bob", false, ZoneOffset.UTC);
    public static final Caller ADMIN = new Caller("root", true, ZoneOffset.UTC);

    private static final long TICK = 15;

    public final FakeClock clock = new FakeClock();
    public final FakeNodes nodes = new FakeNodes(clock);
    public final FakePower power = new FakePower(nodes, clock);
    public final List<String> notices = new CopyOnWriteArrayList<>();

    private final List<Consumer<Commit>> listeners = new ArrayList<>();
    private final Settings settings;
    private final Database database;
    private final PluginFolder plugins;
    private Scheduler scheduler;

    /** On H2, with nodes named node1 to nodeN. */
    public static Rig of(Path folder, int nodes, int cores, int gpus) {
        return new Rig(folder, "", ClusterFile.uniform(nodes, cores, gpus));
    }

    /** The configuration is the text of a file, to which {@link Backend#setting} can be added. */
    public Rig(Path folder, String configuration, List<Hardware> hosts) {
        settings = Settings.personal(folder, configuration);
        database = Database.open(folder, settings.database());
        plugins = PluginFolder.open(settings.plugins());
        hosts.forEach(nodes::install);
        start();
    }

    private void start() {
        scheduler = new Scheduler(database, settings, plugins, clock);
        listeners.forEach(scheduler.controller()::onCommit);
        nodes.dial(scheduler.listener());
        scheduler.startWithoutCalendar(nodes);
        settle();
    }

    /** A new server on the same database, so many seconds later. */
    public void restart(long downFor) {
        scheduler.close();
        clock.set(clock.now() + downFor);
        start();
    }

    /** It also hears the servers after a restart. */
    public void onCommit(Consumer<Commit> listener) {
        // The controller only logs a listener's exception, so a broken check would pass unseen.
        Consumer<Commit> loud = commit -> {
            try {
                listener.accept(commit);
            } catch (RuntimeException e) {
                throw new AssertionError(e);
            }
        };
        listeners.add(loud);
        controller().onCommit(loud);
    }

    public SchedulerService service() {
        return scheduler.service();
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Controller controller() {
        return scheduler.controller();
    }

    /** As of the last commit. */
    public State state() {
        return controller().committed().state();
    }

    public JobHistory history() {
        return new JobHistory(database);
    }

    public Database database() {
        return database;
    }

    public long now() {
        return clock.now();
    }

    /** Lets the controller and the nodes talk until neither has more to say. */
    public void settle() {
        do {
            controller().decide(tx -> true).join();
        } while (nodes.step());
    }

    /** Lets time pass, stopping wherever the controller or a node has something to do. */
    public void advance(long seconds) {
        settle();
        long until = clock.now() + seconds;
        while (clock.now() < until) {
            long next = Math.min(nodes.nextEnd(), controller().nextWake());
            clock.set(Math.max(clock.now() + 1, Math.min(until, next)));
            // Ends come before the cycle that the same second calls for.
            nodes.step();
            settle();
        }
    }

    /** The same, while recurrences come due and nodes are switched off and on, as Quartz would see to. */
    public void live(long seconds) {
        for (long left = seconds; left >= 0; left -= TICK) {
            service().recurrences().occurrences().catchUp();
            settle();
            if (settings.planning().energy().isOn()) {
                scheduler.powerSaver().check(power);
            }
            advance(Math.min(left, TICK));
        }
    }

    public Administration administration() {
        return service().administration(ADMIN);
    }

    /** The answer, or its refusal thrown. */
    public <T> T get(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            settle();
        }
    }

    public void change(Consumer<Transaction> change) {
        get(controller().decide(tx -> {
            change.accept(tx);
            return true;
        }));
    }

    public static JobProgramBuilder program(String command) {
        return JobProgram.of(command, "/work");
    }

    public static JobArray array(int size) {
        return new JobArray(size, List.of(), null);
    }

    /** A job with one {@code -l} value. */
    public static JobRequestBuilder job(String request, String command) {
        return job(request, program(command).build());
    }

    public static JobRequestBuilder job(String request, JobProgram program) {
        return JobRequest.of(program).alternatives(List.of(Request.parse(request, notice -> {})));
    }

    /** Returns the first job's id. */
    public long submit(Caller caller, JobRequestBuilder job) {
        return get(service().submissions().submit(caller, job.build(), notices::add))
                .firstJob();
    }

    public long submit(JobRequestBuilder job) {
        return submit(ANN, job);
    }

    public long submit(String request, String command, String... types) {
        return submit(job(request, command).types(List.of(types)));
    }

    public void delete(long id) {
        assertThat(get(service().control().delete(ADMIN, List.of(id))).get(0).refusal())
                .isEmpty();
    }

    public void declare(String node, NodeStatus.Mode mode) {
        change(tx -> Inventory.declare(tx, tx.nodes().named(node).orElseThrow(), mode));
    }

    /** As the tables have it. */
    public JobRecord stored(long id) {
        return history().job(id).orElseThrow();
    }

    public JobState state(long id) {
        return stored(id).state();
    }

    public NodeStatus node(String name) {
        return state().nodes().named(name).orElseThrow().status();
    }

    public List<String> hostsOf(long id) {
        return state().nodes().hostsOf(stored(id).requireRun()).stream()
                .map(RunSpec.HostShare::name)
                .toList();
    }

    public List<String> eventTypes(long id) {
        return history().events(List.of(id)).get(id).stream()
                .map(Event::type)
                .filter(Objects::nonNull)
                .toList();
    }

    /** What was read by increments is what a full read finds. */
    public void checkAgainstFullRead() {
        CommittedState incremental = controller().committed();
        try (Store store = new Store(database, 0)) {
            PlanningFeed feed = new PlanningFeed(settings.planning());
            feed.feed(store.readAll(), store.state());
            assertThat(incremental.state()).isEqualTo(store.state());
            assertThat(incremental.snapshot()).isEqualTo(feed.snapshot());
        }
    }

    @Override
    public void close() throws IOException {
        try (database;
                plugins;
                Scheduler last = scheduler) {
            if (!last.controller().stopped().isDone()) {
                settle();
                checkAgainstFullRead();
            }
        }
    }

    public static List<Dependency> after(Long... parents) {
        return Dependency.on(Dependency.Milestone.END, List.of(parents));
    }

    public static List<Dependency> afterOk(Long... parents) {
        return Dependency.on(Dependency.Milestone.SUCCESS, List.of(parents));
    }
}
