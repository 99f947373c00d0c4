package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The C program against the Java side, with a single worker so that any wait that holds it shows. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RelayTest {
    record Result(int status, String out, String err) {}

    @TempDir
    Path folder;

    private final CommandDispatcher commands = new CommandDispatcher(List.of(Probe::new, Oarprint::new), 1);
    private final List<Process> started = new ArrayList<>();
    private RelaySocket socket;

    @BeforeEach
    void listen() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path relay = Files.copy(Path.of("target/oar-relay"), folder.resolve("probe"));
        Files.createSymbolicLink(folder.resolve("oarprint"), relay);
        socket = serve(folder.resolve(RelaySocket.SERVER));
    }

    @AfterEach
    void stop() throws IOException {
        started.forEach(Process::destroyForcibly);
        socket.close();
        commands.close();
    }

    @Test
    void passesArgumentsWholeAndForgetsThemAfterwards() throws Exception {
        Files.writeString(folder.resolve("secret"), "read by the server");
        assertThat(run("probe echo --lab -x 'a b' '' \"$(printf '\\303\\251')\" @$PWD/secret").out)
                .isEqualTo("-x [a b, , é, @" + folder + "/secret]\n");
        assertThat(run("probe echo").out).isEqualTo("none []\n");
    }

    @ParameterizedTest
    @CsvSource({"Asia/Tokyo,Asia/Tokyo", ":/usr/share/zoneinfo/Europe/Paris,Europe/Paris", "UTC+3,-03:00"})
    void knowsTheCaller(String variable, String zone) throws Exception {
        assertThat(run("TZ=" + variable + " probe who").out)
                .isEqualTo(System.getProperty("user.name") + " " + folder + " " + zone + "\n");
    }

    @Test
    void anotherUserIsKnownByTheKernelAndReadsOnlyTheirOwnFiles() throws Exception {
        assumeTrue(System.getProperty("user.name").equals("root") || System.getenv("CI") != null, "needs root");
        Files.writeString(folder.resolve("secret"), "hidden");
        String nobody = "chmod 600 secret; USER=root setpriv --reuid nobody --regid nogroup --clear-groups ";
        assertThat(run(nobody + "probe who").out).startsWith("nobody ");
        assertThat(run(nobody + "probe read secret").err).contains("cannot read secret: Permission denied");
    }

    @Test
    void showsControlCharactersInsteadOfSendingThem() throws Exception {
        assertThat(run("probe echo \"$(printf '\\033[2J\\r')\"").out).isEqualTo("none [\\u001b[2J\\u000d]\n");
    }

    @Test
    void readsFilesUpToTheLimit() throws Exception {
        assertThat(run("printf 0123456789 >f; probe read f").out).isEqualTo("0123456789\n");
        assertThat(run("printf piped | probe read -").out).isEqualTo("piped\n");
        assertThat(run("echo >>f; probe read f").err).contains("limit of 10 bytes");
        assertThat(run("probe read /dev/zero").err).contains("limit of 10 bytes");
        assertThat(run("probe read gone"))
                .isEqualTo(new Result(1, "", "probe: cannot read gone: No such file or directory\n"));
    }

    @Test
    void writesFilesAndStreamsInput() throws Exception {
        assertThat(run("echo older and longer >f; probe write f; cat f").out).isEqualTo("one two");
        assertThat(run("probe write no/f").err).contains("cannot write no/f");
        assertThat(run("head -c 3000000 /dev/urandom >f; probe cat <f | cmp - f").status)
                .isZero();
    }

    @Test
    void forwardsSignals() throws Exception {
        Process relay = start("exec probe signal");
        assertThat(relay.inputReader(UTF_8).readLine()).isEqualTo("listening");
        relay.toHandle().destroy();
        assertThat(relay.waitFor()).isEqualTo(115);
    }

    @Test
    void saysThatItWaitsForAFrozenServerButNotForASlowCommand() throws Exception {
        Process slow = start("exec probe cat 2>&1");
        Path frozen = Files.createDirectory(folder.resolve("frozen"));
        try (RelaySocket unserved = RelaySocket.bind(frozen.resolve(RelaySocket.SERVER))) {
            Process waiting = start(" OAR_DIR=frozen exec probe echo thawed 2>&1");

            assertThat(waiting.inputReader(UTF_8).readLine()).contains("waiting for the server");
            unserved.serve(commands);
            assertThat(waiting.inputReader(UTF_8).readLine()).isEqualTo("none [thawed]");
        }
        slow.getOutputStream().close();
        assertThat(slow.getInputStream().readAllBytes()).isEmpty();
    }

    @Test
    void makesTheTerminalRawAndPutsItBack() throws Exception {
        Process terminal = start("exec script -qc 'stty rows 30 cols 90; probe terminal; stty -a' /dev/null");
        BufferedReader screen = terminal.inputReader(UTF_8);
        assertThat(screen.readLine()).isEqualTo("30x90");
        terminal.getOutputStream().write(3);
        terminal.getOutputStream().flush();
        assertThat(screen.readLine()).isEqualTo("key 3");
        assertThat(String.join(" ", screen.lines().toList())).contains(" icanon");
        assertThat(run("probe terminal </dev/null").err).contains("not a terminal");
    }

    @Test
    void stuckClientsStallNobody() throws Exception {
        Process unread = start("exec probe flood");
        start("exec probe read -");
        await().until(() -> unread.getInputStream().available() > 0);
        try (SocketChannel silent = connect()) {
            silent.write(ByteBuffer.wrap(new byte[] {'H', 0}));
            assertThat(run("probe echo").status).isZero();
        }
    }

    @Test
    void aMalformedStreamEndsOnlyItself() throws Exception {
        try (SocketChannel other = connect()) {
            other.write(ByteBuffer.wrap("GET / HTTP/1.1\r\n".getBytes(UTF_8)));
            assertThat(new String(Channels.newInputStream(other).readAllBytes(), UTF_8))
                    .contains("limit");
        }
        assertThat(run("probe crash").err).contains("internal error").doesNotContain("Exception");
        assertThat(run("probe echo --labl x").err).contains("did you mean --label?");
    }

    @Test
    void resumesAfterARestartWithoutPrintingTwice() throws Exception {
        Process waiting = start("exec probe wait");
        Process other = start("exec probe hang");
        BufferedReader lines = waiting.inputReader(UTF_8);
        assertThat(lines.readLine()).isEqualTo("first");
        assertThat(other.inputReader(UTF_8).readLine()).isEqualTo("first");
        socket.close();
        assertThat(other.waitFor()).isEqualTo(3);
        socket = serve(folder.resolve(RelaySocket.SERVER));
        assertThat(lines.lines()).containsExactly("resumed");
        assertThat(waiting.waitFor()).isZero();
    }

    @Test
    void triesAgainWhenTheServerIsBusy() throws Exception {
        assertThat(run("probe busy").out).isEqualTo("now\n");
    }

    @Test
    void saysHowToStartAServerWhenThereIsNone() throws Exception {
        Result result = run("OAR_DIR=$PWD/none probe echo");
        assertThat(result.status).isEqualTo(3);
        assertThat(result.err).contains("no server is running", "oar up");
    }

    @Test
    void doesNotOfferAPersonalClusterInPlaceOfASharedOneThatIsAway() throws Exception {
        serve(Files.createDirectory(folder.resolve("shared")).resolve(RelaySocket.SERVER))
                .close();

        assertThat(run("OAR_DIR=$PWD/shared probe echo").err)
                .contains("does not answer", "administrator")
                .doesNotContain("oar up");
    }

    @Test
    @SuppressWarnings("try") // The sockets are used through their files.
    void findsThePersonalClusterEvenUnderALongPath() throws Exception {
        Path home = folder.resolve("long".repeat(40));
        try (RelaySocket personal =
                serve(Files.createDirectories(home.resolve(".oarlock")).resolve(RelaySocket.AGENT))) {
            assertThat(run("unset OAR_DIR; HOME=" + home + " probe echo").out).isEqualTo("none []\n");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            host                                   | a;b
            NODES                                  | a;b
            core -P host,core -F %:%               | a:1;a:2;b:3
            host -P host,core -C + -T @ -F '@ [@]' | a [1+2];b [3]
            note                                   | it's , odd
            -l                                     | core;host;note
            """)
    void oarprintGroupsResources(String arguments, String lines) throws Exception {
        Files.writeString(folder.resolve("resources"), """
                 host = 'a' , core = '1' , note = 'it's , odd'\s
                 host = 'a' , core = '2'\s
                 core = '3' , host = 'b'\r
                """);
        assertThat(run("OAR_RESOURCE_PROPERTIES_FILE=resources oarprint " + arguments)
                        .out
                        .lines())
                .containsExactly(lines.split(";"));
    }

    private RelaySocket serve(Path path) throws IOException {
        RelaySocket bound = RelaySocket.bind(path);
        bound.serve(commands);
        return bound;
    }

    private SocketChannel connect() throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(folder.resolve(RelaySocket.SERVER)));
    }

    private Process start(String line) throws IOException {
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", line).directory(folder.toFile());
        shell.environment().put("OAR_DIR", folder.toString());
        shell.environment().put("SHELL", "/bin/sh");
        shell.environment().merge("PATH", folder.toString(), (path, ours) -> ours + ":" + path);
        Process process = shell.start();
        started.add(process);
        return process;
    }

    private Result run(String line) throws IOException, InterruptedException {
        Process process = start(line);
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), out, err);
    }
}
