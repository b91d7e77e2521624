package dev.waypost.http.server;

import java.time.Duration;

/**
 * The limits of one server.
 *
 * @param maxRequestBytes of a body, unless its route has a limit of its own
 * @param idleTimeout how long a client may take over a request's head, or pause in a body or in reading a reply
 */
public record WebLimits(int maxRequestBytes, Duration idleTimeout, int maxStreams) {
    public static final WebLimits DEFAULT = forRequestsOf(16 << 20);

    public static WebLimits forRequestsOf(int maxRequestBytes) {
        return new WebLimits(maxRequestBytes, Duration.ofSeconds(60), 32);
    }
}
