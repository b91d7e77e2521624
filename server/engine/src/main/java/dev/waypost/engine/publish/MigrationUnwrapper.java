package dev.waypost.engine.publish;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.message.MigrationWrapper;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.feature.deadletter.DeadLetterClassifier;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import java.util.List;
import java.util.Objects;

/**
 * Takes a message that is migrated from another broker out of its {@link MigrationWrapper}, so that it is enqueued
 * unchanged.
 */
final class MigrationUnwrapper {
    private MigrationUnwrapper() {}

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
        ArgumentReader headers = ArgumentReader.ofHeaders(wrapper.headers());
        if (queues.size() > 1) {
            headers.invalid(MigrationWrapper.HEADER, "it is for one queue, and was routed to " + queues.size());
        }
        Message message = MigrationWrapper.unwrap(
                Objects.requireNonNullElse(headers.identifier(MigrationWrapper.HEADER), new byte[0]),
                wrapper.inlineBody());
        PublishValidator.checkUser(sender, message.properties().text(MessageProperty.USER_ID));

        // Dead-lettering routes by these keys again.
        FieldValue copied = message.headers().get("CC");
        MessageAnnotations annotations =
                message.annotations().withExtraRoutingKeys(copied == null ? List.of() : copied.texts());
        message = LastDeath.trustImportedHeader(message.with(message.properties(), annotations));
        LastDeath death = LastDeath.of(message);

        for (Queue queue : queues) {
            sender.permission().requireOnQueue(AccessRight.WRITE, queue.name());
            if (death != null && DeadLetterClassifier.of(message).test(queue)) {
                sender.permission().requireOnQueue(AccessRight.WRITE, death.queue());
            }
            checkRoom(headers, queue);
        }
        return message;
    }

    private static void checkRoom(ArgumentReader headers, Queue queue) {
        long messages = headers.number(MigrationWrapper.ROOM_MESSAGES, 0, Integer.MAX_VALUE, 0);
        long bytes = headers.number(MigrationWrapper.ROOM_BYTES, 0, Long.MAX_VALUE / 2, 0);
        if (messages > 0 && QueueLengthLimit.rejects(queue, messages, bytes)) {
            throw Refusal.preconditionFailed("%s has no room for %d more messages within its length limit"
                    .formatted(queue.resource(), messages));
        }
    }
}
