package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.ChannelDescription;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.UnackedDeliveries;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A channel's consumers on all shards: their deliveries, their acks and their limits. A limit on each consumer is kept
 * by its shard. A limit on the whole channel is kept here, and its room is lent to a shard when that has a message to
 * send.
 */
final class ChannelConsumers {
    private final MultiplexedChannel channel;
    private final IntFunction<ChannelPart> parts;
    private final Collection<ChannelPart> openParts;
    private final ChannelTransaction transaction;
    private final AnswersInOrder answers;
    private final Map<String, Started> byTag = new HashMap<>();
    private final DeliveryTags tags = new DeliveryTags();
    private final List<DeliveryTags.Unacked> ackedInTransaction = new ArrayList<>(0);

    /** The shards that have asked for a loan, the longest waiting first. */
    private final Set<Integer> wantingLoan = new LinkedHashSet<>();

    private @Nullable String replyAddress;
    private @Nullable String replyTag;
    private int perConsumer;
    private int perChannel;
    private int unackedCount;
    private int lentCount;
    private boolean hasNewLimit;
    private boolean isClosing;

    private static final class Started {
        final boolean autoAck;
        int shard;

        Started(int shard, boolean autoAck) {
            this.shard = shard;
            this.autoAck = autoAck;
        }
    }

    ChannelConsumers(
            MultiplexedChannel channel,
            IntFunction<ChannelPart> parts,
            Collection<ChannelPart> openParts,
            ChannelTransaction transaction,
            AnswersInOrder answers) {
        this.channel = channel;
        this.parts = parts;
        this.openParts = openParts;
        this.transaction = transaction;
        this.answers = answers;
    }

    void resume(ChannelDescription state, int shard) {
        state.autoAckByConsumerTag().forEach((tag, autoAck) -> byTag.put(tag, new Started(shard, autoAck)));
        replyAddress = state.replyAddress();
        replyTag = state.replyTag();
        perConsumer = state.prefetchPerConsumer();
        perChannel = state.prefetchPerChannel();
        tags.resumeAfter(state.lastTag());
        state.unacked().forEach((tag, isOfConsumer) -> hold(new DeliveryTags.Unacked(tag, shard, tag, isOfConsumer)));
        state.ackedInTransaction().forEach((tag, isOfConsumer) -> {
            ackedInTransaction.add(new DeliveryTags.Unacked(tag, shard, tag, isOfConsumer));
            unackedCount += isOfConsumer ? 1 : 0;
        });
    }

    /** Negative if there is no such consumer. */
    int shardOf(String tag) {
        Started consumer = byTag.get(tag);
        return consumer == null ? -1 : consumer.shard;
    }

    @Nullable
    String replyAddress() {
        return replyAddress;
    }

    /** What a new part of the channel has to be told. */
    List<Request> limits() {
        return Stream.of(new Request.SetPrefetch(perConsumer, false), new Request.SetPrefetch(perChannel, true))
                .filter(limit -> limit.count() > 0)
                .map(Request.class::cast)
                .toList();
    }

    void limit(Request.SetPrefetch limit) {
        perConsumer = limit.wholeChannel() ? perConsumer : limit.count();
        perChannel = limit.wholeChannel() ? limit.count() : 0;
        hasNewLimit = true;
        openParts.forEach(part -> part.setUp(limit));
        lend();
    }

    Event started(int shard, Request.Consume request, Event answer) {
        String tag = ((Event.ConsumerTag) answer).tag();
        byTag.put(tag, new Started(shard, request.autoAck()));
        replyTag = request.queue().equals(DirectReplies.QUEUE) ? tag : replyTag;
        if (hasNewLimit) {
            hasNewLimit = false;
            openParts.forEach(part -> part.setUp(new ShardRequest.ConsumerStarted()));
        }
        return answer;
    }

    void ended(String tag) {
        byTag.remove(tag);
        if (tag.equals(replyTag)) {
            replyTag = null;
            replyAddress = null;
        }
    }

    Event got(int shard, Request.Get request, Event answer) {
        if (!(answer instanceof Event.Got got)) {
            return answer;
        }
        long tag = tags.next();
        if (!request.autoAck()) {
            hold(new DeliveryTags.Unacked(tag, shard, got.deliveryTag(), false));
        }
        return new Event.Got(tag, got.redelivered(), got.queuedCount(), got.message());
    }

