package dev.oarlock.server.config;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.wire.link.Address;
import java.nio.file.Path;
import java.util.List;

/**
 * The server's configuration. Every key has a default, so an empty file will do.
 *
 * @param directory where the server keeps its keys, its socket and an embedded database
 * @param personal a cluster from {@code oar up}, which listens on loopback and accepts jobs from root
 * @param database a JDBC URL, or empty for embedded H2
 * @param administrators user names, besides root and the server's own account
 * @param plugins the folder of third parties' jars
 */
public record Settings(
        Path directory,
        boolean personal,
        String database,
        Address agentAddress,
        List<String> administrators,
        Path plugins,
        JobSettings jobs,
        PlanningSettings planning,
        UsageSettings usage,
        NoticeSettings notices,
        AccountingSettings accounting,
        BackupSettings backups,
        WebSettings web,
        LimitSettings limits) {
    public static final int AGENT_PORT = 6667;

    public static Settings read(Path directory, boolean personal, SettingsText text) {
        Settings settings = new Settings(
                directory,
                personal,
                text.get("database", Settings::databaseUrl).orElse(""),
                text.get("agent_address", address -> Address.parse(address, AGENT_PORT))
                        .orElse(personal ? new Address("127.0.0.1", 0) : new Address("0.0.0.0", AGENT_PORT)),
                text.list("administrators"),
                directory.resolve(text.text("plugins").orElse("plugins")),
                JobSettings.read(text),
                PlanningSettings.read(text),
                UsageSettings.read(text),
                NoticeSettings.read(text),
                AccountingSettings.read(text),
                BackupSettings.read(directory, text),
                WebSettings.read(text),
                LimitSettings.read(text));
        text.refuseUnread();
        return settings;
    }

    /** A personal cluster's, from the text of a file. */
    public static Settings personal(Path directory, String text) {
        return read(directory, true, SettingsText.parse("oar.conf", text));
    }

    /** The value is not repeated, since it may hold a password. */
    public static String databaseUrl(String url) {
        if (!url.startsWith("jdbc:mariadb:")) {
            throw Refusal.malformed("the address is not a MariaDB URL; write"
                    + " jdbc:mariadb://HOST/DATABASE?user=NAME&password=SECRET, or leave it out for embedded H2");
        }
        return url;
    }

    /** Root and the server's own account are, like those that the settings name. */
    public boolean isAdministrator(String user) {
        return user.equals("root") || user.equals(System.getProperty("user.name")) || administrators.contains(user);
    }
}
