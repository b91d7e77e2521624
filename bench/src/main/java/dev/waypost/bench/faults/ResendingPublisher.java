package dev.waypost.bench.faults;

import com.rabbitmq.client.Channel;
import dev.waypost.bench.cluster.NodeProcess;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Publishes at a steady rate, with many confirms outstanding. As an application should, it begins each new connection
 * by resending, in order, whatever was not confirmed, and leaves the duplicates to the queue's de-duplication.
 */
final class ResendingPublisher implements ReconnectingClient.Work {
    private static final int CONFIRM_WINDOW = 200;

    private final HistoryRecorder recorder;
    private final LongFunction<PlannedMessage> messages;
    private final long pauseNanos;
    private final Map<Long, HistoryEvent.Sent> unconfirmed = new ConcurrentSkipListMap<>();
    private boolean isFinishing;

    ResendingPublisher(HistoryRecorder recorder, double perSecond, LongFunction<PlannedMessage> messages) {
        this.recorder = recorder;
        this.messages = messages;
        pauseNanos = (long) (1e9 / perSecond);
    }

    /** From now on no new message is published, and only unconfirmed ones are resent. */
    synchronized void finish() {
        isFinishing = true;
    }

    boolean hasAllConfirmed() {
        return unconfirmed.isEmpty();
    }

    @Override
    public void run(Channel channel, NodeProcess node) throws IOException, InterruptedException {
        NavigableMap<Long, HistoryEvent.Sent> byTag = new ConcurrentSkipListMap<>();
        channel.confirmSelect();
        channel.addConfirmListener(
                (tag, multiple) -> confirm(byTag.subMap(multiple ? 0 : tag, true, tag, true)),
                (tag, multiple) -> recorder.add(new HistoryEvent.Remark("node " + node + " nacks " + byTag.get(tag))));
        for (HistoryEvent.Sent last : unconfirmed.values()) {
            send(register(last.message(), last.copy() + 1, node), channel, byTag);
        }
        for (long dueNanos = System.nanoTime(); channel.isOpen(); dueNanos += pauseNanos) {
            TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
            HistoryEvent.Sent next = next(node);
            if (next != null) {
                send(next, channel, byTag);
            }
        }
    }

    private synchronized HistoryEvent.@Nullable Sent next(NodeProcess node) {
        return isFinishing || unconfirmed.size() >= CONFIRM_WINDOW
                ? null
                : register(messages.apply(recorder.newNumber()), 0, node);
    }

    private HistoryEvent.Sent register(PlannedMessage message, int copy, NodeProcess node) {
        var sent = new HistoryEvent.Sent(message, copy, node.name);
        unconfirmed.put(message.number(), sent);
        recorder.add(sent);
        return sent;
    }

    private static void send(HistoryEvent.Sent sent, Channel channel, Map<Long, HistoryEvent.Sent> byTag)
            throws IOException {
        PlannedMessage message = sent.message();
        byTag.put(channel.getNextPublishSeqNo(), sent);
        channel.basicPublish(
                "", message.queue(), message.properties(sent.copy()), PlannedMessage.body(message.number()));
    }

    private void confirm(Map<Long, HistoryEvent.Sent> confirmed) {
        for (HistoryEvent.Sent sent : confirmed.values()) {
            recorder.add(new HistoryEvent.Confirmed(sent.message().number(), sent.copy(), sent.node()));
            unconfirmed.remove(sent.message().number());
        }
        confirmed.clear();
    }
}
