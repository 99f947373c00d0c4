package dev.oarlock.server.results;

import java.util.List;

/**
 * What a backup holds. The backup is a ZIP file with this as {@link #ENTRY}, and for each table a file with one JSON
 * array for each row.
 *
 * @param schema the last migration that the tables had been through
 */
public record BackupManifest(int format, String schema, long takenAt, List<Contents> tables) {
    public static final int FORMAT = 1;
    public static final String ENTRY = "manifest.json";

    /** One table. The checksum is a sum over its rows, so their order makes no difference. */
    public record Contents(String table, List<String> columns, long rows, long checksum) {
        public static String entry(String table) {
            return table + ".jsonl";
        }
    }

    public long rows() {
        return tables.stream().mapToLong(Contents::rows).sum();
    }
}
