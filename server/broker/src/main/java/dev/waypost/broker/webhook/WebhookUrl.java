package dev.waypost.broker.webhook;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A webhook's URL, parsed strictly. Requests are built from these parts, so the URL that is called is the one that was
 * checked.
 *
 * @param host in lower case; an IPv6 address has its brackets
 * @param path as it is sent, with its escapes, and never empty
 */
public record WebhookUrl(
        boolean secure,
        String host,
        int port,
        String path,
        @Nullable String query) {
    /** What some server would resolve to another folder: dot segments, and escaped separators or escapes. */
    private static final Pattern AMBIGUOUS_PATH = Pattern.compile("(?i)/(\\.|%2e){1,2}(/|;|%|$)|%(2f|5c|25|00)");

    /** The message of the {@link IllegalArgumentException} does not repeat the URL, which may hold a token. */
    public static WebhookUrl parse(String url) {
        URI uri;
        try {
            uri = new URI(new URI(url).toASCIIString());
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException("is not a URL: " + malformed.getReason());
        }
        boolean secure = "https".equalsIgnoreCase(uri.getScheme());
        refuseIf(!secure && !"http".equalsIgnoreCase(uri.getScheme()), "must begin with http:// or https://");
        refuseIf(uri.getHost() == null, "must have a host name of letters, digits, hyphens and dots, or an address");
        refuseIf(uri.getRawUserInfo() != null, "must not hold a user or a password");
        refuseIf(uri.getRawFragment() != null, "must not have a fragment");
        refuseIf(uri.getPort() == 0 || uri.getPort() > 65_535, "must have a port from 1 to 65535");
        refuseIf(
                AMBIGUOUS_PATH.matcher(uri.getRawPath()).find(),
                "must not have '.' or '..' as a segment, or an escaped '/', '\\' or '%' in its path");
        int defaultPort = secure ? 443 : 80;
        return new WebhookUrl(
                secure,
                uri.getHost().toLowerCase(Locale.ROOT),
                uri.getPort() < 0 ? defaultPort : uri.getPort(),
                uri.getRawPath().isEmpty() ? "/" : uri.getRawPath(),
                uri.getRawQuery());
    }

    /** The request target: the path and the query. */
    public String target() {
        return query == null ? path : path + "?" + query;
    }

    /** Without path and query, either of which may hold a token. */
    @Override
    public String toString() {
        return (secure ? "https://" : "http://") + host + ":" + port;
    }

    private static void refuseIf(boolean wrong, String reason) {
        if (wrong) {
            throw new IllegalArgumentException(reason);
        }
    }
}
