package dev.oarlock.server.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.job.Notification;
import dev.oarlock.core.job.Notification.Tag;
import dev.oarlock.server.config.NoticeSettings;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Notice;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.relay.Printable;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;

/** Notices by mail. */
record MailSender(NoticeSettings settings, JobHistory history) implements NoticeSender {
    private static final String PATIENCE_MILLIS = "30000";

    @Override
    public String eventType() {
        return "USER_MAIL_NOTIFICATION";
    }

    @Override
    public String deliver(Notice notice, JobRecord job, Notification wish) throws IOException {
        Address server = settings.mailServer();
        if (server == null) {
            return "";
        }
        if (!Notice.speaksForArray(job, wish) || (notice.tag() != Tag.END && notice.tag() != Tag.ERROR)) {
            return send(server, wish, notice.tag(), "job " + job.id(), job, notice.description());
        }
        Optional<JobRecord> failure = history.firstFailure(job.member().array());
        Tag tag = failure.isPresent() ? Tag.ERROR : Tag.END;
        String summary = failure.map(first -> "The first job that failed is " + first.id() + ": "
                        + first.requireEnding().summary())
                .orElse("All " + job.spec().arraySize() + " jobs succeeded");
        return wish.tags().contains(tag)
                ? send(server, wish, tag, "array " + job.member().array(), failure.orElse(job), summary)
                : "";
    }

    private String send(Address server, Notification wish, Tag tag, String subject, JobRecord job, String news)
            throws IOException {
        String name = job.spec().name() == null
                ? ""
                : " (" + Printable.line(job.spec().name()) + ")";
        String recipients = String.join(", ", wish.addresses());
        try {
            MimeMessage message = new MimeMessage(session(server));
            message.setFrom(settings.mailFrom());
            message.setRecipients(Message.RecipientType.TO, recipients);
            message.setSubject("[OAR] " + tag + ": " + subject + name, UTF_8.name());
            message.setHeader("Auto-Submitted", "auto-generated");
            message.setText(body(job, news), UTF_8.name());
            if (settings.mailUser().isEmpty()) {
                Transport.send(message);
            } else {
                Transport.send(message, settings.mailUser(), settings.mailPassword());
            }
            return tag + " was mailed to " + recipients;
        } catch (MessagingException e) {
            Exception cause = Objects.requireNonNullElse(e.getNextException(), e);
            String problem = Printable.line(String.valueOf(cause.getMessage()).strip());
            if (e instanceof AddressException
                    || (cause instanceof SMTPAddressFailedException refusal && refusal.getReturnCode() >= 500)) {
                return tag + " could not be mailed to all of " + recipients + ": " + problem;
            }
            throw new IOException("the mail server " + server + " failed: " + problem, e);
        }
    }

    /** Without the command, which may hold a secret. */
    private static String body(JobRecord job, String news) {
        List<String> lines = new ArrayList<>(List.of(
                news,
                "",
                "Job:       " + job.id(),
                "Owner:     " + job.user(),
                "Directory: " + job.spec().program().directory()));
        if (job.runsCommand()) {
            lines.addAll(List.of("Output:    " + job.stdout(), "Errors:    " + job.stderr()));
        }
        lines.addAll(List.of("", "For the rest: oarstat -fj " + job.id(), ""));
        return lines.stream().map(Printable::line).collect(Collectors.joining("\n"));
    }

    private Session session(Address server) {
        Properties options = new Properties();
        String startTls = Boolean.toString(settings.mailSecurity() == NoticeSettings.Security.STARTTLS);
        options.setProperty("mail.smtp.host", server.host());
        options.setProperty("mail.smtp.port", Integer.toString(server.port()));
        options.setProperty("mail.smtp.starttls.enable", startTls);
        options.setProperty("mail.smtp.starttls.required", startTls);
        options.setProperty(
                "mail.smtp.ssl.enable", Boolean.toString(settings.mailSecurity() == NoticeSettings.Security.TLS));
        options.setProperty("mail.smtp.ssl.checkserveridentity", "true");
        options.setProperty("mail.smtp.sendpartial", "true");
        options.setProperty("mail.smtp.connectiontimeout", PATIENCE_MILLIS);
        options.setProperty("mail.smtp.timeout", PATIENCE_MILLIS);
        options.setProperty("mail.from", settings.mailFrom());
        return Session.getInstance(options);
    }
}
