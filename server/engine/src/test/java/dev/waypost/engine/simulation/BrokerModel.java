package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;

/** What the broker must and may hold. It learns from answers and events alone, in the engine's order. */
final class BrokerModel {
    final ModelCopies copies = new ModelCopies();
    final ModelTopology topology = new ModelTopology();

    private final SimulationCoverage coverage;
    /** The commands that the engine has handled, in order, and whose answers have not arrived. */
    private final ArrayDeque<SentCommand> calls = new ArrayDeque<>();

    private SimulatedClient exclusiveOwner;
    private long decisions;

    BrokerModel(SimulationCoverage coverage) {
        this.coverage = coverage;
    }

    void handled(SentCommand sent) {
        calls.addLast(sent);
    }

    boolean awaitsCommit() {
        return !calls.isEmpty() && calls.getLast().request() instanceof Request.Commit;
    }

    long nextDecision() {
        return decisions++;
    }

    /** Applies the outputs that have reached the clients. */
    void catchUp(List<SimulatedClient> clients) {
        copies.nextOutputBatch();
        while (!calls.isEmpty() && (isIgnored(calls.getFirst()) || takeAnswer(calls.getFirst()))) {
            calls.removeFirst();
        }
        for (SimulatedClient client : clients) {
            while (!client.received.isEmpty()) {
                applyUnsolicited(client, client.received.removeFirst());
            }
        }
    }

    /** Removes and returns the commands that a stop has left without an answer. */
    List<SentCommand> takeUnanswered() {
        List<SentCommand> unanswered = List.copyOf(calls);
        calls.clear();
        exclusiveOwner = null;
        return unanswered;
    }

    /** Creates the copies of a publish, which enter their queues unless a transaction holds them. */
    List<ModelCopy> route(ModelChannel channel, Message message) {
        List<ModelCopy> routed = topology.targetsOf(message).stream()
                .map(queue -> copies.add(queue, GeneratedMessage.of(message)))
                .toList();
        routed.forEach(channel.transactional ? channel.uncommitted::add : copies::enqueue);
        return routed;
    }

    void delete(SimulationQueue queue) {
        topology.delete(queue);
        copies.delete(queue);
        if (queue == SimulationQueue.EXCLUSIVE) {
            exclusiveOwner = null;
        }
    }

    /** The engine ignores a command on a channel that it has closed. */
    private static boolean isIgnored(SentCommand sent) {
        return sent.channel() == null
                && sent.command().channel() != 0
                && !(sent.request() instanceof Request.OpenChannel || sent.request() instanceof Request.CloseChannel);
    }

    private boolean takeAnswer(SentCommand sent) {
        while (!sent.client().received.isEmpty()) {
            SimulatedClient.Received next = sent.client().received.removeFirst();
            if (next.output().correlation() == sent.command().correlation()) {
                sent.client().answered(sent.command());
                apply(sent, next);
                return true;
            }
            applyUnsolicited(sent.client(), next);
        }
        return false;
    }

    private void apply(SentCommand sent, SimulatedClient.Received answer) {
        Request request = sent.request();
        Event event = answer.output().event();
        coverage.count(event instanceof Event.Refused ? event : request);
        if (event instanceof Event.Refused refused) {
            checkRefusal(sent, refused.refusal());
            close(sent.client().channels.remove(sent.command().channel()));
        } else if (request instanceof Request.CloseChannel) {
            close(sent.client().channels.remove(sent.command().channel()));
        } else if (request instanceof Request.OpenChannel) {
            sent.client().channels.put(sent.command().channel(), new ModelChannel());
        } else if (request instanceof Request.Disconnect) {
            sent.client().channels.values().forEach(BrokerModel::close);
            sent.client().channels.clear();
            if (exclusiveOwner == sent.client()) {
                delete(SimulationQueue.EXCLUSIVE);
            }
        } else if (request instanceof Request.Get get && event instanceof Event.Got got) {
            ObservedMessage observed =
                    ObservedMessage.of(SimulationQueue.valueOf(get.queue()), got.message(), got.redelivered());
            deliver(sent.channel(), observed, got.deliveryTag(), get.autoAck(), answer.decidedAt());
        } else {
            applyToQueues(sent.client(), request);
            applyToChannel(sent.channel(), request);
        }
    }

    private void checkRefusal(SentCommand sent, Refusal refusal) {
        String queue = sent.queueName();
        Invariant.NOTHING_CONFIRMED_IS_LOST.check(
                refusal.code() != ReplyCode.NOT_FOUND || !topology.queues.contains(SimulationQueue.valueOf(queue)),
                "a declared queue is missing",
                queue);
        Invariant.THE_BROKER_KEEPS_RUNNING.check(!refusal.code().endsConnection(), "refused", refusal.replyText());
    }

