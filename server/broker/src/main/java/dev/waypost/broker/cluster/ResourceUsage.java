package dev.waypost.broker.cluster;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * How much disk and memory one node has, by its own settings.
 *
 * @param stateBytes what counts against {@code max-state-memory}
 */
public record ResourceUsage(
        long freeDiskBytes,
        long minFreeDiskBytes,
        boolean isLowOnDisk,
        long stateBytes,
        long maxStateBytes,
        boolean isLowOnMemory) {
    public static ResourceUsage read(Decoder in) {
        return new ResourceUsage(in.number(), in.number(), in.flag(), in.number(), in.number(), in.flag());
    }

    public Encoder write() {
        return new Encoder()
                .number(freeDiskBytes)
                .number(minFreeDiskBytes)
                .flag(isLowOnDisk)
                .number(stateBytes)
                .number(maxStateBytes)
                .flag(isLowOnMemory);
    }
}
