package dev.oarlock.core.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostListTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpu[08-10,12],login | gpu08 gpu09 gpu10 gpu12 login
            n[9-11]             | n9 n10 n11
            n[3,1-2],m1,n4      | n3 n1 n2 m1 n4
            n[09,9]             | n09 n9
            a.example.org       | a.example.org
            """)
    void foldsAndExpandsInOrder(String list, String hosts) {
        assertThat(HostList.expand(list)).containsExactly(hosts.split(" "));
        assertThat(HostList.fold(List.of(hosts.split(" ")))).isEqualTo(list);
    }

    @Test
    void anyNamesComeBackAsTheyWere() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            List<String> hosts = Stream.generate(
                            () -> List.of("n", "n0", "r1n", "", "x-").get(random.nextInt(5))
                                    + random.nextInt(12)
                                    + (random.nextInt(9) == 0 ? "a" : ""))
                    .limit(1 + random.nextInt(12))
                    .toList();
            assertThat(HostList.expand(HostList.fold(hosts))).isEqualTo(hosts);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"n[1-", "n]", "n[2-1]", "n[]", "n[a]", "n[1-999999999]", "a[1-999]b[1-999]"})
    void refusesWhatIsNoListOrTooLong(String typed) {
        assertThatThrownBy(() -> HostList.expand(typed)).isInstanceOf(Refusal.class);
    }
}
