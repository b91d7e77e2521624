package dev.waypost.bench.cluster;

import com.rabbitmq.client.Channel;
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
final class Sender implements Client.Work {
    private static final int CONFIRM_WINDOW = 200;

    private final Recorder recorder;
    private final LongFunction<Parcel> parcels;
    private final long pauseNanos;
    private final Map<Long, Event.Sent> unconfirmed = new ConcurrentSkipListMap<>();
    private boolean isFinishing;

    Sender(Recorder recorder, double perSecond, LongFunction<Parcel> parcels) {
        this.recorder = recorder;
        this.parcels = parcels;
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
    public void carryOn(Channel channel, Node node) throws IOException, InterruptedException {
        NavigableMap<Long, Event.Sent> byTag = new ConcurrentSkipListMap<>();
        channel.confirmSelect();
        channel.addConfirmListener(
                (tag, multiple) -> confirm(byTag.subMap(multiple ? 0 : tag, true, tag, true)),
                (tag, multiple) -> recorder.add(new Event.Remark("node " + node + " nacks " + byTag.get(tag))));
        for (Event.Sent last : unconfirmed.values()) {
            send(register(last.parcel(), last.copy() + 1, node), channel, byTag);
        }
        for (long dueNanos = System.nanoTime(); channel.isOpen(); dueNanos += pauseNanos) {
            TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
            Event.Sent next = next(node);
            if (next != null) {
                send(next, channel, byTag);
            }
        }
    }

    private synchronized Event.@Nullable Sent next(Node node) {
        return isFinishing || unconfirmed.size() >= CONFIRM_WINDOW
                ? null
                : register(parcels.apply(recorder.newNumber()), 0, node);
    }

    private Event.Sent register(Parcel parcel, int copy, Node node) {
        var sent = new Event.Sent(parcel, copy, node.name);
        unconfirmed.put(parcel.number(), sent);
        recorder.add(sent);
        return sent;
    }

    private static void send(Event.Sent sent, Channel channel, Map<Long, Event.Sent> byTag) throws IOException {
        Parcel parcel = sent.parcel();
        byTag.put(channel.getNextPublishSeqNo(), sent);
        channel.basicPublish("", parcel.queue(), parcel.properties(sent.copy()), Parcel.body(parcel.number()));
    }

    private void confirm(Map<Long, Event.Sent> confirmed) {
        for (Event.Sent sent : confirmed.values()) {
            recorder.add(new Event.Confirmed(sent.parcel().number(), sent.copy(), sent.node()));
            unconfirmed.remove(sent.parcel().number());
        }
        confirmed.clear();
    }
}
