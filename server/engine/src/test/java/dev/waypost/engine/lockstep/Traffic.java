package dev.waypost.engine.lockstep;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Request.Verdict;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.lockstep.Worker.Held;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.simulation.Coverage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Generates the clients' random actions. */
final class Traffic {
    private final RandomGenerator random;
    private final Expectations expected;
    private final Parcels parcels;
    private final List<Worker> workers;
    private final Coverage coverage;
    /** Each action as often as its weight. */
    private final List<Function<Worker, Step>> actions = new ArrayList<>();

    Traffic(RandomGenerator random, Expectations expected, Parcels parcels, List<Worker> workers, Coverage coverage) {
        this.random = random;
        this.expected = expected;
        this.parcels = parcels;
        this.workers = workers;
        this.coverage = coverage;
        add(20, worker -> publish(worker, 1));
        add(1, worker -> publish(worker, 1 + random.nextInt(40)));
        add(6, this::publishInTransaction);
        add(5, this::endTransaction);
        add(3, this::cancelDelayed);
        add(3, this::decide);
        add(10, this::get);
        add(10, worker -> worker.consuming ? get(worker) : consume(worker));
        add(25, withDelivery(this::ack));
        add(35, withDelivery(this::refuse));
        add(10, withDelivery(this::useReceipt));
        add(3, this::answerLate);
        add(1, this::recover);
        add(3, worker -> disconnect(worker, random.nextInt(4) > 0));
        add(1, this::purge);
    }

    Step next() {
        return pick(actions).apply(pick(workers));
    }

    Step consume(Worker worker) {
        FieldTable arguments = FieldTable.EMPTY.with("x-receipts", FieldValue.of(true));
        return Step.of(
                worker,
                new Request.Consume(worker.queue.queueName(), "", false, false, arguments),
                () -> worker.consuming = true);
    }

    Step decide(Worker worker, String id) {
        ExpectedTransactions transactions = expected.transactions;
        boolean commit = transactions.wasCommitted(
                id, random.nextInt(4) > 0 && transactions.parcelsOf(id).stream().noneMatch(parcels::hasRetiredId));
        return Step.of(worker, ExpectedTransactions.decision(id, commit), () -> transactions.decide(id, commit));
    }

    Step ack(Worker worker, Held held) {
        return settle(worker, held, Verdict.ACK, expected::ack);
    }

    Step disconnect(Worker worker, boolean lost) {
        return new Step(worker, List.of(Worker.on(0, new Request.Disconnect(lost))), () -> {
            workers.remove(worker);
            returnAll(worker, lost ? item -> expected.fail(item, Failure.LOST) : item -> expected.release(item, 0));
        });
    }

    /** Weights vary from run to run, so that some runs pile messages up and others keep queues empty. */
    private void add(int weight, Function<Worker, Step> action) {
        actions.addAll(Collections.nCopies(weight * (1 + random.nextInt(3)), action));
    }

    private Function<Worker, Step> withDelivery(BiFunction<Worker, Held, Step> action) {
        return worker -> worker.held.isEmpty() ? get(worker) : action.apply(worker, pick(worker.held));
    }

    private Step publish(Worker worker, int count) {
        List<Parcel> sent = Stream.generate(() -> parcels.next(expected.nowMillis(), false))
                .limit(count)
                .toList();
        List<Command> commands = sent.stream()
                .map(parcel -> Worker.on(Worker.MAIN, parcels.publish(parcel)))
                .toList();
        return new Step(worker, commands, () -> sent.forEach(expected::publish));
    }

    private Step publishInTransaction(Worker worker) {
        Parcel parcel = parcels.next(expected.nowMillis(), true);
        return inTransaction(worker, parcels.publish(parcel), () -> worker.uncommitted.add(parcel));
    }

    private Step endTransaction(Worker worker) {
        if (random.nextInt(6) == 0 || worker.uncommitted.stream().anyMatch(parcels::hasRetiredId)) {
            return inTransaction(worker, new Request.Rollback(), worker.uncommitted::clear);
        }
        return inTransaction(worker, new Request.Commit(), () -> {
            coverage.countIf(
                    worker.uncommitted.stream().anyMatch(parcel -> parcel.deliverInMillis() > 0), "delay committed");
            worker.uncommitted.forEach(expected::publish);
            worker.uncommitted.clear();
        });
    }

