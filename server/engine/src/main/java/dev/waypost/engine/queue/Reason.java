package dev.waypost.engine.queue;

import dev.waypost.engine.chronicle.Party;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;

/**
 * Why a message changed its delivery state, with the details that history shows.
 *
 * @param error what its consumer said went wrong; usually empty
 * @param by the blob that names the client it was delivered to, or the operator who moved it
 * @param untilMillis when its wait for a retry ends; otherwise 0
 */
public record Reason(Cause cause, String error, Extent by, long untilMillis) {
    public Reason(Cause cause) {
        this(cause, "");
    }

    public Reason(Cause cause, String error) {
        this(cause, error, Party.NOBODY, 0);
    }

    public Reason(Cause cause, Extent by) {
        this(cause, "", by, 0);
    }

    static Reason read(Decoder in) {
        return new Reason(Cause.read(in), in.text(), Extent.read(in), in.number());
    }

    public Reason until(long millis) {
        return new Reason(cause, error, by, millis);
    }

    void writeTo(Encoder out) {
        cause.writeTo(out);
        by.writeTo(out.text(error));
        out.number(untilMillis);
    }
}
