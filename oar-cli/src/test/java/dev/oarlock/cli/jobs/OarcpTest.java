package dev.oarlock.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Copies through a real agent. Its nodes share this machine's files, so the folder "far" plays a node's disk. */
class OarcpTest extends OnSharedCluster {
    private long job;
    private String oarcp;

    @BeforeEach
    void startJob() {
        job = shell.occupy("-l core=1 -p \"host = 'node1'\"");
        oarcp = "OAR_JOB_ID=" + job + " oarcp ";
        shell.ok("mkdir far");
    }

    @Test
    void aFileWithAnAwkwardNameGoesThereAndBackUnchanged() {
        String name = "\"it's a \\$file; é\"";
        shell.ok("seq 100000 | gzip >" + name + " && chmod 750 " + name + " && touch -d @1000000000 " + name);

        shell.ok(oarcp + "-p " + name + " \"node1:$PWD/far/\"");
        shell.ok(oarcp + "-p \"node1:$PWD/far/\"" + name + " 'came back'");

        shell.ok("cmp " + name + " far/" + name + " && cmp " + name + " 'came back'");
        assertThat(shell.ok("stat -c '%a %Y' 'came back'")).isEqualTo("750 1000000000\n");
    }

    @Test
    void foldersAndPatternsAreCopiedAsByScp() {
        shell.ok(
                "mkdir -p 'my runs/run 1' logs && cd 'my runs' && echo 1 >'run 1/loss' && touch 'a 1.log' b.log c.txt");

        shell.ok(oarcp + "-r 'my runs' \"node1:$PWD/far/new name\"");
        shell.ok(oarcp + "\"node1:$PWD/far/new name/*.log\" logs");

        shell.ok("diff -r 'my runs' 'far/new name'");
        assertThat(shell.ok("ls -A logs").lines()).containsExactly("a 1.log", "b.log");
    }

    @Test
    void aJobCopiesBetweenItsOwnNodes() {
        shell.write("data", "payload\n");
        shell.write("copy", """
                #!/bin/sh -e
                other=$(oarprint host | tail -n 1)
                oarcp data "$other:$PWD/far/a copy"
                oarcp "$other:$PWD/far/a copy" returned
                """);

        shell.submit("--wait -l host=2/core=1 ./copy");

        assertThat(shell.read("returned")).isEqualTo("payload\n");
    }

    @Test
    void aRefusalNamesItsCauseAndLeavesNothing() {
        shell.ok("mkdir folder && touch one two");

        assertThat(shell.refused(oarcp + "one \"node2:$PWD/far\"")).contains("node2", Long.toString(job));
        assertThat(shell.refused(oarcp + "folder \"node1:$PWD/far\"")).contains("add -r");
        assertThat(shell.refused(oarcp + "one two \"node1:$PWD/far/file\"")).contains("is not a folder");
        assertThat(shell.refused(oarcp + "\"node1:$PWD/no such\" far/file")).contains("no such: No such file");
        shell.release();
        shell.reaches(job, "Terminated");
        assertThat(shell.refused(oarcp + "one \"node1:$PWD/far\"")).contains(Long.toString(job));

        assertThat(shell.folder().resolve("far")).isEmptyDirectory();
    }
}