    private static Step inTransaction(Worker worker, Request request, Runnable effect) {
        return new Step(worker, List.of(Worker.on(Worker.TRANSACTIONAL, request)), effect);
    }

    private Step decide(Worker worker) {
        List<String> open = expected.transactions.openIds();
        return decide(worker, open.isEmpty() || random.nextInt(4) > 0 ? parcels.someTransaction() : pick(open));
    }

    private Step cancelDelayed(Worker worker) {
        if (!parcels.canBeCancelled() || expected.delayed().isEmpty()) {
            return publish(worker, 1);
        }
        String id = pick(expected.delayed()).id();
        return Step.of(worker, control("cancel", FieldTable.EMPTY.with("x-message-id", id)), () -> expected.cancel(id));
    }

    private Step get(Worker worker) {
        Kind kind = pick(Kind.ALL);
        boolean autoAck = random.nextInt(6) == 0;
        return Step.of(worker, new Request.Get(kind.queueName(), autoAck), () -> {
            worker.lastAsked = kind;
            worker.lastAskedWithoutAck = autoAck;
        });
    }

    private Step refuse(Worker worker, Held held) {
        if (random.nextInt(8) == 0) {
            return settle(worker, held, Verdict.REJECT, expected::reject);
        }
        return random.nextBoolean()
                ? settle(worker, held, Verdict.REQUEUE, item -> expected.fail(item, Failure.NACK))
                : settle(worker, held, Verdict.BOUNCE, item -> expected.fail(item, Failure.REJECT));
    }

    private Step useReceipt(Worker worker, Held held) {
        if (!held.consumed() || worker.queue.holdsDeadLetters()) {
            return ack(worker, held);
        }
        FieldTable receipt = FieldTable.EMPTY.with("x-receipt", held.receipt());
        long waitMillis = parcels.someMillis();
        FieldTable timed = receipt.with("x-deliver-in", FieldValue.of(waitMillis));
        coverage.countIf(true, "receipt");
        return switch (random.nextInt(4)) {
            case 0 -> end(worker, held, control("dead", receipt), expected::exhaust);
            case 1 -> end(worker, held, control("retry", timed), item -> expected.failAndWait(item, waitMillis));
            case 2 ->
                end(
                        worker,
                        held,
                        control("retry", timed.with("x-counts", FieldValue.of(false))),
                        item -> expected.release(item, waitMillis));
            default ->
                end(
                        worker,
                        held,
                        control("touch", receipt),
                        item -> worker.held.add(new Held(
                                item, held.tag(), held.receipt(), expected.nowMillis() + item.queue.timeoutMillis())));
        };
    }

    private Step answerLate(Worker worker) {
        if (worker.revoked.isEmpty()) {
            return get(worker);
        }
        Held late = worker.revoked.remove(0);
        Request request = late.consumed() && random.nextBoolean()
                ? control("dead", FieldTable.EMPTY.with("x-receipt", late.receipt()))
                : new Request.Settle(late.tag(), false, Verdict.ACK);
        return Step.of(worker, request, () -> coverage.countIf(true, "late verdict"));
    }

    private Step recover(Worker worker) {
        return Step.of(worker, new Request.Recover(), () -> {
            worker.revoked.clear();
            returnAll(worker, item -> expected.release(item, 0));
        });
    }

    private Step purge(Worker worker) {
        Kind kind = pick(Kind.ALL);
        return Step.of(worker, new Request.PurgeQueue(kind.queueName()), () -> expected.purge(kind));
    }

    private static Step settle(Worker worker, Held held, Verdict verdict, Consumer<Item> outcome) {
        return end(worker, held, new Request.Settle(held.tag(), false, verdict), outcome);
    }

    private static Step end(Worker worker, Held held, Request request, Consumer<Item> outcome) {
        return Step.of(worker, request, () -> {
            worker.held.remove(held);
            outcome.accept(held.item());
        });
    }

    private static void returnAll(Worker worker, Consumer<Item> outcome) {
        worker.held.forEach(held -> outcome.accept(held.item()));
        worker.held.clear();
    }

    private static Request control(String routingKey, FieldTable headers) {
        return new Request.Publish(
                Message.of("waypost.control", routingKey, Properties.NONE.withHeaders(headers), new byte[0]), false);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
