package dev.oarlock.server.importing;

import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where OAR's database is, and the account that reads it. */
public record OarAddress(String url, String user, String password) {
    private static final Pattern URL =
            Pattern.compile("(?:jdbc:)?(mariadb|mysql|postgresql)://([\\w.:\\[\\]-]+/[\\w$-]+)(?:\\?(.*))?");
    private static final Pattern SETTING = Pattern.compile(
            "(?m)^[\\uFEFF \\t]*(DB_\\w+)[ \\t]*=[ \\t]*(?:\"([^\"\\r\\n]*)\"|'([^'\\r\\n]*)'|([^\\s#]*))");

    /** A driver's other options can name files and classes, which the server opens for nobody. */
    public static OarAddress ofUrl(String typed) {
        Matcher url = URL.matcher(typed.strip());
        if (!url.matches()) {
            throw Refusal.malformed(
                    "OAR's database is given as jdbc:mariadb://HOST[:PORT]/oar?user=NAME&password=SECRET,"
                            + " or the same with jdbc:postgresql:");
        }
        Map<String, String> options = new HashMap<>();
        for (String option : Absence.orEmpty(url.group(3)).split("&", -1)) {
            String[] pair = option.split("=", 2);
            if (!option.matches("|(?i)(user|password)=.*|sslmode=[\\w-]+")) {
                throw Refusal.malformed("the URL takes user, password and sslMode, not " + Excerpt.of(pair[0]));
            }
            options.put(pair[0].toLowerCase(Locale.ROOT), pair[pair.length - 1]);
        }
        // OAR's own connections have no TLS unless the site has seen to it.
        String address = url.group(1).equals("postgresql")
                ? "jdbc:postgresql://" + url.group(2) + "?sslmode=" + options.getOrDefault("sslmode", "prefer")
                : "jdbc:mariadb://" + url.group(2) + "?sslMode=" + options.getOrDefault("sslmode", "disable")
                        + "&allowLocalInfile=false";
        return new OarAddress(address, options.getOrDefault("user", ""), options.getOrDefault("password", ""));
    }

    /** From the text of OAR's oar.conf, with its read-only account if it names one. */
    public static OarAddress ofConfiguration(String source, String text) {
        Map<String, String> keys = new HashMap<>();
        SETTING.matcher(text)
                .results()
                .forEach(setting -> keys.put(
                        setting.group(1),
                        Absence.orEmpty(setting.group(2))
                                + Absence.orEmpty(setting.group(3))
                                + Absence.orEmpty(setting.group(4))));
        keys.values().removeIf(String::isEmpty);
        for (String key : List.of("DB_TYPE", "DB_HOSTNAME", "DB_BASE_NAME")) {
            if (!keys.containsKey(key)) {
                throw Refusal.malformed(
                        source + " does not set " + key + "; name OAR's own oar.conf, or give a JDBC URL");
            }
        }
        String kind = "mysql".equalsIgnoreCase(keys.get("DB_TYPE")) ? "mariadb" : "postgresql";
        String port = keys.containsKey("DB_PORT") ? ":" + keys.get("DB_PORT") : "";
        String account = keys.containsKey("DB_BASE_LOGIN_RO") ? "_RO" : "";
        return new OarAddress(
                ofUrl(kind + "://" + keys.get("DB_HOSTNAME") + port + "/" + keys.get("DB_BASE_NAME"))
                        .url(),
                keys.getOrDefault("DB_BASE_LOGIN" + account, ""),
                keys.getOrDefault("DB_BASE_PASSWD" + account, ""));
    }

    @Override
    public String toString() {
        return url.substring(0, url.indexOf('?'));
    }
}
