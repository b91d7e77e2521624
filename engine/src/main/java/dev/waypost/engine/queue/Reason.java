package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * Why a message moved.
 *
 * @param error what its consumer said went wrong; usually empty
 */
public record Reason(Cause cause, String error) {
    public Reason(Cause cause) {
        this(cause, "");
    }

    static Reason read(Decoder in) {
        return new Reason(Cause.read(in), in.text());
    }

    void writeTo(Encoder out) {
        cause.writeTo(out);
        out.text(error);
    }
}
