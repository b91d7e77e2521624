package dev.waypost.engine.simulation;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;

/** What the broker must and may hold. It learns from answers and events alone, in the engine's order. */
final class Model {
    final Copies copies = new Copies();
    final Routes routes = new Routes();

    private final Coverage coverage;
    /** The commands that the engine has handled, in order, and whose answers have not arrived. */
    private final ArrayDeque<Call> calls = new ArrayDeque<>();

    private Client exclusiveOwner;
    private long decisions;

    Model(Coverage coverage) {
        this.coverage = coverage;
    }

    void handled(Call call) {
        calls.addLast(call);
    }

    boolean awaitsCommit() {
        return !calls.isEmpty() && calls.getLast().request() instanceof Request.Commit;
    }

    long nextDecision() {
        return decisions++;
    }

    /** Applies the outputs that have reached the clients. */
    void catchUp(List<Client> clients) {
        copies.nextRelease();
        while (!calls.isEmpty() && (isIgnored(calls.getFirst()) || takeAnswer(calls.getFirst()))) {
            calls.removeFirst();
        }
        for (Client client : clients) {
            while (!client.received.isEmpty()) {
                hear(client, client.received.removeFirst());
            }
        }
    }

    /** Removes and returns the commands that a stop has left without an answer. */
    List<Call> takeUnanswered() {
        List<Call> unanswered = List.copyOf(calls);
        calls.clear();
        exclusiveOwner = null;
        return unanswered;
    }

    /** Creates the copies of a publish, which enter their queues unless a transaction holds them. */
    List<Copy> route(ChannelState channel, Message message) {
        List<Copy> routed = routes.targetsOf(message).stream()
                .map(queue -> copies.add(queue, Letter.of(message)))
                .toList();
        routed.forEach(channel.transactional ? channel.uncommitted::add : copies::enqueue);
        return routed;
    }

    void delete(QueueKind queue) {
        routes.delete(queue);
        copies.delete(queue);
        if (queue == QueueKind.EXCLUSIVE) {
            exclusiveOwner = null;
        }
    }

    /** The engine ignores a command on a channel that it has closed. */
    private static boolean isIgnored(Call call) {
        return call.channel() == null
                && call.command().channel() != 0
                && !(call.request() instanceof Request.OpenChannel || call.request() instanceof Request.CloseChannel);
    }

    private boolean takeAnswer(Call call) {
        while (!call.client().received.isEmpty()) {
            Client.Received next = call.client().received.removeFirst();
            if (next.output().origin() == call.command().origin()) {
                call.client().answered(call.command());
                apply(call, next);
                return true;
            }
            hear(call.client(), next);
        }
        return false;
    }

    private void apply(Call call, Client.Received answer) {
        Request request = call.request();
        Event event = answer.output().event();
        coverage.count(event instanceof Event.Refused ? event : request);
        if (event instanceof Event.Refused refused) {
            checkRefusal(call, refused.refusal());
            close(call.client().channels.remove(call.command().channel()));
        } else if (request instanceof Request.CloseChannel) {
            close(call.client().channels.remove(call.command().channel()));
        } else if (request instanceof Request.OpenChannel) {
            call.client().channels.put(call.command().channel(), new ChannelState());
        } else if (request instanceof Request.Disconnect) {
            call.client().channels.values().forEach(Model::close);
            call.client().channels.clear();
            if (exclusiveOwner == call.client()) {
                delete(QueueKind.EXCLUSIVE);
            }
        } else if (request instanceof Request.Get get && event instanceof Event.Got got) {
            Sighting sighting = Sighting.of(QueueKind.valueOf(get.queue()), got.message(), got.redelivered());
            deliver(call.channel(), sighting, got.deliveryTag(), get.autoAck(), answer.decidedAt());
        } else {
            applyToQueues(call.client(), request);
            applyToChannel(call.channel(), request);
        }
    }