    private void applyToQueues(SimulatedClient client, Request request) {
        if (request instanceof Request.DeclareQueue declare) {
            topology.queues.add(SimulationQueue.valueOf(declare.queue().name()));
            exclusiveOwner = declare.queue().exclusive() ? client : exclusiveOwner;
        } else if (request instanceof Request.DeleteQueue delete) {
            delete(SimulationQueue.valueOf(delete.name()));
        } else if (request instanceof Request.PurgeQueue purge) {
            copies.purge(SimulationQueue.valueOf(purge.name()));
        } else if (request instanceof Request.Bind bind) {
            topology.bindings.add(bind.binding());
        } else if (request instanceof Request.Unbind unbind) {
            topology.bindings.remove(unbind.binding());
        }
    }

    private void applyToChannel(ModelChannel channel, Request request) {
        if (request instanceof Request.Publish publish) {
            List<ModelCopy> routed = route(channel, publish.message());
            if (channel.confirming && ++channel.publishedCount != channel.lastNacked) {
                channel.unconfirmed.put(channel.publishedCount, routed);
            }
        } else if (request instanceof Request.Settle settle) {
            channel.take(settle).forEach(channel.transactional ? channel.uncommittedSettlements::add : this::settle);
        } else if (request instanceof Request.Commit) {
            channel.uncommitted.forEach(copies::enqueue);
            channel.uncommitted.forEach(copy -> copy.confirmed = true);
            channel.uncommitted.clear();
            channel.uncommittedSettlements.forEach(this::settle);
            channel.uncommittedSettlements.clear();
        } else if (request instanceof Request.Rollback) {
            channel.rollBack();
        } else if (request instanceof Request.Recover) {
            release(channel);
        } else if (request instanceof Request.Consume consume) {
            channel.consumers.put(consume.tag(), consume);
        } else if (request instanceof Request.SelectConfirms) {
            channel.confirming = true;
        } else if (request instanceof Request.SelectTransactions) {
            channel.transactional = true;
        }
    }

    private void applyUnsolicited(SimulatedClient client, SimulatedClient.Received received) {
        Event event = received.output().event();
        ModelChannel channel = client.channels.get(received.output().channel());
        Invariant.THE_BROKER_KEEPS_RUNNING.check(
                channel != null && received.output().correlation() == 0, "out of turn", received.output());
        coverage.count(event);
        if (event instanceof Event.Delivered delivered) {
            Request.Consume consumer = channel.consumers.get(delivered.consumerTag());
            ObservedMessage observed = ObservedMessage.of(
                    SimulationQueue.valueOf(consumer.queue()), delivered.message(), delivered.redelivered());
            deliver(channel, observed, delivered.deliveryTag(), consumer.autoAck(), received.decidedAt());
        } else if (event instanceof Event.Confirmed confirmed) {
            long last = confirmed.sequence();
            Map<Long, List<ModelCopy>> named =
                    channel.unconfirmed.subMap(confirmed.multiple() ? 0 : last, true, last, true);
            named.values().forEach(routed -> routed.forEach(copy -> copy.confirmed = true));
            named.clear();
        } else if (event instanceof Event.Nacked nacked) {
            channel.lastNacked = nacked.sequence();
        }
    }

    private void deliver(ModelChannel channel, ObservedMessage observed, long tag, boolean autoAck, long decidedAt) {
        ModelCopy copy = copies.deliver(observed, decidedAt);
        coverage.countIf(observed.dead(), "dead letter");
        coverage.countIf(observed.redelivered(), "redelivery");
        if (autoAck) {
            copy.gone = true;
        } else {
            copy.unacked = true;
            channel.unacked.put(tag, copy);
        }
    }

    private void settle(ModelChannel.Settlement settlement) {
        ModelCopy copy = settlement.copy();
        copy.unacked = false;
        if (settlement.ackType() == Request.AckType.REJECT && copy.queue.hasDeadLetters() && !copy.deliveredDead) {
            copies.reject(copy);
        } else if (settlement.ackType() == Request.AckType.ACK || settlement.ackType() == Request.AckType.REJECT) {
            copy.gone = true;
        }
    }

    private static void close(ModelChannel channel) {
        if (channel != null) {
            channel.rollBack();
            release(channel);
        }
    }

    private static void release(ModelChannel channel) {
        channel.unacked.values().forEach(copy -> copy.unacked = false);
        channel.unacked.clear();
    }
}
