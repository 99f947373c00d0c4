package dev.oarlock.cli.agents;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;

/** The value of a token's {@code --valid}. */
public final class TokenLifetime {
    private TokenLifetime() {}

    public static long seconds(String typed) {
        try {
            return Walltime.parse(typed);
        } catch (Refusal refusal) {
            throw Refusal.malformed("--valid takes a length of time such as 30m, 12h or 7d, not " + Excerpt.of(typed));
        }
    }
}
