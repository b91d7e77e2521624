package dev.waypost.engine.api.budget;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The file descriptors that sockets may use, which are those that the store does not need. Usable from any thread.
 *
 * <p>A socket starts idle, and an idle socket is evicted when a newer one needs its descriptor. A socket in use is
 * never evicted. Some descriptors are never put to use, so that a new client always gets far enough to receive a
 * refusal.
 */
public final class FileDescriptorBudget {
    /** How many sockets may be open beyond the limit because evicted sockets have not closed yet. */
    public static final int MAX_EVICTING = 32;

    public static final String REFUSAL = "no file descriptor is left for it (ulimit -n)";

    private final int limit;
    private final Set<Lease> closing = new LinkedHashSet<>();
    private final Set<Lease> idle = new LinkedHashSet<>();
    private final Map<String, Integer> inUseByHolder = new HashMap<>();
    private int open;
    private int inUse;
    private int evicting;

    public FileDescriptorBudget(int limit) {
        this.limit = limit;
    }

    /**
     * Takes descriptors for a new socket, or returns null if the socket must be closed at once.
     *
     * @param evict starts to close the socket; it runs at most once, on any thread
     */
    public @Nullable Lease take(int count, Runnable evict) {
        List<Lease> evicted = new ArrayList<>();
        Lease lease = null;
        synchronized (this) {
            while (open - evicting + count > limit && !(closing.isEmpty() && idle.isEmpty())) {
                Lease oldest = (closing.isEmpty() ? idle : closing).iterator().next();
                oldest.enter(State.EVICTING);
                evicted.add(oldest);
            }
            if (open + count <= limit + Math.min(evicting, MAX_EVICTING)) {
                lease = new Lease(count, evict);
            }
        }
        evicted.forEach(oldest -> oldest.evict.run());
        return lease;
    }

    /** Takes descriptors that are in use from the start, or returns null if their holder has had its share. */
    public @Nullable Lease takeInUse(int count, String holder) {
        Lease lease = mayUse(count, holder) ? take(count, () -> {}) : null;
        if (lease != null && !lease.use(holder)) {
            lease.close();
            return null;
        }
        return lease;
    }

    /** The holder of the sockets that serve one virtual host. */
    public static String holderOf(String virtualHost) {
        return "vhost " + virtualHost;
    }

    public int limit() {
        return limit;
    }

    public synchronized int openCount() {
        return open;
    }

    private synchronized boolean mayUse(int count, String holder) {
        return FairShare.allows(limit - Math.max(2, limit / 16), inUse, inUseByHolder.getOrDefault(holder, 0), count);
    }

    private enum State {
        IDLE,
        IN_USE,
        CLOSING,
        EVICTING,
        CLOSED
    }

    /** The descriptors of one client. */
    public final class Lease implements AutoCloseable {
        private final int count;
        private final Runnable evict;
        private State state = State.CLOSED;
        private String holder = "";

        private Lease(int count, Runnable evict) {
            this.count = count;
            this.evict = evict;
            enter(State.IDLE);
        }

        /**
         * Puts an idle socket to use, unless its holder has had its {@link FairShare}.
         *
         * @param wantedBy a virtual host, or a kind of client
         */
        public boolean use(String wantedBy) {
            synchronized (FileDescriptorBudget.this) {
                if (state == State.IDLE && mayUse(count, wantedBy)) {
                    holder = wantedBy;
                    enter(State.IN_USE);
                }
                return state == State.IN_USE;
            }
        }

        public void markIdle() {
            change(State.IN_USE, State.IDLE);
        }

        /** The socket only waits for its client to hang up, so it is the first to be evicted. */
        public void markClosing() {
            change(State.IN_USE, State.CLOSING);
            change(State.IDLE, State.CLOSING);
        }

        @Override
        public void close() {
            synchronized (FileDescriptorBudget.this) {
                enter(State.CLOSED);
            }
        }

        private void change(State from, State to) {
            synchronized (FileDescriptorBudget.this) {
                if (state == from) {
                    enter(to);
                }
            }
        }

        private void enter(State next) {
            idle.remove(this);
            closing.remove(this);
            adjustCounts(-count);
            state = next;
            adjustCounts(count);
            if (next == State.IDLE || next == State.CLOSING) {
                (next == State.IDLE ? idle : closing).add(this);
            }
        }

        private void adjustCounts(int change) {
            open += state == State.CLOSED ? 0 : change;
            evicting += state == State.EVICTING ? change : 0;
            if (state == State.IN_USE) {
                inUse += change;
                inUseByHolder.merge(holder, change, (held, more) -> held + more == 0 ? null : held + more);
            }
        }
    }
}
