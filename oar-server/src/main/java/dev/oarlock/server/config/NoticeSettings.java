package dev.oarlock.server.config;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.wire.link.Address;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How {@code --notify} reaches people.
 *
 * @param mailServer null if the site sends no mail
 * @param mailUser empty if the server asks for no login
 * @param execHost the node that runs the programs of {@code exec:}, or empty for each job's first
 */
public record NoticeSettings(
        @Nullable Address mailServer,
        Security mailSecurity,
        String mailFrom,
        String mailUser,
        String mailPassword,
        String execHost) {
    /** How the connection to the mail server is encrypted. */
    public enum Security {
        NONE(25),
        STARTTLS(587),
        TLS(465);

        private final int usualPort;

        Security(int usualPort) {
            this.usualPort = usualPort;
        }
    }

    static NoticeSettings read(SettingsText text) {
        String user = text.text("mail_user").orElse("");
        Security security = text.get("mail_security", NoticeSettings::security)
                .orElse(user.isEmpty() ? Security.NONE : Security.STARTTLS);
        Address server = text.get("mail_server", typed -> Address.parse(typed, security.usualPort))
                .orElse(null);
        String from = text.get("mail_from", NoticeSettings::address).orElse("");
        if (server != null && from.isEmpty()) {
            throw Refusal.malformed("mail_server is set, but not mail_from; add the address that the mail comes from");
        }
        return new NoticeSettings(
                server,
                security,
                from,
                user,
                text.text("mail_password").orElse(""),
                text.text("notify_host").orElse(""));
    }

    private static Security security(String typed) {
        return Arrays.stream(Security.values())
                .filter(known -> known.name().equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> Refusal.malformed("write none, starttls or tls, not " + Excerpt.of(typed)));
    }

    private static String address(String typed) {
        try {
            new InternetAddress(typed, true).validate();
            return typed;
        } catch (AddressException e) {
            throw Refusal.malformed(Excerpt.of(typed) + " is not a mail address");
        }
    }

    @Override
    public String toString() {
        return "mail by way of " + mailServer;
    }
}
