package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.message.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The requests that a stop left unanswered, each of which may or may not have taken effect. */
final class InDoubtRequests {
    private final BrokerModel model;
    private final List<Commit> commits = new ArrayList<>();
    private final Set<SimulationQueue> queues = EnumSet.noneOf(SimulationQueue.class);
    private final Set<Binding> bindings = new LinkedHashSet<>();

    InDoubtRequests(BrokerModel model, List<SimulatedClient> clients) {
        this.model = model;
        model.takeUnanswered().forEach(this::allowFor);
        for (SimulatedClient client : clients) {
            // A delivery that needs no ack is gone once it is decided, even if it never reaches its client.
            for (Message message : client.undelivered()) {
                model.copies
                        .all()
                        .filter(copy -> copy.generated.equals(GeneratedMessage.of(message)) && client.mayAutoAck(copy))
                        .forEach(copy -> copy.mayBeGone = true);
            }
        }
        Stream.of(SimulationQueue.values()).filter(queue -> !queue.isDurable()).forEach(model::delete);
        model.copies.nextOutputBatch();
    }

    int commitCount() {
        return commits.size();
    }

    /** Checks what the broker holds after the restart, and updates the model to match. */
    void resolve(RecoveredQueues recovered) {
        for (SimulationQueue queue : model.topology.queues) {
            Invariant.NOTHING_CONFIRMED_IS_LOST.check(
                    queues.contains(queue) || recovered.has(queue), "a declared queue is missing", queue);
        }
        Set<ModelCopy> present = new LinkedHashSet<>();
        for (ObservedMessage observed : recovered.all()) {
            ModelCopy known = model.copies.in(observed.queue()).get(observed.generated());
            Invariant.NOTHING_IS_INVENTED.check(known == null || present.add(known), "held twice", known);
        }
        model.copies.checkRequiredAreAmong(present);
        recovered.all().forEach(model.copies::identify);
        checkOrder(recovered);
        commits.forEach(commit -> commit.checkWhole(present));
        model.copies.keepOnly(present);
    }

    /** Requests that delete the queues and bindings whose existence is in doubt. */
    List<Request> cleanUp() {
        return Stream.<Request>concat(
                        queues.stream().map(queue -> new Request.DeleteQueue(queue.name(), false, false)),
                        bindings.stream().map(Request.Unbind::new))
                .toList();
    }

    private void checkOrder(RecoveredQueues recovered) {
        Map<SimulationQueue, List<ModelCopy>> byQueue = new EnumMap<>(SimulationQueue.class);
        recovered.all().stream()
                .filter(observed -> !observed.dead())
                .map(model.copies::identify)
                .forEach(copy -> byQueue.computeIfAbsent(copy.queue, unused -> new ArrayList<>())
                        .add(copy));
        Comparator<ModelCopy> order =
                Comparator.<ModelCopy>comparingInt(copy -> -copy.level()).thenComparingLong(copy -> copy.sequence);
        for (List<ModelCopy> found : byQueue.values()) {
            Invariant.ORDER_HOLDS.check(
                    found.equals(found.stream().sorted(order).toList()), "after a restart", found);
        }
    }

    private void allowFor(SentCommand sent) {
        Request request = sent.request();
        if (request instanceof Request.OpenChannel) {
            sent.client().channels.put(sent.command().channel(), new ModelChannel());
        } else if (request instanceof Request.DeclareQueue declare) {
            SimulationQueue queue = SimulationQueue.valueOf(declare.queue().name());
            if (model.topology.queues.add(queue)) {
                queues.add(queue);
            }
        } else if (request instanceof Request.DeleteQueue delete) {
            queues.add(SimulationQueue.valueOf(delete.name()));
            mayBeEmptied(SimulationQueue.valueOf(delete.name()));
        } else if (request instanceof Request.PurgeQueue purge) {
            mayBeEmptied(SimulationQueue.valueOf(purge.name()));
        } else if (request instanceof Request.Bind bind) {
            if (model.topology.bindings.add(bind.binding())) {
                bindings.add(bind.binding());
            }
        } else if (request instanceof Request.Unbind unbind) {
            bindings.add(unbind.binding());
        } else if (sent.channel() != null) {
            allowFor(sent.channel(), request);
        }
    }

    private void allowFor(ModelChannel channel, Request request) {
        if (request instanceof Request.Publish publish) {
            for (ModelCopy copy : model.route(channel, publish.message())) {
                copy.mayBeGone = queues.contains(copy.queue)
                        || bindings.stream().anyMatch(binding -> ModelTopology.queueOf(binding) == copy.queue);
            }
        } else if (request instanceof Request.Settle settle) {
            channel.take(settle)
                    .forEach(channel.transactional ? channel.uncommittedSettlements::add : InDoubtRequests::maySettle);
        } else if (request instanceof Request.Commit) {
            mayCommit(channel);
        } else if (request instanceof Request.Rollback) {
            channel.rollBack();
        } else if (request instanceof Request.Recover) {
            channel.unacked.clear();
        } else if (request instanceof Request.SelectTransactions) {
            channel.transactional = true;
        }
    }

    private void mayCommit(ModelChannel channel) {
        List<ModelCopy> acked = new ArrayList<>();
        for (ModelChannel.Settlement settlement : channel.uncommittedSettlements) {
            if (settlement.ackType() == Request.AckType.ACK && settlement.copy().mustExist()) {
                // From here on, the check of the commit covers this copy.
                settlement.copy().confirmed = false;
                acked.add(settlement.copy());
            } else {
                maySettle(settlement);
            }
        }
        channel.uncommitted.forEach(model.copies::enqueue);
        commits.add(new Commit(List.copyOf(channel.uncommitted), acked));
        channel.uncommitted.clear();
        channel.uncommittedSettlements.clear();
    }

    private void mayBeEmptied(SimulationQueue queue) {
        model.copies.in(queue).values().forEach(copy -> copy.mayBeGone = true);
    }

    private static void maySettle(ModelChannel.Settlement settlement) {
        ModelCopy copy = settlement.copy();
        if (settlement.ackType() == Request.AckType.REJECT && copy.queue.hasDeadLetters() && !copy.deliveredDead) {
            copy.mayBeDead = true;
        } else if (settlement.ackType() != Request.AckType.NACK_REQUEUE
                && settlement.ackType() != Request.AckType.REJECT_REQUEUE) {
            copy.mayBeGone = true;
        }
    }

    private record Commit(List<ModelCopy> published, List<ModelCopy> acked) {
        void checkWhole(Set<ModelCopy> present) {
            Predicate<ModelCopy> missing = copy -> copy.cannotVanish() && !present.contains(copy);
            boolean someDone = published.stream().anyMatch(present::contains)
                    || acked.stream().anyMatch(missing);
            boolean someUndone =
                    published.stream().anyMatch(missing) || acked.stream().anyMatch(present::contains);
            Invariant.A_TRANSACTION_IS_ALL_OR_NOTHING.check(!(someDone && someUndone), "half done", this);
        }
    }
}
