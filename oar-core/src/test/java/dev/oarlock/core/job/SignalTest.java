package dev.oarlock.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignalTest {
    @ParameterizedTest
    @CsvSource({"12,12,USR2", "SIGUSR1,10,USR1", "term,15,TERM", "SYS,31,SYS", "40,40,40"})
    void readsNamesAndNumbers(String typed, int number, String name) {
        assertThat(Signal.parse(typed).number()).isEqualTo(number);
        assertThat(Signal.parse(typed).name()).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource({"0,1 to 64", "65,1 to 64", "SIGTREM,did you mean TERM?"})
    void refusesOthers(String typed, String cause) {
        assertThatThrownBy(() -> Signal.parse(typed)).hasMessageContaining(cause);
    }
}
