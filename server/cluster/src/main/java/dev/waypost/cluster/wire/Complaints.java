package dev.waypost.cluster.wire;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs warnings that would repeat with every retry, each at most once a minute. */
public final class Complaints {
    private static final Logger LOG = LoggerFactory.getLogger("dev.waypost.cluster.Node");
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_A_MINUTE = 100;

    private final Map<String, Long> saidAtNanos = new HashMap<>();

    public synchronized void warn(String trouble) {
        long now = System.nanoTime();
        saidAtNanos.values().removeIf(then -> now - then > QUIET_NANOS);
        if (saidAtNanos.size() < MAX_A_MINUTE && saidAtNanos.putIfAbsent(trouble, now) == null) {
            LOG.warn("{}", trouble);
        }
    }
}
