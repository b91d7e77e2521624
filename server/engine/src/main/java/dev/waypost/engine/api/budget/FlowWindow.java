package dev.waypost.engine.api.budget;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Flow control between a client and the engine, in one direction: it bounds the bytes that a sender has handed over and
 * the receiver has not finished with. So a consumer that stops reading, or a publisher that outruns the engine, costs a
 * fixed amount of memory. The window narrows as the work memory fills. One thread reserves, and another releases.
 */
public final class FlowWindow {
    public static final int UNLIMITED = 0;

    private final MemoryAccount account;
    private final int resumePercent;
    private final AtomicLong heldBytes = new AtomicLong();
    private final AtomicBoolean senderWaits = new AtomicBoolean();
    private volatile int maxBytes;

    /**
     * Starts empty.
     *
     * @param resumePercent how full the window may be when a waiting sender resumes; less makes its batches larger
     */
    public FlowWindow(MemoryAccount account, int maxBytes, int resumePercent) {
        this.account = account;
        this.maxBytes = maxBytes;
        this.resumePercent = resumePercent;
    }

    public void setMaxBytes(int bytes) {
        maxBytes = bytes;
    }

    public long heldBytes() {
        return heldBytes.get();
    }

    /** After this has returned false, a later {@link #release} returns true. */
    public boolean hasRoom() {
        int max = maxBytes;
        if (max == UNLIMITED || heldBytes.get() < account.windowBytes(max)) {
            return true;
        }
        senderWaits.set(true);
        // The receiver may have released everything just before it could see the flag.
        return heldBytes.get() < account.windowBytes(max);
    }

    public void reserve(long bytes) {
        heldBytes.addAndGet(bytes);
    }

    /** Returns true if the sender found the window full, and must now be told to resume. */
    public boolean release(long bytes) {
        long held = heldBytes.addAndGet(-bytes);
        return senderWaits.get()
                && maxBytes != UNLIMITED
                && held * 100 <= (long) account.windowBytes(maxBytes) * resumePercent
                && senderWaits.getAndSet(false);
    }
}
