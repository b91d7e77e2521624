package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.DELIVERY_TAGS_HAVE_NO_GAP_OR_REPEAT;
import static dev.waypost.engine.simulation.Invariant.EACH_PUBLISH_IS_CONFIRMED_ONCE_AND_IN_ORDER;
import static dev.waypost.engine.simulation.Invariant.NOTHING_STALLS;
import static dev.waypost.engine.simulation.Invariant.ORDER_HOLDS;

import dev.waypost.cluster.simulation.MessageLedger.Destination;
import dev.waypost.cluster.simulation.MessageLedger.Entry;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * A channel of a {@link SurvivorClient}, with confirms or with transactions. It tells the ledger what it does and gets.
 */
final class SurvivorChannel {
    final SurvivorClient client;
    final int number;
    final boolean isTransactional;
    final Map<String, SurvivorConsumer> consumers = new LinkedHashMap<>();

    int prefetch;

    private final MessageLedger ledger;
    private final BiConsumer<SurvivorConsumer, Message> onDelivery;
    private final ArrayDeque<Entry> unconfirmed = new ArrayDeque<>();
    private final List<Entry> uncommitted = new ArrayList<>();
    private final NavigableMap<Long, Held> unacked = new TreeMap<>();
    private final Map<Long, Held> uncommittedAcks = new TreeMap<>();
    /** By publishing channel and destination. */
    private final Map<List<?>, Integer> lastFirstDelivery = new HashMap<>();

    private long confirmedCount;
    private long lastTag;
    private boolean isClosing;

    /** A get has no consumer. */
    private record Held(Entry entry, SurvivorConsumer consumer) {
        void release() {
            Optional.ofNullable(consumer).ifPresent(SurvivorConsumer::release);
        }
    }

    SurvivorChannel(
            SurvivorClient client,
            int number,
            boolean isTransactional,
            MessageLedger ledger,
            BiConsumer<SurvivorConsumer, Message> onDelivery) {
        this.client = client;
        this.number = number;
        this.isTransactional = isTransactional;
        this.ledger = ledger;
        this.onDelivery = onDelivery;
        client.call(number, new Request.OpenChannel(), answer -> client.openChannels.put(number, this));
        call(isTransactional ? new Request.SelectTransactions() : new Request.SelectConfirms());
    }

    /** The client has asked to close it, or its connection. */
    boolean isClosing() {
        return isClosing || (!client.isConnected() && !client.isLost());
    }

    boolean isGone() {
        return isClosing || !client.isConnected();
    }

    List<Long> unackedTags() {
        return List.copyOf(unacked.keySet());
    }

    void call(Request request) {
        client.call(number, request, answer -> {});
    }

    void close() {
        isClosing = true;
        client.call(number, new Request.CloseChannel(), answer -> {
            EACH_PUBLISH_IS_CONFIRMED_ONCE_AND_IN_ORDER.check(unconfirmed.isEmpty(), "closed before", unconfirmed);
            client.openChannels.remove(number);
        });
    }

    void consume(SurvivorConsumer consumer, Request.Consume request, Runnable whenStarted) {
        consumers.put(consumer.tag, consumer);
        client.call(number, request, answer -> whenStarted.run());
    }

    void get(Destination queue) {
        client.call(number, new Request.Get(queue.routingKey, false), answer -> {
            if (answer instanceof Event.Got got) {
                Entry entry = deliver(got.deliveryTag(), got.redelivered(), got.message());
                if (entry != null) {
                    entry.checkFailures(SurvivorWorkload.failuresOf(got.message()));
                    unacked.put(got.deliveryTag(), new Held(entry, null));
                }
            }
        });
    }

    void publish(Entry entry, Message message, boolean mandatory) {
        client.cast(number, new Request.Publish(message, mandatory), () -> {});
        if (isTransactional) {
            uncommitted.add(entry);
        } else {
            entry.sent();
            unconfirmed.addLast(entry);
        }
    }