    private void checkRefusal(Call call, Refusal refusal) {
        String queue = call.queueName();
        Invariant.NOTHING_CONFIRMED_IS_LOST.check(
                refusal.code() != ReplyCode.NOT_FOUND || !routes.queues.contains(QueueKind.valueOf(queue)),
                "a declared queue is missing",
                queue);
        Invariant.THE_BROKER_KEEPS_RUNNING.check(!refusal.code().endsConnection(), "refused", refusal.replyText());
    }

    private void applyToQueues(Client client, Request request) {
        if (request instanceof Request.DeclareQueue declare) {
            routes.queues.add(QueueKind.valueOf(declare.queue().name()));
            exclusiveOwner = declare.queue().exclusive() ? client : exclusiveOwner;
        } else if (request instanceof Request.DeleteQueue delete) {
            delete(QueueKind.valueOf(delete.name()));
        } else if (request instanceof Request.PurgeQueue purge) {
            copies.purge(QueueKind.valueOf(purge.name()));
        } else if (request instanceof Request.Bind bind) {
            routes.bindings.add(bind.binding());
        } else if (request instanceof Request.Unbind unbind) {
            routes.bindings.remove(unbind.binding());
        }
    }

    private void applyToChannel(ChannelState channel, Request request) {
        if (request instanceof Request.Publish publish) {
            List<Copy> routed = route(channel, publish.message());
            if (channel.confirming && ++channel.publishedCount != channel.lastNacked) {
                channel.unconfirmed.put(channel.publishedCount, routed);
            }
        } else if (request instanceof Request.Settle settle) {
            channel.take(settle).forEach(channel.transactional ? channel.uncommittedSettlements::add : this::settle);
        } else if (request instanceof Request.Commit) {
            channel.uncommitted.forEach(copies::enqueue);
            channel.uncommitted.forEach(copy -> copy.promised = true);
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

    private void hear(Client client, Client.Received received) {
        Event event = received.output().event();
        ChannelState channel = client.channels.get(received.output().channel());
        Invariant.THE_BROKER_KEEPS_RUNNING.check(
                channel != null && received.output().origin() == 0, "out of turn", received.output());
        coverage.count(event);
        if (event instanceof Event.Delivered delivered) {
            Request.Consume consumer = channel.consumers.get(delivered.consumerTag());
            Sighting sighting =
                    Sighting.of(QueueKind.valueOf(consumer.queue()), delivered.message(), delivered.redelivered());
            deliver(channel, sighting, delivered.deliveryTag(), consumer.autoAck(), received.decidedAt());
        } else if (event instanceof Event.Confirmed confirmed) {
            long last = confirmed.sequence();
            Map<Long, List<Copy>> named = channel.unconfirmed.subMap(confirmed.multiple() ? 0 : last, true, last, true);
            named.values().forEach(routed -> routed.forEach(copy -> copy.promised = true));
            named.clear();
        } else if (event instanceof Event.Nacked nacked) {
            channel.lastNacked = nacked.sequence();
        }
    }

    private void deliver(ChannelState channel, Sighting sighting, long tag, boolean autoAck, long decidedAt) {
        Copy copy = copies.deliver(sighting, decidedAt);
        coverage.countIf(sighting.dead(), "dead letter");
        coverage.countIf(sighting.redelivered(), "redelivery");
        if (autoAck) {
            copy.gone = true;
        } else {
            copy.out = true;
            channel.unsettled.put(tag, copy);
        }
    }

    private void settle(ChannelState.Settlement settlement) {
        Copy copy = settlement.copy();
        copy.out = false;
        if (settlement.verdict() == Request.Verdict.REJECT && copy.queue.hasDeadLetters() && !copy.deliveredDead) {
            copies.reject(copy);
        } else if (settlement.verdict() == Request.Verdict.ACK || settlement.verdict() == Request.Verdict.REJECT) {
            copy.gone = true;
        }
    }

    private static void close(ChannelState channel) {
        if (channel != null) {
            channel.rollBack();
            release(channel);
        }
    }

    private static void release(ChannelState channel) {
        channel.unsettled.values().forEach(copy -> copy.out = false);
        channel.unsettled.clear();
    }
}
