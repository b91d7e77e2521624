package dev.waypost.engine.api.link;

import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.Supplier;

/**
 * Encodes an output, for a link and for the journal, so a code is never changed or used again. Its message is left to
 * the caller: a link carries the bytes, and the journal refers to the blob that it has already.
 */
public final class OutputCodec {
    private OutputCodec() {}

    public static void write(Output output, Encoder out) {
        out.number(output.channel()).number(output.correlation());
        Event event = output.event();
        if (event instanceof Event.Delivered delivered) {
            out.number(1)
                    .text(delivered.consumerTag())
                    .number(delivered.deliveryTag())
                    .flag(delivered.redelivered());
            out.number(delivered.ref()).number(delivered.failures());
        } else if (event instanceof Event.Confirmed confirmed) {
            out.number(2).number(confirmed.sequence()).flag(confirmed.multiple());
        } else if (event instanceof Event.Done) {
            out.number(3);
        } else if (event instanceof Event.Got got) {
            out.number(4).number(got.deliveryTag()).flag(got.redelivered()).number(got.queuedCount());
        } else if (event instanceof Event.NothingToGet) {
            out.number(5);
        } else if (event instanceof Event.Returned) {
            out.number(6);
        } else if (event instanceof Event.Nacked nacked) {
            out.number(7).number(nacked.sequence());
        } else if (event instanceof Event.Duplicate) {
            out.number(8);
        } else if (event instanceof Event.Refused refused) {
            refused.refusal().writeTo(out.number(9));
        } else if (event instanceof Event.UserFound found) {
            out.number(10).optional(found.user(), User::writeTo);
        } else if (event instanceof Event.QueueStatus status) {
            out.number(11).text(status.name()).number(status.queuedCount()).number(status.consumerCount());
        } else if (event instanceof Event.Removed removed) {
            out.number(12).number(removed.count());
        } else if (event instanceof Event.ConsumerTag consumer) {
            out.number(13).text(consumer.tag());
        } else {
            out.number(14).text(((Event.ConsumerCancelled) event).tag());
        }
    }

    /**
     * Reads what {@link #write} wrote.
     *
     * @param message is asked only if the output carries one
     */
    public static Output read(Decoder in, Supplier<Message> message) {
        return new Output(in.smallNumber(), in.smallNumber(), readEvent(in, message));
    }

    private static Event readEvent(Decoder in, Supplier<Message> message) {
        int code = in.smallNumber();
        return switch (code) {
            case 1 ->
                new Event.Delivered(in.text(), in.number(), in.flag(), message.get(), in.number(), in.smallNumber());
            case 2 -> new Event.Confirmed(in.number(), in.flag());
            case 3 -> Event.DONE;
            case 4 -> new Event.Got(in.number(), in.flag(), in.number(), message.get());
            case 5 -> new Event.NothingToGet();
            case 6 -> new Event.Returned(message.get());
            case 7 -> new Event.Nacked(in.number());
            case 8 -> new Event.Duplicate();
            case 9 -> new Event.Refused(Refusal.read(in));
            case 10 -> new Event.UserFound(in.optional(User::read));
            case 11 -> new Event.QueueStatus(in.text(), in.number(), in.smallNumber());
            case 12 -> new Event.Removed(in.number());
            case 13 -> new Event.ConsumerTag(in.text());
            case 14 -> new Event.ConsumerCancelled(in.text());
            default -> throw new IllegalArgumentException("no event has the code " + code);
        };
    }
}
