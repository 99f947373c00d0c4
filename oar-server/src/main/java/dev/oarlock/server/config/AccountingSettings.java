package dev.oarlock.server.config;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import java.time.ZoneId;

/**
 * Totals, and the queries that read them.
 *
 * @param zone where days and months begin
 * @param keepJobs seconds from a job's end to its deletion, or 0 for never
 * @param keepVariables the same for the values that it exported
 * @param queryUser a read-only MariaDB account for oarsql, or empty for one that the server makes
 */
public record AccountingSettings(
        ZoneId zone, long keepJobs, long keepVariables, int querySeconds, String queryUser, String queryPassword) {
    static AccountingSettings read(SettingsText text) {
        return new AccountingSettings(
                zone(text),
                text.whole("keep_jobs_days", 0, 0, 36_500) * 86_400,
                text.whole("keep_variables_days", 30, 0, 36_500) * 86_400,
                (int) text.whole("max_query_seconds", 60, 1, 86_400),
                text.text("query_user").orElse(""),
                text.text("query_password").orElse(""));
    }

    static ZoneId zone(SettingsText text) {
        return text.get("accounting_time_zone", AccountingSettings::zoneCalled).orElse(ZoneId.of("UTC"));
    }

    private static ZoneId zoneCalled(String typed) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(typed::equalsIgnoreCase)
                .findFirst()
                .map(ZoneId::of)
                .orElseThrow(() -> Refusal.malformed(
                        "there is no time zone " + Excerpt.of(typed) + "; write one like Europe/Paris or UTC"));
    }

    @Override
    public String toString() {
        return "AccountingSettings[" + zone + ", " + keepJobs + ", " + querySeconds + ", " + queryUser + "]";
    }
}
