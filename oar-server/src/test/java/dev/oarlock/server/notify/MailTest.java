package dev.oarlock.server.notify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.store.NoticeTable;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against an SMTP server on loopback. */
class MailTest {
    @TempDir
    Path folder;

    private GreenMail smtp;
    private int port;
    private Rig rig;

    @BeforeEach
    void open() {
        listen();
        port = smtp.getSmtp().getPort();
        rig = rig("");
    }

    private Rig rig(String more) {
        return new Rig(
                folder,
                "mail_server = 127.0.0.1:" + port + "\nmail_from = Cluster <oar@example.org>\n" + more,
                ClusterFile.uniform(1, 4, 0));
    }

    private void listen() {
        ServerSetup setup = new ServerSetup(port, "127.0.0.1", ServerSetup.PROTOCOL_SMTP);
        setup.setServerStartupTimeout(30_000);
        smtp = new GreenMail(setup);
        smtp.start();
    }

    @AfterEach
    void close() throws IOException {
        rig.close();
        smtp.stop();
    }

    private static JobRequestBuilder job(String command, String notify) {
        return Rig.job(
                "core=1,walltime=0:01",
                Rig.program(command).notification(notify).build());
    }

    /** Once nothing is left to deliver. */
    private List<String> subjects() throws MessagingException {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60))
                .until(() -> NoticeTable.all(rig.database()).isEmpty());
        List<String> subjects = new ArrayList<>();
        for (MimeMessage message : smtp.getReceivedMessages()) {
            subjects.add(message.getSubject());
        }
        return subjects;
    }

    @Test
    void tellsOfTheOccasionsThatWereAskedForAndKeepsANameText() throws Exception {
        rig.submit(job("sleep 10", "mail:ann@example.org").name("模型\r\nBcc: eve@example.org"));
        rig.submit(job("sleep 10", "[ERROR]mail:ann@example.org"));
        long late = rig.submit(job("sleep 600 --key secret", "[ERROR]mail:ann@example.org"));
        rig.advance(100);

        assertThat(subjects())
                .containsExactly(
                        "[OAR] RUNNING: job 1 (模型\\u000d\\nBcc: eve@example.org)",
                        "[OAR] END: job 1 (模型\\u000d\\nBcc: eve@example.org)",
                        "[OAR] ERROR: job 3");
        MimeMessage last = smtp.getReceivedMessages()[2];
        assertThat(last.getAllRecipients()).extracting(Object::toString).containsExactly("ann@example.org");
        assertThat((String) last.getContent())
                .contains("Stopped at its walltime of ", "OAR.3.stdout", "oarstat -fj 3")
                .doesNotContain("secret");
        await().untilAsserted(() -> assertThat(rig.eventTypes(late)).endsWith("USER_MAIL_NOTIFICATION"));
    }

    @Test
    void anArraySendsOneMailAtItsStartAndOneAtItsEnd() throws Exception {
        rig.submit(job("sleep 5; exit", "mail:ann@example.org")
                .array(new JobArray(6, List.of("0", "0", "7", "0", "0", "0"), null)));
        rig.advance(30);

        assertThat(subjects()).containsExactly("[OAR] RUNNING: job 1", "[OAR] ERROR: array 1");
        assertThat((String) smtp.getReceivedMessages()[1].getContent()).contains("failed is 3: Exited with status 7");
    }

    @Test
    void mailOutlastsAnOutageAndARestart() throws Exception {
        smtp.stop();
        rig.submit(job("sleep 10", "mail:ann@example.org"));
        rig.advance(20);
        rig.restart(1);
        listen();

        assertThat(subjects()).containsExactly("[OAR] RUNNING: job 1", "[OAR] END: job 1");
    }

    @Test
    void aPasswordIsNeverSentInTheClearAndADaysFailureIsRecorded() throws Exception {
        rig.close();
        rig = rig("mail_user = oar\nmail_password = secret\n");
        long id = rig.submit(job("true", "[END]mail:ann@example.org"));
        rig.clock.set(rig.now() + 2 * 86_400);

        assertThat(subjects()).isEmpty();
        await().untilAsserted(() -> assertThat(rig.history().events(List.of(id)).get(id))
                .last()
                .asString()
                .contains("could not be delivered for a day", "STARTTLS"));
    }
}
