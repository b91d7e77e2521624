package dev.waypost.amqp.wire;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import java.nio.ByteBuffer;

/** Encodes the engine's events as AMQP methods, except refusals and login steps, which change a connection. */
public final class EventEncoder {
    private static final int NO_ROUTE = 312;

    private EventEncoder() {}

    public static void write(Output output, FrameWriter out) {
        int channel = output.channel();
        Event event = output.event();
        if (event instanceof Event.WithMessage carrier) {
            writeDeliveryMethod(channel, carrier, out);
            out.content(channel, carrier.message());
            return;
        }
        if (event instanceof Event.Confirmed confirmed) {
            out.method(channel, AmqpMethod.BASIC_ACK)
                    .longNumber(confirmed.sequence())
                    .bit(confirmed.multiple());
        } else if (event instanceof Event.Nacked nacked) {
            out.method(channel, AmqpMethod.BASIC_NACK)
                    .longNumber(nacked.sequence())
                    .bit(false);
        } else if (event instanceof Event.ConsumerCancelled cancelled) {
            out.method(channel, AmqpMethod.BASIC_CANCEL).text(cancelled.tag()).bit(true);
        } else if (event instanceof Event.NothingToGet) {
            out.method(channel, AmqpMethod.BASIC_GET_EMPTY).text("");
        } else {
            writeOk(channel, AmqpMethod.of(output.correlation()).ok(), event, out);
        }
        out.end();
    }

    private static void writeDeliveryMethod(int channel, Event.WithMessage event, FrameWriter out) {
        ByteBuffer destination = event.message().destinationBytes();
        if (event instanceof Event.Delivered delivered) {
            out.method(channel, AmqpMethod.BASIC_DELIVER)
                    .text(delivered.consumerTag())
                    .longNumber(delivered.deliveryTag())
                    .bit(delivered.redelivered())
                    .raw(destination);
        } else if (event instanceof Event.Got got) {
            out.method(channel, AmqpMethod.BASIC_GET_OK)
                    .longNumber(got.deliveryTag())
                    .bit(got.redelivered())
                    .raw(destination)
                    .count(got.queuedCount());
        } else {
            out.method(channel, AmqpMethod.BASIC_RETURN)
                    .shortNumber(NO_ROUTE)
                    .text("NO_ROUTE")
                    .raw(destination);
        }
        out.end();
    }

    private static void writeOk(int channel, AmqpMethod ok, Event event, FrameWriter out) {
        out.method(channel, ok);
        if (event instanceof Event.QueueStatus queue) {
            out.text(queue.name()).count(queue.queuedCount()).count(queue.consumerCount());
        } else if (event instanceof Event.Removed removed) {
            out.count(removed.count());
        } else if (event instanceof Event.ConsumerTag consumer) {
            out.text(consumer.tag());
        } else {
            switch (ok) {
                case CONNECTION_OPEN_OK -> out.text("");
                case CHANNEL_OPEN_OK -> out.longBytes(new byte[0]);
                case CHANNEL_FLOW_OK -> out.bit(true);
                case ACCESS_REQUEST_OK -> out.shortNumber(1);
                default -> {}
            }
        }
    }
}
