package dev.oarlock.server.identity;

/** All that is kept of a token for REST and the web page, but for the hash of its secret. */
public record ApiToken(long id, String userName, String name, Scope scope, long issuedAt, long expiresAt) {
    public enum Scope {
        READ,
        WRITE,
        /** For a grid's server, which submits for the user that each request names. */
        DELEGATE
    }
}
