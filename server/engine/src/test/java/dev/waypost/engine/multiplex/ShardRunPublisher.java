package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.simulation.Invariant;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A connection of a {@link ShardRun}. It publishes numbered messages in every way, and rejects what it consumes. */
final class ShardRunPublisher implements ClientPeer {
    private static final int CONFIRMING = 1;
    private static final int TRANSACTIONAL = 2;
    private static final int CONSUMING = 3;
    private static final int COMMIT = 1;

    private final SimulatedShards node;
    private final RandomGenerator random;
    private final Supplier<ShardRun.Sent> newMessage;
    private final NavigableMap<Long, List<ShardRun.Sent>> unconfirmed = new TreeMap<>();
    private final ArrayDeque<List<ShardRun.Sent>> committing = new ArrayDeque<>();
    private final ArrayDeque<Command> responses = new ArrayDeque<>();
    private long publishedCount;

    ShardRunPublisher(SimulatedShards node, RandomGenerator random, Supplier<ShardRun.Sent> newMessage) {
        this.node = node;
        this.random = random;
        this.newMessage = newMessage;
        submit(0, SimulatedEngine.LOGIN);
        IntStream.rangeClosed(CONFIRMING, CONSUMING).forEach(channel -> submit(channel, new Request.OpenChannel()));
        submit(CONFIRMING, new Request.SelectConfirms());
        submit(TRANSACTIONAL, new Request.SelectTransactions());
        submit(CONSUMING, new Request.SetPrefetch(3, random.nextBoolean()));
        ShardRun.REJECTING.forEach(
                queue -> submit(CONSUMING, new Request.Consume(queue, queue, false, false, FieldTable.EMPTY)));
    }

    void act() {
        respond();
        ShardRun.Sent sent = newMessage.get();
        switch (random.nextInt(8)) {
            case 0 -> transact(sent);
            case 1 -> publishConfirmed(List.of(sent), sent, TestMessages.table(Delay.IN, random.nextInt(1, 50)));
            case 2 -> {
                FieldTable id = TestMessages.table("x-prepare", "t" + sent.number);
                publishConfirmed(List.of(), sent, id.with("x-prepare-check", ShardRun.CHECKS));
                unconfirmed.put(++publishedCount, List.of(sent));
                submit(
                        CONFIRMING,
                        new Request.Publish(TestMessages.message("waypost.control", "commit", "", id), false));
                sent.sequence = List.of(this, CONFIRMING);
            }
            default -> {
                publishConfirmed(List.of(sent), sent, FieldTable.EMPTY);
                sent.sequence = List.of(this, CONFIRMING);
            }
        }
    }

    /** Returns whether there was anything to respond to. */
    boolean respond() {
        List<Command> due = List.copyOf(responses);
        responses.clear();
        node.submit(new Submission(this, due, () -> {}));
        return !due.isEmpty();
    }

    boolean hasAllAnswers() {
        return unconfirmed.isEmpty() && committing.isEmpty();
    }

    @Override
    public void send(List<Output> outputs) {
        for (Output output : outputs) {
            Event event = output.event();
            Invariant.THE_BROKER_KEEPS_RUNNING.check(!(event instanceof Event.Refused), "refused", event);
            if (event instanceof Event.Confirmed confirmed) {
                Invariant.NOTHING_IS_INVENTED.check(
                        unconfirmed.containsKey(confirmed.sequence()), "confirmed again", confirmed);
                var settled = unconfirmed.subMap(
                        confirmed.multiple() ? 0 : confirmed.sequence(), true, confirmed.sequence(), true);
                settled.values().forEach(ShardRun.Sent::confirm);
                settled.clear();
            } else if (event instanceof Event.Delivered delivered) {
                if (delivered.message().isSplit()) {
                    responses.add(new Command(0, 0, false, new Request.SplitBodySent()));
                }
                responses.add(new Command(
                        CONSUMING,
                        0,
                        false,
                        new Request.Settle(delivered.deliveryTag(), false, Request.AckType.REJECT)));
            } else if (output.correlation() == COMMIT) {
                ShardRun.Sent.confirm(committing.removeFirst());
            }
        }
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void reserve(Message message) {}

    private void transact(ShardRun.Sent first) {
        List<ShardRun.Sent> all = Stream.concat(
                        Stream.of(first), Stream.generate(newMessage).limit(random.nextInt(4)))
                .toList();
        for (ShardRun.Sent sent : all) {
            sent.transaction = all;
            sent.sequence = List.of(this, TRANSACTIONAL);
            publish(TRANSACTIONAL, sent, FieldTable.EMPTY);
        }
        committing.addLast(all);
        node.submit(new Submission(
                this, List.of(new Command(TRANSACTIONAL, COMMIT, true, new Request.Commit())), () -> {}));
    }

    private void publishConfirmed(List<ShardRun.Sent> safeOnceConfirmed, ShardRun.Sent sent, FieldTable headers) {
        unconfirmed.put(++publishedCount, safeOnceConfirmed);
        publish(CONFIRMING, sent, headers);
    }

    /** Some bodies go in two parts. */
    private void publish(int channel, ShardRun.Sent sent, FieldTable headers) {
        String body = "message " + sent.number;
        Message message = TestMessages.message(sent.exchange(), sent.routingKey, body, headers);
        if (random.nextInt(6) == 0) {
            message = message.splitInto(List.of());
            for (String part : List.of(body.substring(0, 4), body.substring(4))) {
                submit(channel, new Request.BodyPart(StandardCharsets.UTF_8.encode(part), message));
            }
        }
        submit(channel, new Request.Publish(message, true));
    }

    private void submit(int channel, Request request) {
        node.submit(new Submission(this, List.of(new Command(channel, 0, false, request)), () -> {}));
    }
}
