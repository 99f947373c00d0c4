package dev.oarlock.server.rig;

/** The two databases, for tests that run on both. */
public enum Backend {
    H2,
    MARIADB;

    /** The line of a configuration that gives a new, empty database. */
    public String setting() {
        return this == H2 ? "" : "database = " + MariaDb.newDatabase() + "\n";
    }
}