    /** In a transaction it always acks. */
    void settle(long tag, boolean multiple, boolean acks) {
        Map<Long, Held> named = unacked.subMap(multiple ? 0 : tag, true, tag, true);
        List<Held> taken = List.copyOf(named.values());
        Request.AckType type = acks || isTransactional ? Request.AckType.ACK : Request.AckType.NACK_REQUEUE;
        Runnable whenApplied = () -> {};
        if (isTransactional) {
            uncommittedAcks.putAll(named);
        } else if (acks) {
            whenApplied = ack(taken);
        } else {
            taken.forEach(Held::release);
            taken.forEach(held -> held.entry().nackSent());
        }
        named.clear();
        client.cast(number, new Request.Settle(tag, multiple, type), whenApplied);
    }

    void commit() {
        List<Entry> published = List.copyOf(uncommitted);
        published.forEach(Entry::sent);
        Runnable acksApplied = ack(List.copyOf(uncommittedAcks.values()));
        uncommitted.clear();
        uncommittedAcks.clear();
        client.call(number, new Request.Commit(), answer -> {
            published.forEach(Entry::confirmed);
            acksApplied.run();
        });
    }

    void rollBack() {
        uncommitted.clear();
        unacked.putAll(uncommittedAcks);
        uncommittedAcks.clear();
        call(new Request.Rollback());
    }

    void checkIsConfirmed() {
        NOTHING_STALLS.check(unconfirmed.isEmpty(), "no confirm", unconfirmed);
    }

    /** An event that answers no request. */
    void receive(Event event) {
        if (event instanceof Event.Confirmed confirmed) {
            confirm(confirmed);
        } else if (event instanceof Event.Returned returned) {
            Entry entry = ledger.entryOf(returned.message());
            client.checkBody(returned.message(), entry);
            entry.delivered(this, false);
            entry.ackApplied();
        } else {
            consume((Event.Delivered) event);
        }
    }

    private void confirm(Event.Confirmed confirm) {
        long count = confirm.sequence() - confirmedCount;
        EACH_PUBLISH_IS_CONFIRMED_ONCE_AND_IN_ORDER.check(
                count >= 1 && count <= (confirm.multiple() ? unconfirmed.size() : Math.min(1, unconfirmed.size())),
                "after " + confirmedCount,
                confirm);
        for (; confirmedCount < confirm.sequence(); confirmedCount++) {
            unconfirmed.removeFirst().confirmed();
        }
    }

    private void consume(Event.Delivered delivered) {
        SurvivorConsumer consumer = consumers.get(delivered.consumerTag());
        Entry entry = deliver(delivered.deliveryTag(), delivered.redelivered(), delivered.message());
        if (entry == null) {
            return;
        }
        entry.checkFailures(SurvivorWorkload.failuresOf(delivered.message()));
        if (consumer.autoAck) {
            entry.ackApplied();
        } else {
            consumer.hold();
            unacked.put(delivered.deliveryTag(), new Held(entry, consumer));
        }
        onDelivery.accept(consumer, delivered.message());
    }

    /** Null on a closing channel, where the message may have been requeued and delivered elsewhere by now. */
    private Entry deliver(long tag, boolean redelivered, Message message) {
        DELIVERY_TAGS_HAVE_NO_GAP_OR_REPEAT.check(tag == lastTag + 1, "after " + lastTag, tag);
        lastTag = tag;
        Entry entry = ledger.entryOf(message);
        client.checkBody(message, entry);
        if (isClosing()) {
            return null;
        }
        entry.delivered(this, redelivered);
        if (!redelivered) {
            Integer previous = lastFirstDelivery.put(List.of(entry.publisher, entry.destination), entry.id);
            ORDER_HOLDS.check(previous == null || previous < entry.id, "after " + previous, entry);
        }
        return entry;
    }

    /** Returns what to do once the acks are known to be applied. */
    private static Runnable ack(List<Held> taken) {
        taken.forEach(Held::release);
        taken.forEach(held -> held.entry().ackSent());
        return () -> taken.forEach(held -> held.entry().ackApplied());
    }
}
