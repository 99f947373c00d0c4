package dev.oarlock.server.admin;

import static dev.oarlock.server.rig.Rig.job;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.results.GpuDay;
import dev.oarlock.server.results.UsageTotal;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.service.Amendments;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.state.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SiteFilesTest {
    private static final String HOSTS = """
name,cpus,cores,memory_mb,gpus,gpu_model
node1,1,8,8192,2,A100
node2,1,8,8192,2,V100
node3,1,8,8192,2,V100
""";

    @TempDir
    Path folder;

    private Rig rig;

    @BeforeEach
    void open() {
        rig = new Rig(folder, "", ClusterFile.parse(HOSTS));
    }

    @AfterEach
    void close() throws IOException {
        rig.close();
    }

    private SiteFiles.Plan plan(String text) {
        return rig.get(rig.administration().site().plan("f", text.getBytes(UTF_8)));
    }

    private void apply(String text) {
        rig.get(rig.administration().site().apply(plan(text)));
    }

    private long submit(String project, String request, String command) {
        return rig.submit(job(request, command).project(project));
    }

    private String why(long id) {
        return rig.service().jobs().explain(id).orElseThrow().text(ZoneOffset.UTC, rig.now());
    }

    private Balances.Balance balance() {
        return rig.service().budgets().all("ann").get(0);
    }

    @Test
    void theExampleComesBackFromItsExport() throws IOException {
        apply(Files.readString(Path.of("../etc/site.yaml"))
                .replace("node[1-3]", "node[1-2]")
                .replace("node4", "node3"));
        String exported = rig.administration().site().export();
        Rules applied = rig.state().rules();
        assertThat(plan(exported).changes()).isEmpty();
        assertThat(plan("\uFEFF"
                                + exported.replace("\n", "\r\n")
                                        .replace("gpu_hours:", "GPU-Hours:")
                                        .replace("2031-05-22", "2031/5/22"))
                        .changes())
                .isEmpty();
        rig.restart(1);
        assertThat(rig.state().rules()).isEqualTo(applied);
        assertThat(rig.administration().site().export())
                .isEqualTo(exported)
                .contains("node3: {owned_by: vision, room: B2}");
        rig.checkAgainstFullRead();
    }

    @Test
    void everyMistakeIsNamedByItsLineAndNothingChanges() {
        Rules before = rig.state().rules();
        assertThatThrownBy(() -> plan("""
queues:
  default: {policy: fifoo}
  besteffort: {priorty: 0}
projects: {vision: }
quotas:
  - {project: visoin, gpus: 2}
  - {each: user, gpus: many}
budgets:
  - {gpu_hours: 5, from: 03/04/2031, until: 2031-05-01}
rules:
  - {if: hours > 3, then: cap waltime=3h}
nodes:
  node9: {owned_by: vision}
  node1: {rom: B1}
"""))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll(
                        "8 mistakes",
                        "f:2: ",
                        "no policy 'fifoo'",
                        "f:3: ",
                        "priority?",
                        "f:6: there is no project",
                        "f:7: ",
                        "f:9: ",
                        "f:11: ",
                        "f:13: there is no host",
                        "f:14: there is no property");
        assertThat(rig.state().rules()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "# nothing",
                "- a",
                "queues:\n\tdefault: {}",
                "a: &a [*a]",
                "quotas: 3",
                "quotas: [[]]",
                "queues: {}",
                "projects: {a: , A: }",
                "quotas: []\n---\nquotas: []",
                "shares: [{user: a, weight: 0}]"
            })
    void whatIsNoSiteFileIsRefused(String text) {
        assertThatThrownBy(() -> plan(text)).isInstanceOf(Refusal.class).hasMessageContaining("nothing is changed");
    }

    @Test
    void removalsComeFirstAndDoubtsAreTold() {
        apply("quotas: [{each: user, gpus: 2}]\nproperties: {owner: text}");
        SiteFiles.Plan plan =
                plan("quotas: [{user: rooot, gpu_model: A10, gpus: 1}]\nrules: [{then: \"require owner != 'x'\"}]");
        assertThat(plan.changes().get(0).text()).isEqualTo("remove quotas: {each: user, gpus: 2}");
        assertThat(String.join("\n", plan.warnings()))
                .contains("did you mean root?", "did you mean A100?", "f:2: no host matches", "OR owner IS NULL");
        rig.get(rig.administration().site().apply(plan));
        assertThatThrownBy(() -> rig.submit("core=1", "true"))
                .hasMessageContainingAll("fits the cluster", "admission rule", "owner");
    }

    @Test
    void rulesActInTheOrderOfTheFile() {
        String first = "  - {then: set project=a}\n";
        String second = "  - {then: set project=b}\n";
        apply("rules:\n" + first + second);
        apply("rules:\n" + second + first);
        assertThat(rig.stored(rig.submit("core=1", "true")).spec().project()).isEqualTo("a");
    }

    @Test
    void aListedProjectIsForItsMembers() {
        apply(
                "projects: {Vision: {users: ann}, speech: {users: [ann, bob]}, open: }\nqueues: {default: , besteffort: , admin: , long: {users: [bob]}}");
        assertThat(rig.stored(rig.submit(Rig.BOB, job("core=1", "true").queue("LONG")))
                        .spec()
                        .project())
                .isEqualTo("speech");
        assertThat(rig.stored(submit("vision ", "core=1", "true")).spec().project())
                .isEqualTo("vision ");
        assertThatThrownBy(() -> submit("visoin", "core=1", "true")).hasMessageContaining("did you mean Vision?");
        assertThatThrownBy(() -> submit("default", "core=1", "true")).hasMessageContaining("several projects");
        assertThatThrownBy(() -> rig.submit(Rig.BOB, job("core=1", "true").project("vision")))
                .hasMessageContaining("not a member");
        assertThatThrownBy(
                        () -> rig.submit(job("core=1", "true").project("open").queue("long")))
                .hasMessageContaining("only for bob");
        apply("default_projects: {ann: Vision}");
        assertThat(rig.stored(rig.submit("core=1", "true")).spec().project()).isEqualTo("Vision");
    }

    @Test
    void aBudgetCountsRunningJobsByModelAndFillsAgain() {
        apply("budgets: [{project: p, gpu_hours: 4}]\ngpu_weights: {a100: 2}");
        long first = submit("P", "{gpu_model='A100'}/gpu=1,walltime=2h", "sleep 3600");
        long second = submit("p", "{gpu_model='V100'}/gpu=1,walltime=2h", "sleep 7000");
        assertThat(rig.state(first)).isEqualTo(JobState.RUNNING);
        assertThat(why(second))
                .contains(
                        "budget of project p (4 GPU-hours a month) has 0.0 left beside what running jobs hold, and the job needs 2.0 for its walltime, so it waits");
        assertThat(rig.notices)
                .anyMatch(notice -> notice.contains("4.0 left"))
                .anyMatch(notice -> notice.contains("so it will wait"));
        assertThat(rig.state(submit("p", "core=1", "sleep 10"))).isEqualTo(JobState.RUNNING);
        rig.advance(3610);
        assertThat(rig.state(second)).isEqualTo(JobState.RUNNING);
        assertThatThrownBy(() -> rig.get(rig.service().walltimes().change(Rig.ANN, second, was -> was + 60)))
                .hasMessageContaining("a budget");
        rig.advance(7100);
        rig.restart(1);
        assertThat(balance().used()).isCloseTo(2 + 7000 / 3600.0, within(0.01));
        long third = submit("p", "gpu=1", "sleep 10");
        long refill = balance().period().end();
        assertThat(rig.service().jobs().require(third).scheduledStart()).isEqualTo(refill);
        rig.advance(refill - rig.now() + 5);
        assertThat(rig.stored(third).startTime()).isEqualTo(refill);
        rig.checkAgainstFullRead();
    }

    @Test
    void aJobThatItsBudgetCannotCoverWaitsAndHoldsUpNobody() {
        apply("budgets: [{each: project, gpu_hours: 500}]");
        long endless = submit("p", "gpu=1,walltime=8760h", "true");
        long modest = submit("p", "gpu=1,walltime=1h", "sleep 100");

        assertThat(why(endless)).contains("the job needs 8760.0 for its walltime, so it waits");
        assertThat(rig.state(modest)).isEqualTo(JobState.RUNNING);
        assertThat(rig.service().budgets().of("ann"))
                .extracting(balance -> balance.holder().brief())
                .contains("project p");
    }

    @Test
    void theBudgetOfAWaitingJobIsShownThoughItsProjectWasClosed() {
        rig.submit(job("gpu=1", "true").project("old").held(true));
        apply("projects: {new: {users: [ann]}}\nbudgets: [{each: project, gpu_hours: 5}]");

        assertThat(rig.service().budgets().of("ann"))
                .extracting(balance -> balance.holder().brief())
                .contains("project old", "project new");
    }

    @Test
    void aDemotedJobIsToldOfTheQuotaThatHoldsItUp() {
        apply(
                "budgets: [{each: user, gpu_hours: 0, over: besteffort}]\nquotas: [{each: user, queue: besteffort, gpus: 1}]");
        submit("p", "gpu=1", "sleep 100");

        assertThat(why(submit("p", "gpu=1", "true"))).contains("Quota");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
budgets: [{each: project, gpu_hours: 1}]                             | anyone can make up a project
projects: {a: {}}~budgets: [{project: a, gpu_hours: 1}]              | default, which has no budget
projects: {vision: {}}~rules: [{if: project = 'visoin', then: set type=idempotent}] | did you mean vision?
rules: [{if: group IN ('rot'), then: set type=idempotent}]           | knows no Unix group
shares: [{user: root, weight: 2, until: 2001-01-01}]                 | has passed
projects: {a: {}}~nodes: {node1: {owned_by: a}}                      | anyone can use it
""")
    void anEntryThatMayNotDoWhatItSeemsToIsPointedOut(String file, String warning) {
        assertThat(plan(file.replace('~', '\n')).warnings())
                .singleElement()
                .asString()
                .contains(warning);
    }

    @Test
    void aListWithNoMembersIsAMistakeAndSoIsADefaultThatIsClosed() {
        assertThatThrownBy(() -> plan("projects:\n  a: {users: []}\n  b: {users: [root]}\ndefault_projects: {ann: b}"))
                .hasMessageContainingAll(":2: with no members", ":4: ann is not a member of b");
    }

    @Test
    void theDefaultRulesAreTheSameHoweverTheyAreSpaced() {
        assertThat(plan(rig.administration()
                                .site()
                                .export()
                                .replace("administrator", " administrator")
                                .replace("for  administrator", "for administrator")
                                .replace("an  administrator", "an administrator"))
                        .changes())
                .isEmpty();
    }

    @Test
    void aNewBudgetStartsFromWhatItsPeriodHasSeen() {
        submit("p", "gpu=2,walltime=2h", "sleep 3600");
        rig.submit(job("gpu=1,walltime=2h", "sleep 3600").project("p").types(List.of("besteffort")));
        rig.advance(3700);
        apply("budgets: [{each: project, gpu_hours: 10}]");
        assertThat(balance().holder().brief()).isEqualTo("project default");
        assertThat(rig.service().budgets().all("ann").get(1).used()).isCloseTo(2, within(0.01));
        apply("budgets: [{each: project, gpu_hours: 1}]");
        assertThat(rig.state(submit("p", "gpu=1", "true"))).isEqualTo(JobState.WAITING);
    }

    @Test
    void overALendingBudgetAJobBorrowsAndComesBackIfPreempted() {
        apply("budgets: [{user: ann, gpu_hours: 0, over: besteffort}]");
        long borrower = rig.submit("host=3/gpu=2,walltime=1h", "sleep 3000");
        assertThat(rig.service().jobs().require(borrower).reason()).contains("runs as best effort");
        rig.restart(1);
        long owner = rig.submit(Rig.BOB, job("gpu=1", "sleep 100"));
        rig.advance(30);
        assertThat(rig.state(owner)).isEqualTo(JobState.RUNNING);
        assertThat(why(borrower)).contains("is used up, so it runs as best effort");
        rig.advance(3300);
        assertThat(rig.stored(borrower).succeeded()).isTrue();
    }

    @Test
    void ownNodesComeFirstAreOutsideTheQuotaAndAreOnlyLentToOthers() {
        apply("projects: {vision: , speech: }\nnodes: {node3: {owned_by: Vision}}\nquotas: [{each: project, gpus: 1}]");
        long borrower = rig.submit(
                Rig.BOB,
                job("{host='node3'}/gpu=2", "sleep 1000").project("speech").types(List.of("besteffort")));
        assertThat(rig.state(borrower)).isEqualTo(JobState.RUNNING);
        assertThatThrownBy(() -> submit("speech", "{host='node3'}/gpu=1", "true"))
                .hasMessageContaining("-t besteffort");
        long own = submit("vision", "gpu=2", "sleep 1000");
        long general = submit("vision", "gpu=1", "sleep 1000");
        long over = submit("vision", "gpu=1", "sleep 1000");
        rig.advance(30);
        assertThat(rig.hostsOf(own)).containsExactly("node3");
        assertThat(rig.state(borrower)).isEqualTo(JobState.ERROR);
        assertThat(rig.state(general)).isEqualTo(JobState.RUNNING);
        assertThat(why(over)).contains("Quota of 1 GPU for project vision");
        assertThat(rig.notices).isEmpty();
    }

    @Test
    void aFullQuotaOfOneModelSendsJobsToTheOthers() {
        apply("quotas: [{each: user, gpu_model: v100, gpus: 1}]");
        List<Long> jobs = IntStream.range(0, 4)
                .mapToObj(unused -> rig.submit("gpu=1", "sleep 100"))
                .toList();
        assertThat(jobs.subList(0, 3))
                .extracting(id -> rig.hostsOf(id).get(0))
                .filteredOn("node1"::equals)
                .hasSize(2);
        assertThat(why(jobs.get(3))).contains("1 GPU on v100");
    }

    @Test
    void aWeightEndsWithItsLastDay() {
        LocalDate today = LocalDate.ofInstant(Instant.ofEpochSecond(rig.now()), ZoneOffset.UTC);
        apply("shares: [{user: Ann, weight: 2}, {user: ann, weight: 5, until: " + today + "}]");
        Function<Long, Integer> weight = time -> rig.controller()
                .committed()
                .snapshot()
                .site()
                .fairShareAt(time)
                .weights()
                .ofUser("ann");
        long midnight = today.plusDays(1).atStartOfDay(ZoneOffset.UTC).toEpochSecond();
        assertThat(List.of(weight.apply(midnight - 1), weight.apply(midnight))).containsExactly(5, 2);
    }

    @Test
    void aCapBindsALongerWalltime() {
        apply("rules: [{if: hours > 3, then: cap walltime=3h}]");
        long id = rig.submit("core=1,walltime=1h", "sleep 3000");
        assertThat(rig.get(rig.service().walltimes().status(id)).possibleIncrease())
                .hasValue(7200);
        assertThatThrownBy(() -> rig.get(rig.service().walltimes().change(Rig.ANN, id, was -> 4 * 3600)))
                .hasMessageContainingAll("admission rule", "3:0:0");
        assertThat(rig.get(rig.service().walltimes().change(Rig.ANN, id, was -> 3 * 3600))
                        .walltime())
                .isEqualTo(3 * 3600);
    }

    @Test
    void billsHaveOneSpellingAndPeriodsAddUp() {
        Stream.of("Tiny", "tiny ").forEach(project -> submit(project, "gpu=1,walltime=50h", "sleep 170000"));
        long start = rig.now();
        rig.advance(171_000);
        Accounting accounting = rig.service().accounting();
        List<UsageTotal> whole = accounting.totals(UsageTotal.By.PROJECT, 0, rig.now());
        assertThat(whole).extracting(UsageTotal::name).containsExactly("Tiny");
        long cut = start + 100_000;
        assertThat(accounting.totals(UsageTotal.By.USER, 0, cut).get(0).gpuHours()
                        + accounting.totals(UsageTotal.By.USER, cut, rig.now() + 1).stream()
                                .mapToDouble(UsageTotal::gpuHours)
                                .sum())
                .isCloseTo(whole.get(0).gpuHours(), within(1e-6));
        assertThat(accounting.gpuDays(0, rig.now()).stream()
                                .mapToLong(GpuDay::gpuMilliseconds)
                                .sum()
                        / 3.6e6)
                .isCloseTo(whole.get(0).gpuHours(), within(1e-6));
    }

    @Test
    void exportedValuesGoThirtyDaysAfterTheEnd() {
        long exporting = rig.submit(job("core=1", "false")
                .variables(Map.of("KEY", "secret"))
                .commandLine("oarsub --export KEY=secret false"));
        long plain = rig.submit("core=1", "false");
        rig.advance(29 * 86_400);
        rig.service().accounting().eraseOldVariables();
        assertThat(rig.history().payload(rig.stored(exporting).spec()).variables())
                .containsKey("KEY");
        rig.advance(2 * 86_400);
        rig.service().accounting().eraseOldVariables();
        assertThat(rig.database()
                        .<List<String>>read(
                                handle -> handle.select("SELECT CONCAT(variables, command_line) FROM spec_private")
                                        .mapTo(String.class)
                                        .list()))
                .noneMatch(row -> row.contains("secret"));
        LongFunction<Submitted> again = id ->
                rig.get(rig.service().submissions().resubmit(Rig.ANN, id, Amendments.JobEdit.NONE, null, notice -> {}));
        assertThatThrownBy(() -> again.apply(exporting)).hasMessageContaining("have been erased");
        assertThat(rig.get(rig.service().control().requeue(Rig.ANN, List.of(exporting)))
                        .get(0)
                        .refusal())
                .isPresent();
        assertThat(again.apply(plain).firstJob()).isGreaterThan(plain);
    }

    @Test
    void freeGpusAreThoseThatAJobCouldGet() {
        rig.submit("{host='node1'}/core=8", "sleep 100");
        rig.get(rig.administration()
                .nodes()
                .set(
                        List.of("node2"),
                        new NodeSettings.NodeEdit(Optional.empty(), Optional.of("repair"), Set.of(), Map.of())));
        assertThat(rig.service().cluster().nodes())
                .extracting(node -> node.free(Pool.Kind.GPU))
                .containsExactly(0L, 0L, 2000L);
    }
}
