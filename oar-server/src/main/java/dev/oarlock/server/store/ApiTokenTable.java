package dev.oarlock.server.store;

import dev.oarlock.server.identity.ApiToken;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/** The table of REST tokens. A token that is past its time is never found, and a write is on disk when it returns. */
public record ApiTokenTable(Database database, LongSupplier clock) {
    public List<ApiToken> all() {
        return select("id > ?", 0);
    }

    public List<ApiToken> ofUser(String user) {
        return select("user_name = ?", user);
    }

    public Optional<ApiToken> withHash(String secretHash) {
        return select("secret_hash = ?", secretHash).stream().findFirst();
    }

    /** Also deletes the tokens that are past their time. */
    public void add(String secretHash, String user, String name, ApiToken.Scope scope, long seconds) {
        long now = clock.getAsLong();
        write("DELETE FROM api_token WHERE expires_at <= ?", now);
        write(
                "INSERT INTO api_token (secret_hash, user_name, name, scope, issued_at, expires_at) VALUES (?, ?, ?, ?, ?, ?)",
                secretHash,
                user,
                name,
                scope.name(),
                now,
                now + seconds);
    }

    public void delete(long id) {
        write("DELETE FROM api_token WHERE id = ?", id);
    }

    private void write(String sql, Object... values) {
        database.writeDurably(handle -> handle.execute(sql, values));
    }

    private List<ApiToken> select(String condition, Object value) {
        String sql = "SELECT * FROM api_token WHERE expires_at > ? AND " + condition + " ORDER BY id";
        return database.jdbi()
                .withHandle(handle -> handle.select(sql, clock.getAsLong(), value)
                        .mapTo(ApiToken.class)
                        .list());
    }
}
