package dev.oarlock.cli.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/**
 * Real daemons run real jobs while faults strike them. The seed fixes the jobs and the faults; how they interleave is
 * up to the kernel. The daemons' logs are in target/chaos. The properties make a long run: see benchmarks/chaos.
 */
class ChaosTest {
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int FAULTS = Integer.getInteger("chaos.faults", 5);
    private static final int JOBS = Integer.getInteger("chaos.jobs", 100);
    private static final Backend BACKEND = Backend.valueOf(System.getProperty("chaos.database", "MARIADB"));
    /** Some pass unnoticed, and some outlast the lease and the agents' patience. */
    private static final List<Long> FAULT_MILLIS = List.of(100L, 500L, 1000L, 1000L, 3000L, 3000L, 7000L, 12_000L);

    private final Path logs = Path.of("target", "chaos", BACKEND + "-" + SEED);
    private final AtomicInteger struck = new AtomicInteger();

    @Test
    void nothingIsLostRepeatedSharedOrLeaked() throws Exception {
        Needs.present(System.getProperty("user.name").equals("root"), "root");
        try (Site site = new Site(logs)) {
            site.start(BACKEND);
            Shell shell = site.shell();
            Witness witness = new Witness(shell);
            CompletableFuture<?> users = CompletableFuture.runAsync(() -> submitInStep(witness));
            try {
                if (site.servers.size() > 1) {
                    failOver(site.servers.get(0), site.servers.get(1), Fault.FREEZE, site.shell());
                    failOver(site.servers.get(1), site.servers.get(0), Fault.KILL, site.shell());
                }
                strike(site);
            } finally {
                struck.set(FAULTS);
            }
            users.join();

            await().atMost(Duration.ofMinutes(3).plusSeconds(JOBS / 5))
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(() -> assertThat(witness.unfinished())
                            .as(() -> shell.run("oarstat | head -n 20; oarnodes --summary")
                                    .toString())
                            .isZero());
            witness.check();
            assertThat(shell.run("timeout 100 oarsub --wait -l host=" + Site.NODES + " true")
                            .status())
                    .as("a job can have the whole cluster")
                    .isZero();
            System.out.println(FAULTS + " faults and " + witness.acknowledged() + " acknowledged jobs: all is well");
        }
    }

    /** Spreads the jobs over the faults, so that each fault finds some being submitted, started and ended. */
    private void submitInStep(Witness witness) {
        Random random = new Random(SEED);
        while (struck.get() < FAULTS || witness.acknowledged() < JOBS) {
            witness.submit(random);
            if (witness.acknowledged() > (long) JOBS * struck.get() / FAULTS) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(150));
            }
        }
    }

    private void failOver(Host leader, Host standby, Fault fault, Shell shell) {
        shell.until(
                () -> standby.log().lastIndexOf("Standing by") > standby.log().lastIndexOf("Taking commands"));
        long began = System.nanoTime();
        Runnable mend = fault.strike(leader, new Random(SEED));
        shell.ok("oarqueue --enable default");
        System.out.printf(
                "%s of the leader: the standby committed a command after %.1f s%n",
                fault, (System.nanoTime() - began) / 1e9);
        mend.run();
    }

    /** Every kind of fault comes before any comes again. */
    private void strike(Site site) throws IOException, InterruptedException {
        Random random = new Random(SEED);
        List<Fault> deck = new ArrayList<>();
        for (; struck.get() < FAULTS; struck.incrementAndGet()) {
            if (deck.isEmpty()) {
                deck.addAll(List.of(Fault.values()));
                Collections.shuffle(deck, random);
            }
            Fault fault = deck.remove(0);
            List<Host> exposed = site.hosts.stream().filter(fault::canStrike).toList();
            Host host = exposed.get(random.nextInt(exposed.size()));
            long millis = FAULT_MILLIS.get(random.nextInt(FAULT_MILLIS.size()));
            Files.writeString(
                    logs.resolve("faults.log"),
                    Instant.now() + " " + fault + " " + host.name + " for " + millis + " ms\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
            Runnable mend = fault.strike(host, random);
            Thread.sleep(millis);
            mend.run();
            Thread.sleep(random.nextInt(2000));
        }
    }
}
