package dev.oarlock.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsExchange;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import java.time.ZoneId;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/**
 * Whom a request acts for, by its token or its client certificate.
 *
 * @param delegate it comes from a program such as CiGri, which may act for any ordinary user
 */
record HttpCaller(Caller caller, boolean delegate) {
    private static final Pattern USER = Pattern.compile("[A-Za-z_][\\w.-]{0,63}");

    /** Null for a request to an open route that has none. */
    static @Nullable HttpCaller of(HttpExchange exchange, Route route, SchedulerService service) {
        String authorization = exchange.getRequestHeaders().getFirst("Authorization");
        boolean changes = !route.method().equals("GET");
        // CiGri spells it with underscores, and proxies with dashes.
        Optional<String> named = Stream.of("X-Remote-Ident", "X_Remote_Ident")
                .flatMap(name -> Stream.ofNullable(exchange.getRequestHeaders().getFirst(name)))
                .findFirst();
        if (hasDelegateCertificate(exchange)) {
            return delegated(named.orElse(""), changes, service);
        }
        if (authorization == null) {
            if (route.needsToken()) {
                throw new HttpFailure(
                        401, "send the header \"Authorization: Bearer TOKEN\", with a token from: oar token");
            }
            return null;
        }
        ApiToken token = service.tokens()
                .find(secret(authorization, route))
                .orElseThrow(() -> new HttpFailure(
                        401, "the token is unknown, revoked or past its time; get another with: oar token"));
        if (token.scope() == ApiToken.Scope.DELEGATE) {
            return delegated(named.orElse(token.userName()), changes, service);
        }
        if (changes && token.scope() == ApiToken.Scope.READ) {
            throw new HttpFailure(403, "this token is read-only; get another with: oar token");
        }
        if (changes && named.filter(user -> !user.equals(token.userName())).isPresent()) {
            throw new HttpFailure(
                    403,
                    "this token acts only for " + token.userName()
                            + "; an administrator makes one for others with: oar token --delegate");
        }
        return new HttpCaller(
                service.caller(token.userName(), service.settings().accounting().zone()), false);
    }

    /** The handshake accepts no certificate but the delegate's: see {@link WebTls}. */
    private static boolean hasDelegateCertificate(HttpExchange exchange) {
        try {
            return exchange instanceof HttpsExchange tls && tls.getSSLSession().getPeerCertificates().length > 0;
        } catch (SSLPeerUnverifiedException none) {
            return false;
        }
    }

    private static HttpCaller delegated(String user, boolean changes, SchedulerService service) {
        ZoneId zone = service.settings().accounting().zone();
        if (changes
                && (!USER.matcher(user).matches() || service.caller(user, zone).administrator())) {
            throw new HttpFailure(
                    403,
                    "a delegate acts for ordinary users, and not for " + Excerpt.of(user)
                            + "; name one in X-Remote-Ident");
        }
        return new HttpCaller(new Caller(user, false, zone), true);
    }

    /** OAR's clients can send only a password. The server never asks for one, so no browser remembers it. */
    private static String secret(String authorization, Route route) {
        String[] words = authorization.strip().split(" +", 2);
        if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
            return words[1];
        }
        if (words.length == 2
                && words[0].equalsIgnoreCase("Basic")
                && route.path().startsWith(OarRoutes.ROOT)) {
            try {
                String pair = new String(Base64.getDecoder().decode(words[1]), UTF_8);
                return pair.substring(pair.indexOf(':') + 1);
            } catch (IllegalArgumentException e) {
                throw new HttpFailure(401, "the Basic credentials are not Base64");
            }
        }
        throw new HttpFailure(401, "the header must read \"Authorization: Bearer TOKEN\"");
    }
}
