package dev.waypost.cluster.peer;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs warnings that would repeat with every retry, each at most once a minute. */
public final class ThrottledWarnings {
    private static final Logger LOG = LoggerFactory.getLogger("dev.waypost.cluster.Node");
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_A_MINUTE = 100;

    private final Map<String, Long> loggedAtNanos = new HashMap<>();

    public synchronized void warn(String warning) {
        long now = System.nanoTime();
        loggedAtNanos.values().removeIf(then -> now - then > QUIET_NANOS);
        if (loggedAtNanos.size() < MAX_A_MINUTE && loggedAtNanos.putIfAbsent(warning, now) == null) {
            LOG.warn("{}", warning);
        }
    }
}
