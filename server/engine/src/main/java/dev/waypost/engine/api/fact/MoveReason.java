package dev.waypost.engine.api.fact;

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
public record MoveReason(MoveCause cause, String error, Extent by, long untilMillis) {
    public MoveReason(MoveCause cause) {
        this(cause, "");
    }

    public MoveReason(MoveCause cause, String error) {
        this(cause, error, Actor.BROKER, 0);
    }

    public MoveReason(MoveCause cause, Extent by) {
        this(cause, "", by, 0);
    }

    static MoveReason read(Decoder in) {
        return new MoveReason(MoveCause.read(in), in.text(), Extent.read(in), in.number());
    }

    public MoveReason until(long millis) {
        return new MoveReason(cause, error, by, millis);
    }

    void writeTo(Encoder out) {
        cause.writeTo(out);
        by.writeTo(out.text(error));
        out.number(untilMillis);
    }
}