    void receive(int shard, Event event) {
        if (event instanceof Event.Delivered it) {
            long tag = tags.next();
            Started consumer = byTag.get(it.consumerTag());
            if (consumer == null || !consumer.autoAck) {
                hold(new DeliveryTags.Unacked(tag, shard, it.deliveryTag(), true));
            }
            channel.emit(new Event.Delivered(
                    it.consumerTag(), tag, it.redelivered(), it.message(), it.ref(), it.failures()));
        } else if (event instanceof ShardEvent.Revoked revoked) {
            release(tags.revoke(shard, revoked));
        } else if (event instanceof ShardEvent.PrefetchWanted) {
            wantingLoan.add(shard);
            lend();
        } else if (event instanceof ShardEvent.ConsumerMoved moved) {
            follow(shard, moved);
        } else if (event instanceof ShardEvent.ReplyAddress reply) {
            replyAddress = reply.address();
        } else if (event instanceof Event.ConsumerCancelled cancelled) {
            ended(cancelled.tag());
            channel.emit(event);
        }
    }

    void settle(Command command, Request.Settle settle) {
        List<DeliveryTags.Unacked> taken = tags.take(settle.deliveryTag(), settle.multiple());
        if (taken == null) {
            Refusal refusal = UnackedDeliveries.unknownTag(settle.deliveryTag());
            channel.call(parts.apply(channel.connection().home()), new Request.Refuse(refusal), answer -> {});
            return;
        }
        Map<Integer, Long> lastTags = new LinkedHashMap<>(4);
        taken.forEach(delivery -> lastTags.put(delivery.shard(), delivery.shardTag()));
        Consumer<Event> count = command.wantsAnswer() ? answerAfter(lastTags.size(), command) : null;
        lastTags.forEach((shard, tag) -> {
            Request request = new Request.Settle(tag, settle.multiple(), settle.ackType());
            if (count == null) {
                parts.apply(shard).write(command.correlation(), request);
            } else {
                parts.apply(shard).call(request, count);
            }
        });
        if (transaction.isSelected()) {
            lastTags.keySet().forEach(transaction::join);
            ackedInTransaction.addAll(taken);
        } else {
            release(taken);
        }
    }

    void beginClosing() {
        isClosing = true;
    }

    void committed() {
        release(ackedInTransaction);
        ackedInTransaction.clear();
    }

    void rolledBack() {
        ackedInTransaction.forEach(tags::add);
        ackedInTransaction.clear();
    }

    /** The consumer goes on at the target once that has the messages which the consumer has returned. */
    private void follow(int source, ShardEvent.ConsumerMoved moved) {
        Started consumer = byTag.get(moved.tag());
        MultiplexedConnection connection = channel.connection();
        connection.session(source).call(0, new ShardRequest.AwaitForwarded(), answer -> {
            boolean isSame = consumer != null
                    && consumer == byTag.get(moved.tag())
                    && consumer.shard == (moved.isFirst() ? source : moved.target());
            if (consumer != null && isSame && !isClosing && connection.isLoggedIn()) {
                consumer.shard = moved.target();
                ChannelPart part = parts.apply(moved.target());
                part.markUsed();
                part.setUp(new ShardRequest.ResumeConsumer(moved));
            }
        });
    }

    private Consumer<Event> answerAfter(int shardCount, Command command) {
        Consumer<List<Event>> complete = answers.reserve(command);
        AtomicInteger left = new AtomicInteger(shardCount + 1);
        Consumer<Event> count = answer -> {
            if (answer instanceof Event.Done && left.decrementAndGet() == 0) {
                complete.accept(List.of());
            }
        };
        count.accept(Event.DONE);
        return count;
    }

    private void hold(DeliveryTags.Unacked delivery) {
        tags.add(delivery);
        unackedCount += delivery.isOfConsumer() ? 1 : 0;
    }

    private void release(List<DeliveryTags.Unacked> settled) {
        for (DeliveryTags.Unacked delivery : settled) {
            unackedCount -= delivery.isOfConsumer() ? 1 : 0;
        }
        lend();
    }

    /** Until its answer, a loan counts beside the deliveries that it has led to, which only delays the next. */
    private void lend() {
        int room = perChannel - unackedCount - lentCount;
        if (room > 0 && !isClosing && !wantingLoan.isEmpty()) {
            int shard = wantingLoan.iterator().next();
            wantingLoan.remove(shard);
            lentCount += room;
            openParts.stream()
                    .filter(part -> part.shard() == shard)
                    .forEach(part -> part.call(new ShardRequest.LendPrefetch(room), answer -> {
                        lentCount -= room;
                        lend();
                    }));
        }
    }
}
