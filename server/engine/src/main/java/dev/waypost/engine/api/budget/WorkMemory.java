package dev.waypost.engine.api.budget;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * The one total of memory for work in progress, {@code max-work-memory}, with an {@link MemoryAccount} for each
 * client. Usable from any thread. As it fills:
 *
 * <ol>
 *   <li>Each client's windows narrow.
 *   <li>Large messages wait, first those of the clients that hold most. Small ones still pass.
 *   <li>If what they wait for is not given back, {@link #closeStalled} closes a client that keeps it.
 *   <li>At the limit, clients are closed at once: the largest of the virtual host that holds most.
 * </ol>
 */
public final class WorkMemory {
    /** What a message takes on the heap, in its channel and its queue, while it is unacknowledged. */
    public static final int UNACKED_BYTES = 200;

    /** So much may always be taken, so that requests and short messages never wait. */
    private static final int MIN_SMALL_BYTES = 1024;

    /** A client that waits for more than this many times what another holds is closed itself. */
    private static final int MAX_CLOSED_FOR_ONE = 64;

    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicLong closedCount = new AtomicLong();
    private final Set<MemoryAccount> accounts = new LinkedHashSet<>();

    public WorkMemory(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /**
     * Opens a client's account.
     *
     * @param closeClient runs at most once, on any thread and in the middle of other work, so it must only start the
     *     close. The account is closed by then
     */
    public synchronized MemoryAccount open(Consumer<Refusal> closeClient) {
        MemoryAccount account = new MemoryAccount(this, closeClient);
        accounts.add(account);
        return account;
    }

    /** For memory that closing a client would not free. Its owner has to bound it. */
    public MemoryAccount openUnclosable() {
        return new MemoryAccount(this, refusal -> {});
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    /** Whether windows are as narrow as they get. */
    public boolean isTight() {
        return usedBytes() > limitBytes - limitBytes / 4;
    }

    /** What any client may take at once. */
    public long smallBytes() {
        return Math.max(MIN_SMALL_BYTES, (limitBytes - usedBytes()) / 512);
    }

    /** The largest amount that waiting can ever get a client. */
    public long maxTakeBytes() {
        return limitBytes - limitBytes / 8;
    }

    /**
     * What to charge for a body that is handled in one piece, as over HTTP. Encoding it takes several copies. A body so
     * large that only one fits at a time is charged less, since the heap then has room for the short-lived copies.
     */
    public long bytesToHandleWhole(long bodyBytes) {
        return Math.min(4 * bodyBytes, Math.max(2 * bodyBytes, limitBytes / 2));
    }

    /** Whether a client has waited for memory since {@link #closeStalled} was last called. */
    public synchronized boolean hasWaiters() {
        return accounts.stream().anyMatch(account -> account.wantedBytes() > 0);
    }

    /** How many clients have been closed for memory. */
    public long closedCount() {
        return closedCount.get();
    }

    /**
     * Closes stalled clients until every client that has waited since the last call could go on, assuming that the
     * clients that make progress release their memory. Call it at intervals in which a healthy client finishes a
     * message.
     */
    public void closeStalled() {
        List<Runnable> closings = new ArrayList<>();
        synchronized (this) {
            List<Holder> holders = holders(MemoryAccount::stalledBytes);
            long freeBytes = maxTakeBytes()
                    - usedBytes()
                    + accounts.stream().mapToLong(MemoryAccount::heldBytes).sum()
                    - holders.stream().mapToLong(Holder::bytes).sum();
            List<Holder> waiters = holders.stream()
                    .filter(holder -> holder.wantedBytes() > 0)
                    .sorted(comparingLong(Holder::claimBytes))
                    .toList();
            Ranking ranking = new Ranking(waiters.isEmpty() ? List.of() : holders);
            for (Holder waiter : waiters) {
                while (waiter.account().isOpen() && waiter.claimBytes() > freeBytes) {
                    boolean asksTooMuch = waiter.wantedBytes()
                            > Math.min(maxTakeBytes(), ranking.largest().claimBytes() * MAX_CLOSED_FOR_ONE);
                    Holder closed = asksTooMuch ? waiter : ranking.largest();
                    closings.add(close(closed, ranking));
                    freeBytes += closed.bytes();
                }
            }
            accounts.forEach(MemoryAccount::startInterval);
        }
        closings.forEach(Runnable::run);
    }

    void add(long bytes) {
        if (usedBytes.addAndGet(bytes) > limitBytes && bytes > 0) {
            closeLargest();
        }
    }

    synchronized void remove(MemoryAccount account) {
        accounts.remove(account);
    }

    long windowBytes() {
        return Math.max(smallBytes(), (limitBytes - limitBytes / 4 - usedBytes()) / 16);
    }

    private void closeLargest() {
        List<Runnable> closings = new ArrayList<>();
        synchronized (this) {
            if (usedBytes() > limitBytes) {
                Ranking ranking = new Ranking(holders(MemoryAccount::heldBytes));
                // Some way below the limit, so that the next few bytes do not have all accounts sorted again.
                while (usedBytes() > limitBytes - limitBytes / 64 && !ranking.isEmpty()) {
                    closings.add(close(ranking.largest(), ranking));
                }
            }
        }
        closings.forEach(Runnable::run);
    }

    /** Closes the account, and returns the action that closes its client. */
    private Runnable close(Holder holder, Ranking ranking) {
        Refusal reason = ReplyCode.RESOURCE_ERROR.because(
                "max-work-memory %d is reached, and this client holds or waits for %d bytes of it"
                        .formatted(limitBytes, holder.claimBytes()));
        ranking.remove(holder);
        closedCount.incrementAndGet();
        return holder.account().closeFor(reason);
    }

    private List<Holder> holders(ToLongFunction<MemoryAccount> bytes) {
        return accounts.stream()
                .map(account -> new Holder(account, bytes.applyAsLong(account), account.wantedBytes(), account.host()))
                .toList();
    }

    /** An account at one moment. */
    private record Holder(MemoryAccount account, long bytes, long wantedBytes, String host) {
        long claimBytes() {
            return bytes + wantedBytes;
        }
    }

    /** The order in which clients are closed. Among clients of equal size, the oldest is first. */
    private static final class Ranking {
        private final List<Host> hosts = new ArrayList<>();

        Ranking(List<Holder> holders) {
            holders.stream()
                    .sorted(comparingLong(holder -> -holder.claimBytes()))
                    .collect(groupingBy(Holder::host, TreeMap::new, toList()))
                    .forEach((name, largestFirst) -> hosts.add(new Host(largestFirst)));
        }

        boolean isEmpty() {
            return hosts.isEmpty();
        }

        Holder largest() {
            return Collections.max(hosts, comparingLong(host -> host.claimBytes))
                    .largestFirst
                    .getFirst();
        }

        void remove(Holder holder) {
            for (Host host : hosts) {
                if (host.largestFirst.getFirst().host().equals(holder.host()) && host.largestFirst.remove(holder)) {
                    host.claimBytes -= holder.claimBytes();
                }
            }
            hosts.removeIf(host -> host.largestFirst.isEmpty());
        }
    }

    private static final class Host {
        final Deque<Holder> largestFirst;
        long claimBytes;

        Host(List<Holder> holders) {
            largestFirst = new ArrayDeque<>(holders);
            claimBytes = holders.stream().mapToLong(Holder::claimBytes).sum();
        }
    }
}
