package dev.waypost.engine.lockstep;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * A published message. An empty text and a time of 0 mean none.
 *
 * @param serial unique, which its id need not be
 * @param queues where it is sent: one queue by name, or all through the fan-out exchange
 * @param transaction the id under which it is prepared
 */
record PublishedMessage(
        long serial,
        String id,
        String key,
        List<LockstepQueue> queues,
        List<String> tags,
        long ttlMillis,
        long deliverInMillis,
        long deliverAtMillis,
        String transaction) {
    boolean isDelayed() {
        return deliverInMillis > 0 || deliverAtMillis > 0;
    }

    PublishedMessage withOwnIdAndNoKey() {
        return new PublishedMessage(
                serial, id + "-" + serial, "", queues, tags, ttlMillis, deliverInMillis, deliverAtMillis, transaction);
    }

    static long serialOf(Message message) {
        return Long.parseLong(message.properties().text(MessageProperty.CORRELATION_ID));
    }

    static byte[] bodyOf(long serial) {
        RandomGenerator random = new SplittableRandom(serial);
        byte[] body = new byte[random.nextInt(300)];
        random.nextBytes(body);
        return body;
    }

    boolean fansOut() {
        return queues.size() > 1;
    }

    Message message(boolean idInHeader) {
        FieldTable headers = FieldTable.EMPTY;
        headers = key.isEmpty() ? headers : headers.with("x-order-key", key);
        headers = tags.isEmpty() ? headers : headers.with("x-tags", String.join(",", tags));
        headers = deliverInMillis == 0 ? headers : headers.with("x-deliver-in", FieldValue.of(deliverInMillis));
        headers = deliverAtMillis == 0 ? headers : headers.with("x-deliver-at", FieldValue.of(deliverAtMillis));
        headers = idInHeader ? headers.with("x-deduplication-header", id) : headers;
        if (!transaction.isEmpty()) {
            headers = headers.with("x-prepare", transaction)
                    .with("x-prepare-check", ExpectedTransactions.CHECK_QUEUE)
                    .with("x-prepare-timeout", FieldValue.of(ExpectedTransactions.timeoutOf(this)));
        }
        MessageProperties properties = MessageProperties.NONE
                .withHeaders(headers)
                .with(MessageProperty.CORRELATION_ID, Long.toString(serial))
                .withPriority((int) (serial % 4));
        properties = idInHeader ? properties : properties.with(MessageProperty.MESSAGE_ID, id);
        properties =
                ttlMillis == 0 ? properties : properties.with(MessageProperty.EXPIRATION, Long.toString(ttlMillis));
        return fansOut()
                ? Message.of(LockstepQueue.FANOUT, "", properties, bodyOf(serial))
                : Message.of("", queues.get(0).queueName(), properties, bodyOf(serial));
    }
}
