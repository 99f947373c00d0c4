package dev.oarlock.cli.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import org.junit.jupiter.api.Test;

class InputsTest extends OnSharedCluster {
    @Test
    void anInputIsStagedOnEveryNodeAndShown() {
        shell.write("words.txt", "hello\n");
        shell.write("job.sh", """
                #!/bin/sh
                #OAR --input words=words.txt
                #OAR -l host=2
                cat "$OAR_INPUT_WORDS"
                oarsh "$(tail -n 1 "$OAR_NODEFILE")" 'cat "$OAR_INPUT_WORDS"'
                """);
        long id = shell.submit("--wait -O out -S ./job.sh");
        assertThat(shell.read("out")).isEqualTo("hello\nhello\n");
        String source = shell.folder() + "/words.txt";
        assertThat(shell.ok("oarstat -fj " + id)).contains("inputs = WORDS=" + source);
        assertThat(shell.ok("oarnodes --cache")).contains(source);
        shell.until(() -> shell.ok("oarsql --csv \"SELECT COUNT(*) FROM cached_input WHERE state = 'IDLE' AND path = '"
                        + source + "'\"")
                .strip()
                .endsWith("2"));
    }

    @Test
    void shardsRunLargestFirst() {
        shell.ok("mkdir -p parts/shard-0002/deep && cd parts && echo a >shard-0001.csv && echo bbbb >shard-0002/deep/f"
                + " && echo cc >shard-0003.csv && echo notes >README");
        shell.ok(
                "oarsub --wait --shards parts --array-cap 1 -O out 'echo $OAR_ARRAY_INDEX $(basename \"$OAR_INPUT_SHARD\")"
                        + " $(find \"$OAR_INPUT_SHARD\" -type f -exec cat {} +)'");
        assertThat(shell.read("out")).isEqualTo("1 shard-0002 bbbb\n2 shard-0003.csv cc\n3 shard-0001.csv a\n");
    }

    @Test
    void theNextJobsInputIsFetchedWhileItWaits() {
        shell.write("next.bin", "data");
        shell.occupy("-l gpu=2");
        long next = shell.submit("-l gpu=1 --input d=next.bin 'cat \"$OAR_INPUT_D\"'");
        shell.until(() -> shell.ok("oarnodes --cache node3").contains(shell.folder() + "/next.bin"));
        assertThat(shell.state(next)).isEqualTo("Waiting");
        shell.release();
        assertThat(shell.reaches(next, "Terminated").get("exit_code").asInt()).isZero();
    }

    @Test
    void mistakesAreNamed() {
        assertThat(shell.refused("oarsub --input /data true")).contains("takes a name and a path");
        assertThat(shell.refused("oarsub --input a-b=x true")).contains("cannot name an input");
        assertThat(shell.refused("oarsub --input a=x --input A=y true")).contains("two inputs would be OAR_INPUT_A");
        assertThat(shell.refused("oarsub --shards . true")).contains("is not a folder with shards");
        assertThat(shell.refused("oarsub --shards nowhere true")).contains("No such file");
        assertThat(shell.refused("oarsub --wait --input a=nowhere true")).contains("nowhere: No such file");
    }
}
