package dev.waypost.engine.simulation;

import dev.waypost.engine.client.Request;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.message.Message;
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
final class Doubts {
    private final Model model;
    private final List<Commit> commits = new ArrayList<>();
    private final Set<QueueKind> queues = EnumSet.noneOf(QueueKind.class);
    private final Set<Binding> bindings = new LinkedHashSet<>();

    Doubts(Model model, List<Client> clients) {
        this.model = model;
        model.takeUnanswered().forEach(this::allowFor);
        for (Client client : clients) {
            // A delivery that needs no ack is gone once it is decided, even if it never reaches its client.
            for (Message message : client.undelivered()) {
                model.copies
                        .all()
                        .filter(copy -> copy.letter.equals(Letter.of(message)) && client.mayAutoAck(copy))
                        .forEach(copy -> copy.mayBeGone = true);
            }
        }
        Stream.of(QueueKind.values()).filter(queue -> !queue.isDurable()).forEach(model::delete);
        model.copies.nextRelease();
    }

    int commitCount() {
        return commits.size();
    }

    /** Checks what the broker holds after the restart, and updates the model to match. */
    void resolve(Survey survey) {
        for (QueueKind queue : model.routes.queues) {
            Invariant.NOTHING_CONFIRMED_IS_LOST.check(
                    queues.contains(queue) || survey.has(queue), "a declared queue is missing", queue);
        }
        Set<Copy> present = new LinkedHashSet<>();
        for (Sighting sighting : survey.all()) {
            Copy known = model.copies.in(sighting.queue()).get(sighting.letter());
            Invariant.NOTHING_IS_INVENTED.check(known == null || present.add(known), "held twice", known);
        }
        model.copies.checkOwedAreAmong(present);
        survey.all().forEach(model.copies::identify);
        checkOrder(survey);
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

    private void checkOrder(Survey survey) {
        Map<QueueKind, List<Copy>> lines = new EnumMap<>(QueueKind.class);
        survey.all().stream()
                .filter(sighting -> !sighting.dead())
                .map(model.copies::identify)
                .forEach(copy -> lines.computeIfAbsent(copy.queue, unused -> new ArrayList<>())
                        .add(copy));
        Comparator<Copy> order =
                Comparator.<Copy>comparingInt(copy -> -copy.lane()).thenComparingLong(copy -> copy.sequence);
        for (List<Copy> line : lines.values()) {
            Invariant.ORDER_HOLDS.check(line.equals(line.stream().sorted(order).toList()), "after a restart", line);
        }
    }

    private void allowFor(Call call) {
        Request request = call.request();
        if (request instanceof Request.OpenChannel) {
            call.client().channels.put(call.command().channel(), new ChannelState());
        } else if (request instanceof Request.DeclareQueue declare) {
            QueueKind queue = QueueKind.valueOf(declare.queue().name());
            if (model.routes.queues.add(queue)) {
                queues.add(queue);
            }
        } else if (request instanceof Request.DeleteQueue delete) {
            queues.add(QueueKind.valueOf(delete.name()));
            mayBeEmptied(QueueKind.valueOf(delete.name()));
        } else if (request instanceof Request.PurgeQueue purge) {
            mayBeEmptied(QueueKind.valueOf(purge.name()));
        } else if (request instanceof Request.Bind bind) {
            if (model.routes.bindings.add(bind.binding())) {
                bindings.add(bind.binding());
            }
        } else if (request instanceof Request.Unbind unbind) {
            bindings.add(unbind.binding());
        } else if (call.channel() != null) {
            allowFor(call.channel(), request);
        }
    }

    private void allowFor(ChannelState channel, Request request) {
        if (request instanceof Request.Publish publish) {
            for (Copy copy : model.route(channel, publish.message())) {
                copy.mayBeGone = queues.contains(copy.queue)
                        || bindings.stream().anyMatch(binding -> Routes.queueOf(binding) == copy.queue);
            }
        } else if (request instanceof Request.Settle settle) {
            channel.take(settle)
                    .forEach(channel.transactional ? channel.uncommittedSettlements::add : Doubts::maySettle);
        } else if (request instanceof Request.Commit) {
            mayCommit(channel);
        } else if (request instanceof Request.Rollback) {
            channel.rollBack();
        } else if (request instanceof Request.Recover) {
            channel.unsettled.clear();
        } else if (request instanceof Request.SelectTransactions) {
            channel.transactional = true;
        }
    }

    private void mayCommit(ChannelState channel) {
        List<Copy> acked = new ArrayList<>();
        for (ChannelState.Settlement settlement : channel.uncommittedSettlements) {
            if (settlement.verdict() == Request.Verdict.ACK && settlement.copy().isOwed()) {
                // From here on, the check of the commit covers this copy.
                settlement.copy().promised = false;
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

    private void mayBeEmptied(QueueKind queue) {
        model.copies.in(queue).values().forEach(copy -> copy.mayBeGone = true);
    }

    private static void maySettle(ChannelState.Settlement settlement) {
        Copy copy = settlement.copy();
        if (settlement.verdict() == Request.Verdict.REJECT && copy.queue.hasDeadLetters() && !copy.deliveredDead) {
            copy.mayBeDead = true;
        } else if (settlement.verdict() != Request.Verdict.REQUEUE && settlement.verdict() != Request.Verdict.BOUNCE) {
            copy.mayBeGone = true;
        }
    }

    private record Commit(List<Copy> published, List<Copy> acked) {
        void checkWhole(Set<Copy> present) {
            Predicate<Copy> missing = copy -> copy.cannotVanish() && !present.contains(copy);
            boolean someDone = published.stream().anyMatch(present::contains)
                    || acked.stream().anyMatch(missing);
            boolean someUndone =
                    published.stream().anyMatch(missing) || acked.stream().anyMatch(present::contains);
            Invariant.A_TRANSACTION_IS_ALL_OR_NOTHING.check(!(someDone && someUndone), "half done", this);
        }
    }
}
