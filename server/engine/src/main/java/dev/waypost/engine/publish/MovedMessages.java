package dev.waypost.engine.publish;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.deadletter.DeadLetterMarks;
import dev.waypost.engine.deadletter.Death;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.message.Wrapper;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.session.Channel;
import java.util.List;
import java.util.Objects;

/**
 * Takes a message that is migrated from another broker out of its {@link Wrapper}, so that it is enqueued
 * unchanged.
 */
final class MovedMessages {
    private MovedMessages() {}

    /**
     * Returns the wrapped message. It can claim any exchange and any {@code x-death} header, so its sender needs the
     * tag administrator or impersonator. The sender also needs write permission on the queue; and for a dead letter, on
     * the queue that a redrive would move it to.
     *
     * @param queues the queues that the wrapper was routed to
     */
    static Message unwrap(Channel sender, Message wrapper, List<Queue> queues) {
        if (!sender.login().mayMigrate()) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "user '%s' needs the tag administrator or impersonator to move messages here"
                            .formatted(sender.login().user()));
        }
        Arguments headers = Arguments.ofHeaders(wrapper.headers());
        if (queues.size() > 1) {
            headers.invalid(Wrapper.HEADER, "it is for one queue, and was routed to " + queues.size());
        }
        Message message = Wrapper.unwrap(
                Objects.requireNonNullElse(headers.identifier(Wrapper.HEADER), new byte[0]), wrapper.inlineBody());
        Admission.checkUser(sender, message.properties().text(Property.USER_ID));

        // Dead-lettering routes by these keys again.
        FieldValue copied = message.headers().get("CC");
        Notes notes = message.notes().withFurtherKeys(copied == null ? List.of() : copied.texts());
        message = Death.adopt(message.with(message.properties(), notes));
        Death death = Death.of(message);

        for (Queue queue : queues) {
            sender.permission().requireOnQueue(Right.WRITE, queue.name());
            if (death != null && DeadLetterMarks.isDeadLetterIn(message, queue)) {
                sender.permission().requireOnQueue(Right.WRITE, death.queue());
            }
            checkRoom(headers, queue);
        }
        return message;
    }

    private static void checkRoom(Arguments headers, Queue queue) {
        long messages = headers.number(Wrapper.ROOM_MESSAGES, 0, Integer.MAX_VALUE, 0);
        long bytes = headers.number(Wrapper.ROOM_BYTES, 0, Long.MAX_VALUE / 2, 0);
        if (messages > 0 && LengthLimit.rejects(queue, messages, bytes)) {
            throw Refusal.preconditionFailed("%s has no room for %d more messages within its length limit"
                    .formatted(queue.resource(), messages));
        }
    }
}
