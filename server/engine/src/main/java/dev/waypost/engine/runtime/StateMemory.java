package dev.waypost.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.budget.Sized;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.StateMemoryView;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the heap that outlasts a request: topology, priority levels, keys, ids and the like, by virtual host. Each
 * part of the state adds what it takes, a checkpoint's share included, whether it was decided or replayed. Replay is
 * never refused, so a data folder that is over the limit still opens, and can shrink. Owned by the engine's thread.
 */
public final class StateMemory {
    public static final String SETTING = "max-state-memory";
    /** The account of users, and of whatever else belongs to no virtual host. No host has this name. */
    public static final String NO_HOST = "";

    /** A host's alarm is cleared once it has room for 1/64 of the limit. */
    private static final int RELIEF_DIVISOR = 64;

    private final Map<String, HostAccount> byHost = new HashMap<>();
    private final HostAccount ofNoHost = new HostAccount(NO_HOST);
    private long ownLimitBytes = Long.MAX_VALUE;
    private long limitBytes = Long.MAX_VALUE;
    private long shareBytes = Long.MAX_VALUE;
    private long usedBytes;
    private @Nullable Listener listener;

    /** The change in memory when one object replaces another. Either may be null. */
    public static long growth(@Nullable Sized before, @Nullable Sized after) {
        return (after == null ? 0 : after.memoryBytes()) - (before == null ? 0 : before.memoryBytes());
    }

    /** Until this is called, everything has room. */
    public void limitTo(long bytes, Listener newListener) {
        ownLimitBytes = bytes;
        limitBytes = bytes;
        listener = newListener;
    }

    /** Lowers the limit, until it is called again. */
    public void capAt(long bytes) {
        limitBytes = Math.min(ownLimitBytes, bytes);
    }

    /** How much of the limit this shard may use, until it is called again. */
    public void setShare(long bytes) {
        shareBytes = bytes;
    }

    public long usedBytes() {
        return usedBytes;
    }

    public StateMemoryView usage() {
        SortedMap<String, Long> used = new TreeMap<>(Map.of(NO_HOST, ofNoHost.hostBytes));
        byHost.forEach((host, account) -> used.put(host, account.hostBytes));
        return new StateMemoryView(limitBytes, used);
    }

    /** A deleted host's account lasts until all that it was charged has been given back. */
    public HostAccount of(String host) {
        return host.equals(NO_HOST) ? ofNoHost : byHost.computeIfAbsent(host, HostAccount::new);
    }

    private long usableBytes() {
        return Math.min(limitBytes, shareBytes);
    }

    public interface Listener {
        void refused(String host, Refusal refusal);

        /** A host that was refused has room again. */
        void relieved(String host);
    }

    /** One virtual host's part. */
    public final class HostAccount {
        private final String host;
        private long hostBytes;
        private boolean wasRefused;

        private HostAccount(String host) {
            this.host = host;
        }

        /** Negative to give memory back. */
        public void add(long bytes) {
            hostBytes += bytes;
            usedBytes += bytes;
            if (hostBytes == 0) {
                byHost.remove(host, this);
            }
            if (wasRefused && bytes < 0 && hasRoom(usableBytes() / RELIEF_DIVISOR)) {
                wasRefused = false;
                requireNonNull(listener).relieved(host);
            }
        }

        public boolean hasRoom(long bytes) {
            return bytes <= 0 || FairShare.allows(usableBytes(), usedBytes, hostBytes, bytes);
        }

        /**
         * For growth without which a queue would stop delivering. The host's other state counts half, so about half of
         * what it had to leave free is available here.
         */
        public boolean hasRoomToDeliver(long bytes) {
            return FairShare.allows(usableBytes(), usedBytes, hostBytes / 2, bytes);
        }

        /**
         * Refuses growth for which there is no room. It adds nothing.
         *
         * @param action completes the words "cannot …"
         */
        public void require(long bytes, Supplier<String> action) {
            if (!hasRoom(bytes)) {
                throw report(action.get());
            }
        }

        /** Raises the alarm, where work is slowed or diverted and there is no client to refuse. */
        public void reportFull(String action) {
            var unused = report(action);
        }

        private Refusal report(String action) {
            String share = host.equals(NO_HOST) ? "" : " (vhost '%s' has %d bytes of it)".formatted(host, hostBytes);
            Refusal refusal = Refusal.preconditionFailed(
                    "cannot %s: %s %d is reached%s".formatted(action, SETTING, limitBytes, share));
            wasRefused = true;
            requireNonNull(listener).refused(host, refusal);
            return refusal;
        }
    }
}
