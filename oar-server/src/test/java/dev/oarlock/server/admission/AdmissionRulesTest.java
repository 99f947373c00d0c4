package dev.oarlock.server.admission;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admin.AdmissionRules;
import dev.oarlock.server.admin.Queues;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.service.Amendments;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.view.AdmissionRuleView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AdmissionRulesTest {
    private Rig rig;
    private List<AdmissionRule> defaults;

    @BeforeAll
    void open(@TempDir Path folder) {
        rig = Rig.of(folder, 2, 8, 2);
        rig.get(rig.administration()
                .queues()
                .add(
                        "long",
                        new Queues.QueueEdit(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty())));
        defaults = rig.state().rules().admission();
    }

    @AfterEach
    void reset() {
        rig.change(tx -> tx.put(tx.state().rules().withAdmission(defaults)));
        rig.state().jobs().all().forEach(job -> rig.delete(job.id()));
        rig.notices.clear();
    }

    @AfterAll
    void close() throws IOException {
        rig.close();
    }

    private AdmissionRuleView add(int priority, String condition, String action) {
        return rig.get(rig.administration()
                .admission()
                .add(new AdmissionRules.RuleEdit(
                        Optional.of(priority),
                        Optional.empty(),
                        Optional.of(condition),
                        Optional.of(action),
                        Optional.of("the site says so"))));
    }

    private String admitted(String request) {
        JobRecord job = rig.stored(rig.submit(job(request, "true").held(true)));
        return job.demand().planned().get(0).text() + " " + job.demand().queue() + " "
                + job.spec().project() + " " + job.types().texts();
    }

    @ParameterizedTest(name = "if {0} then {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            hours > 24            | set queue=long          | core=1,walltime=25 | /core=1,walltime=25:0:0 long default []
            hours > 24            | set queue=long          | core=1,walltime=24 | /core=1,walltime=24:0:0 default default []
            user = ann            | SET project = 'vision'  | core=1             | /core=1,walltime=2:0:0 default vision []
            gpus >= 4             | set type=besteffort     | gpu=BEST           | /gpu=BEST,walltime=2:0:0 besteffort default [besteffort]
            gpus = 0.5            | default walltime=30m    | gpu=0.5            | /gpu=0.5,walltime=0:30:0 default default []
            ""                    | default walltime=30m    | core=1,walltime=1  | /core=1,walltime=1:0:0 default default []
            ""                    | default resources=gpu=1 | walltime=1         | /gpu=1,walltime=1:0:0 default default []
            gpu_hours > 10        | cap walltime=5          | gpu=2,walltime=6   | /gpu=2,walltime=5:0:0 default default []
            hosts = 2             | cap walltime=1          | core=9             | /core=9,walltime=1:0:0 default default []
            type_noop = 'NO'      | require node2           | core=1             | {host='node2'}/core=1,walltime=2:0:0 default default []
            """)
    void actsOnAJobThatMeetsItsCondition(String condition, String action, String request, String result) {
        add(0, condition, action);
        assertThat(admitted(request).replace(" = ", "=")).isEqualTo(result);
    }

    @ParameterizedTest(name = "if {0} then {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            gpu > 1             | refuse              | did you mean gpus
            interactive = 'yse' | refuse              | 'YES' or 'NO'
            queue = 'lnog'      | refuse              | did you mean long
            cores > 'many'      | refuse              | is a number
            ""                  | set queue=lnog      | did you mean long
            ""                  | set type=exotic     | no job type
            ""                  | cap walltime=soon   | not a walltime
            ""                  | require colour = 1  | no property
            ""                  | eval $queue = 'x';  | not an action
            """)
    void aBadRuleIsRefusedWithItsCause(String condition, String action, String cause) {
        assertThatThrownBy(() -> add(0, condition, action))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(cause);
        assertThat(rig.state().rules().admission()).isEqualTo(defaults);
    }

    @Test
    void eachRuleSeesWhatThoseOfHigherPriorityDid() {
        AdmissionRuleView last = add(1, "queue = 'long' AND cores > 1", "refuse");
        add(2, "hours > 24", "set queue=long");
        assertThatThrownBy(() -> admitted("core=2,walltime=30"))
                .hasMessage("the site says so (admission rule " + last.id() + ")");
        assertThatThrownBy(() -> rig.get(rig.administration().queues().remove("long")))
                .hasMessageContaining("admission rule");
    }

    @Test
    void aChangeCannotTakeAJobRoundTheRules() {
        add(0, "gpus > 1", "refuse");
        long id = rig.submit(job("gpu=1", "true").held(true));
        Amendments.JobEdit wider =
                new Amendments.JobEdit(List.of(Request.stored("/gpu=2")), Optional.empty(), Optional.empty(), null);
        assertThatThrownBy(() -> rig.service().amendments().amend(Rig.ANN, List.of(id), wider, notice -> {}))
                .hasMessageContaining("the site says so");
    }

    @Test
    void aNewSiteHasOarsDefaults() {
        assertThatThrownBy(() -> rig.submit(job("core=1", "true").queue("admin")))
                .hasMessageContaining("for administrators");
        JobProgram shell = Rig.program("").interactive(true).build();
        assertThat(rig.stored(rig.submit(job("core=1,walltime=20", shell))).walltime())
                .isEqualTo(12 * 3600);
        assertThat(rig.notices).singleElement().asString().contains("cut to 12:0:0");
        JobRequestBuilder reservation = job("core=1", "true").reservedFor(rig.now() + 3600);
        rig.submit(reservation);
        rig.submit(reservation);
        assertThatThrownBy(() -> rig.submit(reservation)).hasMessageContaining("two reservations");
        assertThat(rig.state(rig.submit(Rig.BOB, reservation))).isEqualTo(JobState.WAITING);
    }
}
