package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.A_BODY_ARRIVES_WHOLE;
import static dev.waypost.engine.simulation.Invariant.A_LOST_NODES_DELIVERIES_RETURN_WITHIN_ITS_LEASE;
import static dev.waypost.engine.simulation.Invariant.A_MESSAGE_DELIVERED_BEFORE_IS_MARKED_REDELIVERED;
import static dev.waypost.engine.simulation.Invariant.A_NODE_CLOSES_ITS_CLIENTS_BEFORE_THE_LEADER_GIVES_UP;
import static dev.waypost.engine.simulation.Invariant.NOTHING_IS_DELIVERED_TWICE;
import static dev.waypost.engine.simulation.Invariant.NOTHING_IS_INVENTED;
import static dev.waypost.engine.simulation.Invariant.NOTHING_WAITS_WITHOUT_A_REASON;
import static dev.waypost.engine.simulation.Invariant.THE_DELIVERY_COUNT_IS_EXACT;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** Every message of a {@link SurvivorRun}, as far as its clients can know. Only a lost client leaves any doubt. */
final class MessageLedger {
    private final List<Entry> entries = new ArrayList<>();

    /** A queue, an address for direct replies, or the place that a client's mandatory messages come back from. */
    static final class Destination {
        final String routingKey;
        private final Set<Entry> unsettled = new LinkedHashSet<>();

        Destination(String routingKey) {
            this.routingKey = routingKey;
        }

        /** For a destination that has a consumer with room, once the cluster is at rest. */
        void checkNothingWaits() {
            for (Entry entry : unsettled) {
                boolean wasLost = entry.holder != null && entry.holder.client.isLost();
                (wasLost ? A_LOST_NODES_DELIVERIES_RETURN_WITHIN_ITS_LEASE : NOTHING_WAITS_WITHOUT_A_REASON)
                        .check(entry.isHeld(), "not delivered", entry);
            }
        }
    }

    Entry add(Destination destination, SurvivorChannel publisher, int bodyBytes) {
        Entry entry = new Entry(entries.size(), destination, publisher, bodyBytes);
        entries.add(entry);
        return entry;
    }

    Entry entryOf(Message message) {
        return entries.get(Integer.parseInt(message.properties().text(MessageProperty.MESSAGE_ID)));
    }

    static final class Entry {
        final int id;
        final Destination destination;
        final SurvivorChannel publisher;

        private final int bodyBytes;
        private boolean isSent;
        private boolean wasDelivered;
        private int failures;
        /** The channel that got it last, until that gives it back. */
        private SurvivorChannel holder;

        private SurvivorClient nackedBy;
        private boolean isAckSent;
        private boolean isAckApplied;

        private Entry(int id, Destination destination, SurvivorChannel publisher, int bodyBytes) {
            this.id = id;
            this.destination = destination;
            this.publisher = publisher;
            this.bodyBytes = bodyBytes;
        }

        byte[] body() {
            byte[] body = new byte[bodyBytes];
            new SplittableRandom(id).nextBytes(body);
            return body;
        }

        Message message(byte[] inlineBody) {
            MessageProperties properties = MessageProperties.NONE.with(MessageProperty.MESSAGE_ID, "" + id);
            return Message.of("", destination.routingKey, properties, inlineBody);
        }

        void checkBody(byte[] received) {
            A_BODY_ARRIVES_WHOLE.check(Arrays.equals(received, body()), received.length + " other bytes", this);
        }

        /** Its publish has been sent, and in a transaction, the commit. */
        void sent() {
            isSent = true;
        }

        void confirmed() {
            if (!wasDelivered) {
                destination.unsettled.add(this);
            }
        }

        void delivered(SurvivorChannel to, boolean redelivered) {
            NOTHING_IS_INVENTED.check(isSent, "not committed", this);
            NOTHING_IS_DELIVERED_TWICE.check(!isAckApplied, "after its ack", this);
            if (holder != null && !holder.client.isLost()) {
                (holder.client.node.isReachable()
                                ? NOTHING_IS_DELIVERED_TWICE
                                : A_NODE_CLOSES_ITS_CLIENTS_BEFORE_THE_LEADER_GIVES_UP)
                        .check(holder.isClosing() && !isAckSent, "while a client has it", this);
            }
            A_MESSAGE_DELIVERED_BEFORE_IS_MARKED_REDELIVERED.check(redelivered || !wasDelivered, "as new", this);
            wasDelivered = true;
            isAckSent = false;
            holder = to;
            destination.unsettled.add(this);
        }

        /** Only a nack counts. A lost node's deliveries return as no failure. */
        void checkFailures(int counted) {
            boolean isExact =
                    counted == failures + (nackedBy == null ? 0 : 1) || (counted == failures && nackedBy.isLost());
            THE_DELIVERY_COUNT_IS_EXACT.check(isExact, "counted " + counted + " after " + failures, this);
            failures = counted;
            nackedBy = null;
        }

        void nackSent() {
            nackedBy = holder.client;
            holder = null;
        }

        void ackSent() {
            isAckSent = true;
            destination.unsettled.remove(this);
        }

        void ackApplied() {
            ackSent();
            isAckApplied = true;
        }

        private boolean isHeld() {
            return holder != null && !holder.isGone();
        }

        @Override
        public String toString() {
            return "message %d of %d bytes to %s".formatted(id, bodyBytes, destination.routingKey);
        }
    }
}
