package dev.oarlock.agent;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.agent.data.NodeCaches;
import dev.oarlock.agent.data.SourceReader;
import dev.oarlock.agent.hardware.HardwareDiscovery;
import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.agent.health.HealthMonitor;
import dev.oarlock.agent.run.NodeRun;
import dev.oarlock.agent.run.NodeRuns;
import dev.oarlock.agent.run.RunSettings;
import dev.oarlock.agent.shell.AgentJobShells;
import dev.oarlock.agent.shell.PeerPort;
import dev.oarlock.agent.uplink.CommandForwarder;
import dev.oarlock.agent.uplink.Membership;
import dev.oarlock.agent.uplink.Uplink;
import dev.oarlock.agent.usage.UsageSampler;
import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.relay.CommandDispatcher;
import dev.oarlock.wire.relay.CommandRouter;
import dev.oarlock.wire.relay.Oarprint;
import dev.oarlock.wire.relay.RelaySocket;
import dev.oarlock.wire.shell.JobShells;
import dev.oarlock.wire.shell.Oarconnect;
import dev.oarlock.wire.shell.Oarrun;
import dev.oarlock.wire.shell.Oarsh;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node agent: it finds the hardware, connects to the server, and wires up the parts that run, sample and check
 * jobs.
 */
final class Agent implements Uplink.Client, NodeRuns.RunListener {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    private static final int COMMAND_THREADS = 2;

    private final AgentSettings settings;
    private final NvidiaSmi smi;
    private final String name;
    private final Uplink uplink;
    private final UsageSampler sampler;
    private final HealthMonitor health;
    private final NodeCaches caches;
    private final NodeRuns runs;
    private final @Nullable PeerPort peerPort;

    Agent(AgentSettings settings) throws IOException {
        this.settings = settings;
        RunSettings site = settings.site();
        Membership membership = membership(settings);
        // Before the agent has children, which under cgroup v2 would keep it from using its own cgroup.
        CgroupHierarchies hierarchies = membership.isLoginHost() || AgentSettings.NO_CGROUP.equals(settings.cgroup())
                ? CgroupHierarchies.none()
                : CgroupHierarchies.find(settings.cgroup(), site.supervisor());
        smi = NvidiaSmi.of(settings.file());
        List<Machine> machines = membership.isLoginHost() ? List.of() : machines(settings, membership.name(), smi);
        uplink = new Uplink(membership, machines.stream().map(Machine::name).toList());
        sampler = new UsageSampler(
                machines, KernelFiles.running(), smi, settings.file(), System::currentTimeMillis, uplink::send);
        health = new HealthMonitor(
                machines,
                KernelFiles.running(),
                smi,
                site.directory(),
                settings.file(),
                this::rediscover,
                this::accountsFault,
                uplink::send);
        caches = new NodeCaches(
                settings.cache(),
                machines.stream().map(Machine::name).toList(),
                new SourceReader(site.supervisor(), site.acceptsRoot()),
                uplink::send);
        runs = new NodeRuns(site, machines, hierarchies, caches, this);
        runs.start();
        health.start();
        sampler.start();
        name = membership.name();
        peerPort = settings.personal() || membership.isLoginHost()
                ? null
                : new PeerPort(site.directory(), peerAddress(settings, membership), runs);
        JobShells shells = new AgentJobShells(runs, uplink::locate);
        CommandDispatcher own = new CommandDispatcher(
                List.of(Oarprint::new, () -> new Oarsh(shells), () -> new Oarconnect(shells), () -> new Oarrun(shells)),
                COMMAND_THREADS);
        RelaySocket.bind(site.directory().resolve(RelaySocket.AGENT))
                .serve(new CommandRouter(own.names(), own, new CommandForwarder(uplink)));
        describe();
    }

