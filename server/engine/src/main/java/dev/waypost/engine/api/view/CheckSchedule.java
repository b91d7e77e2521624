package dev.waypost.engine.api.view;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * The queue that checks are sent to, and when.
 *
 * @param checks how many checks have been sent
 * @param dueAtMillis when the next check is due; after the last check, when the messages become undecided
 */
public record CheckSchedule(String queue, long timeoutMillis, int checks, long dueAtMillis) {
    public static final int MAX_CHECKS = 15;

    public static CheckSchedule read(Decoder in) {
        return new CheckSchedule(in.text(), in.number(), in.smallNumber(), in.number());
    }

    public void writeTo(Encoder out) {
        out.text(queue).number(timeoutMillis).number(checks).number(dueAtMillis);
    }
}
