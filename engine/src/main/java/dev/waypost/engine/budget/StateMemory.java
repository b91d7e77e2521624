package dev.waypost.engine.budget;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.refusal.Refusal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the heap that outlasts a request: topology, priority levels, keys, ids and the like, by virtual host. Each
 * part of the state adds what it takes, a checkpoint's share included, whether it was decided or replayed. Only a
 * decision is ever refused, so a folder that is over the limit still opens, and can shrink. Owned by the engine's thread.
 */
public final class StateMemory {
    public static final String SETTING = "max-state-memory";
    /** The account of users, and of whatever else belongs to no virtual host. No host has this name. */
    public static final String NO_HOST = "";

    /** A host that was refused has room again once this part of the limit is open to it. */
    private static final int RELIEF_DIVISOR = 64;

    private final Map<String, Account> byHost = new HashMap<>();
    private long limitBytes = Long.MAX_VALUE;
    private long usedBytes;
    private @Nullable Listener listener;

    /** About the heap that a text takes. */
    public static long bytesOf(String text) {
        return 48 + 2L * text.length();
    }

    /** Until this is called, everything has room. */
    public void limitTo(long bytes, Listener newListener) {
        limitBytes = bytes;
        listener = newListener;
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long usedBytes() {
        return usedBytes;
    }

    public Account of(String host) {
        return byHost.computeIfAbsent(host, Account::new);
    }

    /** What is still charged to a deleted host counts in the total until it is given back. */
    public void forget(String host) {
        byHost.remove(host);
    }

    public interface Listener {
        void refused(String host, Refusal refusal);

        /** A host that was refused has room again. */
        void relieved(String host);
    }

    /** One virtual host's part. */
    public final class Account {
        private final String host;
        private long hostBytes;
        private boolean wasRefused;

        private Account(String host) {
            this.host = host;
        }

        public long usedBytes() {
            return hostBytes;
        }

        /** Negative to give memory back. */
        public void add(long bytes) {
            hostBytes += bytes;
            usedBytes += bytes;
            if (wasRefused && bytes < 0 && hasRoom(limitBytes / RELIEF_DIVISOR)) {
                wasRefused = false;
                requireNonNull(listener).relieved(host);
            }
        }

        public boolean hasRoom(long bytes) {
            return bytes <= 0 || FairShare.allows(limitBytes, usedBytes, hostBytes, bytes);
        }

        /**
         * Refuses growth for which there is no room. It adds nothing.
         *
         * @param action completes the words "cannot …"
         */
        public void require(long bytes, Supplier<String> action) {
            if (!hasRoom(bytes)) {
                throw refuse(action.get());
            }
        }

        /** Reports that there was no room, also where there is no client to throw the refusal at. */
        public Refusal refuse(String action) {
            String share = host.equals(NO_HOST) ? "" : " (vhost '%s' has %d bytes of it)".formatted(host, hostBytes);
            Refusal refusal = Refusal.preconditionFailed(
                    "cannot %s: %s %d is reached%s".formatted(action, SETTING, limitBytes, share));
            wasRefused = true;
            requireNonNull(listener).refused(host, refusal);
            return refusal;
        }
    }
}
