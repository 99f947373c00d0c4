package dev.oarlock.server.store.accounting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.Ask;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.FakeClock;
import dev.oarlock.server.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TotalsTest {
    private static final ZoneId PARIS = ZoneId.of("Europe/Paris");
    private static final long HOUR = 3600;
    private static final long DAY = 24 * HOUR;

    /** Jobs start and end on multiples of this, so a meter that looks this often misses nothing. */
    private static final long TICK = 900;

    private static final String BY_MONTH = "SELECT month, user_name, ROUND(SUM(core_hours) * 3600),"
            + " ROUND(SUM(gpu_hours) * 3600000) FROM gpu_hours_by_month GROUP BY month, user_name ORDER BY 1, 2";

    @TempDir
    Path folder;

    /** Adds up what runs on the nodes, and never looks at the database. */
    private static final class Meter {
        final Map<String, long[]> byMonthAndUser = new TreeMap<>();

        void tick(Rig rig) {
            YearMonth month = YearMonth.from(Instant.ofEpochSecond(rig.now()).atZone(PARIS));
            for (String node : List.of("node1", "node2")) {
                for (RunSpec run : rig.nodes.liveOn(node)) {
                    RunSpec.HostShare host = run.hosts().stream()
                            .filter(each -> each.name().equals(node))
                            .findFirst()
                            .orElseThrow();
                    long[] sums = byMonthAndUser.computeIfAbsent(
                            month + " " + run.job().user(), key -> new long[2]);
                    sums[0] += TICK * host.cores().size();
                    sums[1] += TICK
                            * host.gpus().stream()
                                    .mapToLong(RunSpec.BoundGpu::thousandths)
                                    .sum();
                }
            }
            rig.advance(TICK);
        }

        List<String> rows() {
            return byMonthAndUser.entrySet().stream()
                    .map(row -> row.getKey() + " " + row.getValue()[0] + " " + row.getValue()[1])
                    .toList();
        }
    }

    private static JobRequestBuilder anyJob(Random random) {
        List<String> requests = List.of("core=1", "core=3", "gpu=1", "gpu=0.25", "host=1", "host=2/gpu=1");
        String request = requests.get(random.nextInt(requests.size())) + ",walltime=" + (2 + random.nextInt(3));
        return Rig.job(request, "sleep " + TICK * (1 + random.nextInt(12)) + "; exit " + random.nextInt(2))
                .types(random.nextInt(3) == 0 ? List.of("besteffort", "idempotent") : List.of());
    }

    @ParameterizedTest
    @EnumSource
    void totalsAreWhatTheNodesRanAcrossRestartsPreemptionAndAMonthsEnd(Backend backend) throws IOException {
        String settings = backend.setting() + "accounting_time_zone = Europe/Paris\n";
        try (Rig rig = new Rig(folder, settings, ClusterFile.uniform(2, 4, 2))) {
            rig.advance(30 * DAY + 14 * HOUR);
            Random random = new Random(7);
            Meter meter = new Meter();
            for (int tick = 0; tick < 50 || !rig.state().jobs().isEmpty(); tick++) {
                if (tick < 50 && tick % 2 == 0) {
                    Caller owner = random.nextBoolean() ? Rig.ANN : Rig.BOB;
                    rig.submit(owner, anyJob(random));
                }
                if (tick % 7 == 0) {
                    Accounting accounting = rig.service().accounting();
                    Stream.generate(() -> CompletableFuture.runAsync(accounting::rollUp))
                            .limit(2)
                            .toList()
                            .forEach(CompletableFuture::join);
                }
                if (tick % 20 == 10) {
                    rig.restart(0);
                }
                meter.tick(rig);
            }
            assertThat(Ask.rows(rig.service(), "SELECT DISTINCT end_cause FROM job_runs"))
                    .contains("PREEMPTED", "EXITED");
            assertThat(meter.byMonthAndUser).containsKeys("2031-03 ann", "2031-04 ann", "2031-04 bob");
            assertThat(Ask.rows(rig.service(), BY_MONTH)).isEqualTo(meter.rows());

            assertThat(rig.service().accounting().rollUp()).isZero();
            assertThat(rig.service().accounting().rebuild(Rig.ADMIN)).isGreaterThanOrEqualTo(25);
            assertThat(Ask.rows(rig.service(), BY_MONTH)).isEqualTo(meter.rows());

            checkPurging(rig);
            assertThat(Ask.rows(rig.service(), BY_MONTH)).isEqualTo(meter.rows());
        }
    }

    private static void checkPurging(Rig rig) {
        rig.advance(HOUR);
        long waiting = rig.submit(Rig.job("core=1", "true").held(true));
        Accounting accounting = rig.service().accounting();
        List<String> days = Ask.rows(rig.service(), "SELECT * FROM accounting ORDER BY 1, 3, 5, 6");
        assertThatThrownBy(() -> accounting.purge(Rig.ANN, rig.now())).hasMessageContaining("administrator");

        assertThat(accounting.purge(Rig.ADMIN, rig.now())).isGreaterThanOrEqualTo(25);

        assertThat(Ask.rows(rig.service(), "SELECT job_id FROM jobs")).containsExactly("" + waiting);
        assertThat(Ask.rows(rig.service(), "SELECT (SELECT COUNT(*) FROM spec), (SELECT COUNT(*) FROM allocation)"))
                .containsExactly("1 0");
        assertThat(Ask.rows(rig.service(), "SELECT * FROM accounting ORDER BY 1, 3, 5, 6"))
                .isEqualTo(days);
        assertThatThrownBy(() -> accounting.rebuild(Rig.ADMIN)).hasMessageContaining("have been deleted");
        assertThat(accounting.forgetDays(Rig.ADMIN, rig.now() + 2 * DAY)).isPositive();
    }

    @Test
    void aDayIsAsLongAsTheSitesClocksMakeIt() {
        Map<String, Long> hours = new HashMap<>();
        for (AccountingWindow window :
                AccountingWindow.over(FakeClock.START + 28 * DAY, FakeClock.START + 30 * DAY, PARIS)) {
            hours.put(window.name(), (window.end() - window.start()) / HOUR);
        }
        assertThat(hours)
                .isEqualTo(Map.of("2031-03-29", 24L, "2031-03-30", 23L, "2031-03-31", 24L, "2031-03", 31 * 24L - 1));
    }
}
