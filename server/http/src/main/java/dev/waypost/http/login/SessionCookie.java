package dev.waypost.http.login;

import static java.util.stream.Collectors.joining;

import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Reply;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The cookie that holds a session's token. Its name has the port, since brokers on one host share their cookies. */
record SessionCookie(boolean isSecure) {
    private static final Pattern PORT = Pattern.compile(":(\\d{1,5})$");

    SessionToken token(ApiCall call) {
        String prefix = name(call) + "=";
        return Stream.of(call.headers().getOrDefault("Cookie", "").split("[;,]\\s*", -1))
                .filter(cookie -> cookie.startsWith(prefix))
                .map(cookie -> cookie.substring(prefix.length()))
                .findFirst()
                .map(SessionToken::new)
                .orElse(SessionToken.NONE);
    }

    /** Without a Path, the cookie is sent only to /api, under whatever prefix a proxy adds. */
    Reply set(ApiCall call, SessionToken token, Reply reply) {
        boolean overTls = isSecure || call.headers().getOrDefault("Origin", "").startsWith("https:");
        return reply.withHeader(
                "Set-Cookie",
                name(call) + "=" + token.text() + "; HttpOnly; SameSite=Strict" + (overTls ? "; Secure" : "")
                        + (token.equals(SessionToken.NONE) ? "; Max-Age=0" : ""));
    }

    private static String name(ApiCall call) {
        return PORT.matcher(call.headers().getOrDefault("Host", ""))
                .results()
                .map(port -> "_" + port.group(1))
                .collect(joining("", "waypost_session", ""));
    }
}
