package dev.waypost.engine.lockstep;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.lockstep.LockstepClient.UnackedDelivery;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Generates the clients' random actions. */
final class LockstepWorkload {
    private final RandomGenerator random;
    private final ExpectedState expected;
    private final MessageGenerator generator;
    private final List<LockstepClient> clients;
    private final SimulationCoverage coverage;
    /** Each action as often as its weight. */
    private final List<Function<LockstepClient, LockstepAction>> actions = new ArrayList<>();

    LockstepWorkload(
            RandomGenerator random,
            ExpectedState expected,
            MessageGenerator generator,
            List<LockstepClient> clients,
            SimulationCoverage coverage) {
        this.random = random;
        this.expected = expected;
        this.generator = generator;
        this.clients = clients;
        this.coverage = coverage;
        add(20, client -> publish(client, 1));
        add(1, client -> publish(client, 1 + random.nextInt(40)));
        add(6, this::publishInTransaction);
        add(5, this::endTransaction);
        add(3, this::cancelDelayed);
        add(3, this::decide);
        add(10, this::get);
        add(10, client -> client.consuming ? get(client) : consume(client));
        add(25, withDelivery(this::ack));
        add(35, withDelivery(this::refuse));
        add(10, withDelivery(this::useReceipt));
        add(3, this::settleLate);
        add(1, this::recover);
        add(3, client -> disconnect(client, random.nextInt(4) > 0));
        add(1, this::purge);
    }

    LockstepAction next() {
        return pick(actions).apply(pick(clients));
    }

    LockstepAction consume(LockstepClient client) {
        FieldTable arguments = FieldTable.EMPTY.with("x-receipts", FieldValue.of(true));
        return LockstepAction.of(
                client,
                new Request.Consume(client.queue.queueName(), "", false, false, arguments),
                () -> client.consuming = true);
    }

    LockstepAction decide(LockstepClient client, String id) {
        ExpectedTransactions transactions = expected.transactions;
        boolean commit = transactions.wasCommitted(
                id,
                random.nextInt(4) > 0 && transactions.messagesOf(id).stream().noneMatch(generator::hasRetiredId));
        return LockstepAction.of(
                client, ExpectedTransactions.decision(id, commit), () -> transactions.decide(id, commit));
    }

    LockstepAction ack(LockstepClient client, UnackedDelivery unackedDelivery) {
        return settle(client, unackedDelivery, AckType.ACK, expected::ack);
    }

    LockstepAction disconnect(LockstepClient client, boolean lost) {
        return new LockstepAction(client, List.of(LockstepClient.on(0, new Request.Disconnect(lost))), () -> {
            clients.remove(client);
            returnAll(
                    client,
                    lost ? item -> expected.fail(item, DeliveryFailure.LOST) : item -> expected.release(item, 0));
        });
    }

    /** Weights vary from run to run, so that some runs pile messages up and others keep queues empty. */
    private void add(int weight, Function<LockstepClient, LockstepAction> action) {
        actions.addAll(Collections.nCopies(weight * (1 + random.nextInt(3)), action));
    }

    private Function<LockstepClient, LockstepAction> withDelivery(
            BiFunction<LockstepClient, UnackedDelivery, LockstepAction> action) {
        return client -> client.unacked.isEmpty() ? get(client) : action.apply(client, pick(client.unacked));
    }

    private LockstepAction publish(LockstepClient client, int count) {
        List<PublishedMessage> sent = Stream.generate(() -> generator.next(expected.nowMillis(), false))
                .limit(count)
                .toList();
        List<Command> commands = sent.stream()
                .map(published -> LockstepClient.on(LockstepClient.MAIN, generator.publish(published)))
                .toList();
        return new LockstepAction(client, commands, () -> sent.forEach(expected::publish));
    }

    private LockstepAction publishInTransaction(LockstepClient client) {
        PublishedMessage published = generator.next(expected.nowMillis(), true);
        return inTransaction(client, generator.publish(published), () -> client.uncommitted.add(published));
    }

    private LockstepAction endTransaction(LockstepClient client) {
        if (random.nextInt(6) == 0 || client.uncommitted.stream().anyMatch(generator::hasRetiredId)) {
            return inTransaction(client, new Request.Rollback(), client.uncommitted::clear);
        }
        return inTransaction(client, new Request.Commit(), () -> {
            coverage.countIf(
                    client.uncommitted.stream().anyMatch(published -> published.deliverInMillis() > 0),
                    "delay committed");
            client.uncommitted.forEach(expected::publish);
            client.uncommitted.clear();
        });
    }

    private static LockstepAction inTransaction(LockstepClient client, Request request, Runnable effect) {
        return new LockstepAction(client, List.of(LockstepClient.on(LockstepClient.TRANSACTIONAL, request)), effect);
    }

