package dev.oarlock.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

class DirectiveTest {
    private static final CommandSpec COMMAND = CommandSpec.forAnnotatedObject(new Oarsub());
    private static final CommandSpec ALLOWED = CommandSpec.forAnnotatedObject(new JobOptions());

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            `#OAR -l core=2`                          ¦ --resource=core=2
            `#OAR -lgpu=1`                            ¦ --resource=gpu=1
            `#OAR\t--reso   core=16, walltime=48  `   ¦ --resource=core=16, walltime=48
            `#OAR --name=train`                       ¦ --name=train
            `#OAR -n Tuning of my model`              ¦ --name=Tuning of my model
            `#OAR -n train.py|lr=0.1,bs=8`            ¦ --name=train.py|lr=0.1,bs=8
            `#OAR -n Ada's run#2 # the second`        ¦ --name=Ada's run#2
            `#OAR -n "a -q b # c"`                    ¦ --name=a -q b # c
            `#OAR -p gpu='YES' and gpumem>='24000'`   ¦ --property=gpu='YES' and gpumem>='24000'
            `#OAR -p "gpu='YES'"`                     ¦ --property=gpu='YES'
            `#OAR -p "a"=rack or host="b"`            ¦ --property="a"=rack or host="b"
            `#OAR -p model='p #1' # the old cards`    ¦ --property=model='p #1'
            `#OAR -t 'timesharing=user,*'`            ¦ --type=timesharing=user,*
            `#OAR --notify exec:/bin/tell -q now`     ¦ --notify=exec:/bin/tell -q now
            `#OAR --hold # until the data is there`   ¦ --hold
            """)
    void aLineIsOneOptionAndTheRestOfTheLine(String line, String argument) {
        assertThat(scan(line)).containsExactly(argument);
    }

    @ParameterizedTest
    @ValueSource(strings = {"##OAR -l core=2", "# OAR -l core=2", " #OAR -l core=2", "#OARS", "#OAR", "#OAR # -q a"})
    void otherLinesAreNotDirectives(String line) {
        assertThat(scan(line)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            `#OAR --projet demo`               ¦ did you mean --project?
            `#OAR -l gpu=1 --project demo`     ¦ one option per line
            `#OAR --hold -q default`           ¦ one option per line
            `#OAR -r 2031-01-01 00:00:00`      ¦ give it on the command line
            `#OAR --time=1:00:00`              ¦ write -l walltime=
            `#OAR -q`                          ¦ -q needs a value
            `#OAR --hold yes`                  ¦ takes no value
            `#OAR options follow`              ¦ start it with ##
            """)
    void aMistakeIsRefusedWithItsLine(String line, String cause) {
        assertThatThrownBy(() -> scan("#!/bin/sh\n" + line)).hasMessageContainingAll("job.sh, line 2: ", cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {" #OAR -l core=2", "#oar -l core=2", "#OAR-l core=2", "#OAR: -n a", "#SBATCH --gpus=1"})
    void aLineThatWasMeantAsAnOptionIsPointedOut(String line) {
        assertThat(Directive.overlooked("job.sh", line.getBytes(UTF_8)))
                .get()
                .asString()
                .contains("ignored");
    }

    @ParameterizedTest
    @ValueSource(strings = {"##OAR -l core=2", "# OAR -l core=2", "#SBATCH --gpus=1\n#OAR -l gpu=1"})
    void aLineThatIsSwitchedOffOrForAnotherSchedulerTooIsNot(String script) {
        assertThat(Directive.overlooked("job.sh", script.getBytes(UTF_8))).isEmpty();
    }

    @Test
    void theWholeFileIsReadHoweverItWasSaved() {
        assertThat(scan("\ufeff#OAR -n first\r\nset -e\r\n\r\n#OAR\u00a0-q last\r"))
                .containsExactly("--name=first", "--queue=last");
    }

    @Test
    void anotherEncodingMattersOnlyInADirective() {
        assertThat(scan("# été\n#OAR -n a # été\n".getBytes(StandardCharsets.ISO_8859_1)))
                .containsExactly("--name=a");
        assertThatThrownBy(() -> scan("#OAR -n été".getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> scan("#OAR -n a".getBytes(StandardCharsets.UTF_16)))
                .hasMessageContaining("UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            ./job.sh 42          ¦ ./job.sh      ¦ '/a b' 42
            ` './my job.sh' x`   ¦ ./my job.sh   ¦ '/a b' x
            my\\ job.sh>log      ¦ my job.sh     ¦ '/a b'>log
            """)
    void theScriptIsTheCommandsFirstWord(String line, String program, String moved) {
        assertThat(new CommandText(line).program()).isEqualTo(program);
        assertThat(new CommandText(line).withProgram("/a b").line()).isEqualTo(moved);
    }

    private static List<String> scan(String script) {
        return scan(script.getBytes(UTF_8));
    }

    private static List<String> scan(byte[] script) {
        return Directive.scan("job.sh", script, COMMAND, ALLOWED).stream()
                .map(Directive::argument)
                .toList();
    }
}