    private static Membership membership(AgentSettings settings) throws IOException {
        Path directory = settings.site().directory();
        JoinToken token = settings.join();
        if (token != null) {
            return Membership.join(directory, settings.name(), token);
        }
        if (settings.personal()) {
            return Membership.local(directory, settings.name());
        }
        if (!Membership.exists(directory)) {
            LOG.warn(
                    "Waiting for a server to start in {}. If the server is on another host, get a token there with 'oar join-token', and run 'oar agent --join TOKEN' here",
                    directory);
        }
        while (!Membership.exists(directory)) {
            LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
        }
        return Membership.resume(directory, settings.name());
    }

    /** A cluster that was joined on loopback is all on this host, and so listens nowhere else. */
    private static Address peerAddress(AgentSettings settings, Membership membership) throws IOException {
        String listen = settings.listen();
        if (listen != null) {
            return Address.parse(listen, 0);
        }
        boolean loopback = !membership.isLocal()
                && membership.credential().servers().stream()
                        .allMatch(server -> server.host().matches("localhost|127[.\\d]+|::1"));
        return new Address(loopback ? "127.0.0.1" : "0.0.0.0", 0);
    }

    private static List<Machine> machines(AgentSettings settings, String name, NvidiaSmi smi) throws IOException {
        if (!settings.virtual().isEmpty()) {
            return settings.virtual().stream().map(Machine::declared).toList();
        }

        return List.of(new HardwareDiscovery(KernelFiles.running(), smi)
                .discover(name, settings.site().directory(), settings.reservedMemoryMb()));
    }

    private void describe() {
        List<Hello.OfferedNode> nodes = hello().nodes();
        if (nodes.isEmpty()) {
            LOG.info("This is a login host: it forwards commands, and runs no jobs");
        } else if (nodes.get(0).virtual()) {
            LOG.info("Virtual nodes on offer: {}", nodes.size());
        } else {
            Hardware host = nodes.get(0).hardware();
            LOG.info(
                    "{} offers {} cores, {} MB and {} GPUs",
                    host.name(),
                    host.cores(),
                    host.memoryMb(),
                    host.gpus().size());
            if (!nodes.get(0).unenforced().isEmpty()) {
                LOG.warn(
                        "Jobs here cannot be held to their {}",
                        String.join(", ", nodes.get(0).unenforced()));
            }
        }
    }

    /** Serves until the process ends, or the server refuses it for good. */
    void run() {
        uplink.run(this);
    }

    private Machine rediscover(Machine outdated) {
        try {
            Machine found = machines(settings, outdated.name(), smi).get(0);
            if (found.gpus().equals(outdated.gpus()) && found.absentCards().equals(outdated.absentCards())) {
                return outdated;
            }
            // Running jobs are bound to cores by their numbers, so only the GPUs may change.
            Machine changed = outdated.withGpusOf(found);
            LOG.info("The GPUs have changed: there are now {}", changed.gpus().size());
            runs.replace(changed);
            sampler.replace(changed);
            uplink.hangUp();
            return changed;
        } catch (IOException e) {
            LOG.warn("Cannot look at the GPUs again: {}", e.getMessage());
            return outdated;
        }
    }

    private Optional<Fault> accountsFault() {
        return runs.accounts().fault();
    }

    @Override
    public Set<String> brokenGpus() {
        return health.brokenGpus();
    }

    @Override
    public Hello hello() {
        return runs.hello(health::faults);
    }

    @Override
    public List<RunReport> forgotten() {
        return runs.forgotten();
    }

    @Override
    public void connected() {
        sampler.flush();
        caches.connected();
    }

    @Override
    public void reported(RunReport report) {
        uplink.send(report);
        Outcome outcome = report.outcome();
        if (outcome != null && outcome.cause().liftsByItself()) {
            health.hurry();
        }
    }

    @Override
    public void began(NodeRun run) {
        if (!run.spec().isNotice()) {
            sampler.began(run);
        }
    }

    @Override
    public void ended(NodeRun run) {
        if (!run.spec().isNotice()) {
            sampler.ended(run);
        }
    }

    @Override
    public OpeningMessage.@Nullable Endpoint endpoint(InetAddress local) {
        return peerPort == null ? null : peerPort.endpoint(local, name);
    }

    @Override
    public void obey(ToAgent message) {
        runs.obey(message);
    }
}
