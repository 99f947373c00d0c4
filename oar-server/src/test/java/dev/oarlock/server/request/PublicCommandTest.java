package dev.oarlock.server.request;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublicCommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
python train.py --api-key S | python
KEY=S OTHER='a b' ./run.sh S | ./run.sh
KEY="a S" run | run
'/my runs/a.sh' S | /my runs/a.sh
export KEY=S; run | export
KEY=$(echo S) run | ~~
KEY=a\\ S run | ~~
KEY=S | ~~
KEY=S;run | ~~
'run --key S' | ~~
""")
    void onlyTheProgramIsShown(String command, String shown) {
        assertThat(PublicCommand.of(command)).isEqualTo(shown);
    }

    @Test
    void theLongestCommandTakesNoStack() {
        assertThat(PublicCommand.of("A=b ".repeat(30_000) + "run")).isEqualTo("run");
    }
}
