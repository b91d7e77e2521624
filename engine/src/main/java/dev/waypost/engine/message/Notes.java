package dev.waypost.engine.message;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.List;

/**
 * What the broker keeps with a message that no client sees. Most messages have none.
 *
 * @param parts the blobs that hold a split body, in order
 * @param furtherKeys the routing keys from CC and BCC, which dead-lettering uses again
 * @param deadLettered the header {@code x-death} is the broker's own, not one that a client sent back
 * @param delayHost the virtual host in which a delayed message is to be routed; otherwise empty
 */
public record Notes(List<Extent> parts, List<String> furtherKeys, boolean deadLettered, String delayHost) {
    static final Notes NONE = new Notes(List.of(), List.of(), false, "");

    static Notes read(Decoder in) {
        return new Notes(in.list(Extent::read), in.list(Decoder::text), in.flag(), in.text());
    }

    public Notes withFurtherKeys(List<String> keys) {
        return new Notes(parts, keys, deadLettered, delayHost);
    }

    public Notes afterDeadLettering() {
        return new Notes(parts, furtherKeys, true, "");
    }

    public Notes delayedIn(String host) {
        return new Notes(parts, furtherKeys, deadLettered, host);
    }

    Notes withParts(List<Extent> newParts) {
        return new Notes(newParts, furtherKeys, deadLettered, delayHost);
    }

    boolean isEmpty() {
        return parts.isEmpty() && furtherKeys.isEmpty() && !deadLettered && delayHost.isEmpty();
    }

    byte[] toBytes() {
        return new Encoder()
                .list(parts, Extent::writeTo)
                .list(furtherKeys, (key, out) -> out.text(key))
                .flag(deadLettered)
                .text(delayHost)
                .toByteArray();
    }
}