    private LockstepAction decide(LockstepClient client) {
        List<String> open = expected.transactions.openIds();
        return decide(client, open.isEmpty() || random.nextInt(4) > 0 ? generator.someTransaction() : pick(open));
    }

    private LockstepAction cancelDelayed(LockstepClient client) {
        if (!generator.canBeCancelled() || expected.delayed().isEmpty()) {
            return publish(client, 1);
        }
        String id = pick(expected.delayed()).id();
        return LockstepAction.of(
                client, control("cancel", FieldTable.EMPTY.with("x-message-id", id)), () -> expected.cancel(id));
    }

    private LockstepAction get(LockstepClient client) {
        LockstepQueue kind = pick(LockstepQueue.ALL);
        boolean autoAck = random.nextInt(6) == 0;
        return LockstepAction.of(client, new Request.Get(kind.queueName(), autoAck), () -> {
            client.lastAsked = kind;
            client.lastAskedWithoutAck = autoAck;
        });
    }

    private LockstepAction refuse(LockstepClient client, UnackedDelivery unackedDelivery) {
        if (random.nextInt(8) == 0) {
            return settle(client, unackedDelivery, AckType.REJECT, expected::reject);
        }
        return random.nextBoolean()
                ? settle(
                        client,
                        unackedDelivery,
                        AckType.NACK_REQUEUE,
                        item -> expected.fail(item, DeliveryFailure.NACK))
                : settle(
                        client,
                        unackedDelivery,
                        AckType.REJECT_REQUEUE,
                        item -> expected.fail(item, DeliveryFailure.REJECT));
    }

    private LockstepAction useReceipt(LockstepClient client, UnackedDelivery unackedDelivery) {
        if (!unackedDelivery.consumed() || client.queue.holdsDeadLetters()) {
            return ack(client, unackedDelivery);
        }
        FieldTable receipt = FieldTable.EMPTY.with("x-receipt", unackedDelivery.receipt());
        long waitMillis = generator.someMillis();
        FieldTable timed = receipt.with("x-deliver-in", FieldValue.of(waitMillis));
        coverage.countIf(true, "receipt");
        return switch (random.nextInt(4)) {
            case 0 -> end(client, unackedDelivery, control("dead", receipt), expected::exhaust);
            case 1 ->
                end(client, unackedDelivery, control("retry", timed), item -> expected.failAndWait(item, waitMillis));
            case 2 ->
                end(
                        client,
                        unackedDelivery,
                        control("retry", timed.with("x-counts", FieldValue.of(false))),
                        item -> expected.release(item, waitMillis));
            default ->
                end(
                        client,
                        unackedDelivery,
                        control("touch", receipt),
                        item -> client.unacked.add(new UnackedDelivery(
                                item,
                                unackedDelivery.tag(),
                                unackedDelivery.receipt(),
                                expected.nowMillis() + item.queue.timeoutMillis())));
        };
    }

    private LockstepAction settleLate(LockstepClient client) {
        if (client.revoked.isEmpty()) {
            return get(client);
        }
        UnackedDelivery late = client.revoked.remove(0);
        Request request = late.consumed() && random.nextBoolean()
                ? control("dead", FieldTable.EMPTY.with("x-receipt", late.receipt()))
                : new Request.Settle(late.tag(), false, AckType.ACK);
        return LockstepAction.of(client, request, () -> coverage.countIf(true, "late verdict"));
    }

    private LockstepAction recover(LockstepClient client) {
        return LockstepAction.of(client, new Request.Recover(), () -> {
            client.revoked.clear();
            returnAll(client, item -> expected.release(item, 0));
        });
    }

    private LockstepAction purge(LockstepClient client) {
        LockstepQueue kind = pick(LockstepQueue.ALL);
        return LockstepAction.of(client, new Request.PurgeQueue(kind.queueName()), () -> expected.purge(kind));
    }

    private static LockstepAction settle(
            LockstepClient client,
            UnackedDelivery unackedDelivery,
            AckType ackType,
            Consumer<ExpectedMessage> outcome) {
        return end(client, unackedDelivery, new Request.Settle(unackedDelivery.tag(), false, ackType), outcome);
    }

    private static LockstepAction end(
            LockstepClient client,
            UnackedDelivery unackedDelivery,
            Request request,
            Consumer<ExpectedMessage> outcome) {
        return LockstepAction.of(client, request, () -> {
            client.unacked.removeIf(held -> held.tag() == unackedDelivery.tag());
            outcome.accept(unackedDelivery.item());
        });
    }

    private static void returnAll(LockstepClient client, Consumer<ExpectedMessage> outcome) {
        client.unacked.forEach(unackedDelivery -> outcome.accept(unackedDelivery.item()));
        client.unacked.clear();
    }

    private static Request control(String routingKey, FieldTable headers) {
        return new Request.Publish(
                Message.of("waypost.control", routingKey, MessageProperties.NONE.withHeaders(headers), new byte[0]),
                false);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
