package dev.oarlock.server.config;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.wire.link.Address;
import org.jspecify.annotations.Nullable;

/**
 * REST, the web page and the metrics.
 *
 * @param address null for a port on loopback that the server chooses
 * @param keystore a PKCS#12 file with the key for HTTPS, or empty for plain HTTP
 * @param delegateCertificate a PEM file with the client certificate of a program that acts for other users, or empty
 * @param url what users are told to open, where a proxy stands in front; otherwise empty
 * @param homes where a job from REST runs unless it names a directory, with %u for its owner
 */
public record WebSettings(
        boolean enabled,
        @Nullable Address address,
        String keystore,
        String keystorePassword,
        String delegateCertificate,
        String url,
        String homes) {
    public static final int PORT = 6668;

    static WebSettings read(SettingsText text) {
        return new WebSettings(
                text.flag("web", true),
                text.get("web_address", typed -> Address.parse(typed, PORT)).orElse(null),
                text.text("web_keystore").orElse(""),
                text.text("web_keystore_password").orElse(""),
                text.get("web_delegate_certificate", file -> {
                            if (text.text("web_keystore").isEmpty()) {
                                throw Refusal.malformed("a client certificate needs HTTPS; set web_keystore too");
                            }
                            return file;
                        })
                        .orElse(""),
                text.text("web_url").orElse("").replaceFirst("/+$", ""),
                text.text("home_directories").orElse("/home/%u"));
    }

    public String homeOf(String user) {
        return user.equals(System.getProperty("user.name"))
                ? System.getProperty("user.home")
                : homes.replace("%u", user);
    }

    @Override
    public String toString() {
        return "WebSettings[" + enabled + ", " + address + ", " + keystore + ", " + url + ", " + homes + "]";
    }
}
