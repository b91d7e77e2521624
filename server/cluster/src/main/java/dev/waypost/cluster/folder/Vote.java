package dev.waypost.cluster.folder;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * The latest term that a node has seen.
 *
 * @param candidate whom it voted for in that term; empty if nobody
 */
public record Vote(long term, String candidate) {
    static Vote read(Decoder in) {
        return new Vote(in.number(), in.text());
    }

    Encoder write() {
        return new Encoder().number(term).text(candidate);
    }
}
