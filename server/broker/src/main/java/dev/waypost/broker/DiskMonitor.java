package dev.waypost.broker;

import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The disk alarm: blocks publishers while free space is low, and has the store drop history to make room. */
final class DiskMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(DiskMonitor.class);

    private final LongSupplier freeBytes;
    private final long minFreeBytes;
    private final Consumer<@Nullable String> setBlocked;
    private final LongConsumer shortfall;
    private volatile boolean low;

    DiskMonitor(
            LongSupplier freeBytes, long minFreeBytes, Consumer<@Nullable String> setBlocked, LongConsumer shortfall) {
        this.freeBytes = freeBytes;
        this.minFreeBytes = minFreeBytes;
        this.setBlocked = setBlocked;
        this.shortfall = shortfall;
    }

    boolean isLow() {
        return low;
    }

    long freeBytes() {
        return freeBytes.getAsLong();
    }

    void check() {
        long free = freeBytes.getAsLong();
        // Lifting the block takes a little more than the minimum, so that it does not flap with every message.
        long wanted = low ? minFreeBytes + Math.min(minFreeBytes / 16, 32 << 20) : minFreeBytes;
        if (free < wanted) {
            shortfall.accept(wanted - free);
            if (!low) {
                LOG.warn("blocking publishers: {} bytes of disk are free, and min-free-disk is {}", free, minFreeBytes);
                setBlocked.accept("low on disk");
            }
        } else if (low) {
            LOG.info("publishers may go on: {} bytes of disk are free", free);
            shortfall.accept(0);
            setBlocked.accept(null);
        }
        low = free < wanted;
    }
}
