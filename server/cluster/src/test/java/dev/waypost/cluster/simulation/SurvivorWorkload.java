package dev.waypost.cluster.simulation;

import dev.waypost.cluster.simulation.MessageLedger.Destination;
import dev.waypost.cluster.simulation.MessageLedger.Entry;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The random actions of a {@link SurvivorRun}'s clients, on two shared queues and on each other's inboxes. */
final class SurvivorWorkload {
    private static final int CLIENTS = 5;
    /** More than a new connection has credit for. */
    private static final int MAX_BODY_BYTES = 40_000;
    /** So many that acking or requeuing them at once is a job of several steps. */
    private static final int BURST = 1400;

    private final LayeredCluster cluster;
    private final ClusterRunContext context;
    private final RandomGenerator random;
    private final MessageLedger ledger = new MessageLedger();
    private final Destination work = new Destination("work");
    private final Destination singleActive = new Destination("single-active");
    /** Those that have left stay until the next check. */
    private final List<Member> members = new ArrayList<>();

    private final Map<SurvivorChannel, Upload> uploads = new HashMap<>();
    /** Each action as often as its weight. */
    private final List<BiConsumer<Member, SurvivorChannel>> actions = new ArrayList<>();

    private SurvivorConsumer active;
    private int lastSerial;

    private record Member(SurvivorClient client, SurvivorInbox inbox, List<SurvivorChannel> channels) {}

    private record Upload(Entry entry, ByteBuffer rest, boolean mandatory) {}

    SurvivorWorkload(LayeredCluster cluster) {
        this.cluster = cluster;
        this.context = cluster.context;
        this.random = context.random;
        add(60, this::publish);
        add(40, (member, channel) -> settle(channel));
        add(15, (member, channel) -> endTransaction(channel));
        add(10, (member, channel) -> consume(channel, context.oneIn(3) ? singleActive : work, random.nextInt(6)));
        add(4, (member, channel) -> cancel(channel));
        add(8, (member, channel) -> channel.get(work));
        add(6, (member, channel) -> channel.call(new Request.Ping()));
        add(15, (member, channel) -> member.client().readSplitBody());
        add(5, (member, channel) -> member.client().setReading(!context.oneIn(3)));
        add(2, this::reopen);
        add(1, (member, channel) -> member.client().disconnect());
    }

    static int failuresOf(Message message) {
        FieldValue count = message.headers().get(Event.DELIVERY_COUNT_HEADER);
        return count == null ? 0 : count.number().intValueExact();
    }

    void declareWith(TestClient client) {
        FieldTable countsFailures = TestMessages.table("x-delivery-limit", 1000);
        client.declare(work.routingKey, countsFailures);
        client.declare(singleActive.routingKey, countsFailures.with("x-single-active-consumer", FieldValue.of(true)));
    }

    /** One client does a few things, and submits them together. */
    void act() {
        checkLostClientsAreClosed();
        if (members.stream().filter(member -> member.client().isConnected()).count() < CLIENTS && !awake().isEmpty()) {
            connect().client().flush();
        }
        List<Member> able = able();
        if (!able.isEmpty()) {
            Member member = context.pick(able);
            do {
                context.pick(actions).accept(member, context.pick(member.channels()));
            } while (context.oneIn(2) && member.client().isConnected());
            member.client().flush();
        }
    }

    /**
     * Has a new client take a burst of messages, and returns the ways in which it can then give them all up at once.
     */
    List<Runnable> holdBurst() {
        Member member = connect();
        SurvivorChannel channel = member.channels().get(0);
        consume(channel, work, 0);
        for (int i = 0; i < BURST; i++) {
            Entry entry = ledger.add(work, channel, 0);
            channel.publish(entry, entry.message(entry.body()), false);
        }
        member.client().flush();
        return List.of(
                () -> settleAll(channel, true),
                () -> settleAll(channel, false),
                () -> reopen(member, channel),
                member.client()::disconnect,
                () -> member.client().node.node.fail(false));
    }

    /** Has every client read on, and submit what it has to. */
    void readAll() {
        for (Member member : able()) {
            member.client().setReading(true);
            member.client().readSplitBody();
            member.client().flush();
        }
    }

    /** The clients of a lost node cannot read on. */
    boolean hasUnread() {
        return able().stream()
                .map(Member::client)
                .anyMatch(client -> client.node != cluster.faults.lost() && client.hasUnread());
    }

    List<String> sharedQueues() {
        return List.of(work.routingKey, singleActive.routingKey);
    }

    /** For a cluster at rest. */
    void checkRequestsAreAnswered() {
        surviving().filter(client -> client.node != cluster.faults.lost()).forEach(SurvivorClient::checkIsAnswered);
    }

    /** For a cluster at rest, in which every lost lease has ended. */
    void checkClients() {
        checkLostClientsAreClosed();
        checkRequestsAreAnswered();
        surviving().forEach(SurvivorClient::checkSubmissionsAreReleased);
        if (consumersOf(work).anyMatch(consumer -> consumer.isRunning() && consumer.hasRoom())) {
            work.checkNothingWaits();
        }
        if (consumersOf(singleActive).anyMatch(SurvivorConsumer::isRunning)
                && consumersOf(singleActive).noneMatch(SurvivorConsumer::holdsDeliveries)) {
            singleActive.checkNothingWaits();
        }
    }

    void checkInboxes(TestClient inspector) {
        members.forEach(member -> member.inbox().check(inspector));
        members.removeIf(member ->
                !member.client().isConnected() && !member.client().node.isFrozen());
    }

    void disconnectAll() {
        able().forEach(member -> member.client().disconnect());
    }

    /** Has a new client take all that is left in the shared queues, and returns the action that acks it. */
    Runnable consumeAll() {
        Member member = connect();
        SurvivorChannel channel = member.channels().get(0);
        consume(channel, work, 0);
        consume(channel, singleActive, 0);
        return () -> settleAll(channel, true);
    }

    /** For a cluster at rest, once a client has consumed all. */
    void checkAllIsDelivered() {
        work.checkNothingWaits();
        singleActive.checkNothingWaits();
    }

    /** Weights vary from run to run, so that some runs pile messages up and others keep queues empty. */
    private void add(int weight, BiConsumer<Member, SurvivorChannel> action) {
        actions.addAll(Collections.nCopies(weight * (1 + random.nextInt(3)), action));
    }

    private List<SimulatedLayer> awake() {
        return cluster.serving().stream().filter(node -> !node.isFrozen()).toList();
    }

    private List<Member> able() {
        return members.stream()
                .filter(member ->
                        member.client().isConnected() && !member.client().node.isFrozen())
                .toList();
    }

    private Stream<SurvivorClient> surviving() {
        return members.stream().map(Member::client).filter(client -> !client.isLost());
    }

    private void checkLostClientsAreClosed() {
        members.forEach(member -> member.client().checkIsClosedIfLost());
    }

    private Stream<SurvivorConsumer> consumersOf(Destination queue) {
        return members.stream()
                .flatMap(member -> member.channels().stream())
                .flatMap(channel -> channel.consumers.values().stream())
                .filter(consumer -> consumer.queue == queue);
    }

    private Member connect() {
        SurvivorClient client = new SurvivorClient(context.pick(awake()));
        Member member = new Member(
                client,
                new SurvivorInbox(client, "inbox-" + ++lastSerial, context.oneIn(2), ledger),
                new ArrayList<>());
        member.channels().add(open(client, SurvivorInbox.CHANNEL + 1, false));
        member.channels().add(open(client, SurvivorInbox.CHANNEL + 2, true));
        members.add(member);
        return member;
    }

    private SurvivorChannel open(SurvivorClient client, int number, boolean isTransactional) {
        return new SurvivorChannel(client, number, isTransactional, ledger, this::checkIsActive);
    }

    private void reopen(Member member, SurvivorChannel channel) {
        channel.close();
        member.channels()
                .set(
                        member.channels().indexOf(channel),
                        open(member.client(), channel.number, channel.isTransactional));
    }

    private void checkIsActive(SurvivorConsumer consumer, Message message) {
        if (consumer.queue == singleActive && consumer != active) {
            Optional.ofNullable(active).ifPresent(SurvivorConsumer::checkHasGivenWay);
            context.count("single-active consumer changed");
            active = consumer;
        }
    }

    /** A split body is uploaded a part at a time, so a leader may change in between. */
    private void publish(Member member, SurvivorChannel channel) {
        Upload upload = uploads.remove(channel);
        if (upload == null) {
            Destination destination = someDestination(member);
            Entry entry = ledger.add(
                    destination,
                    channel,
                    random.nextInt(context.oneIn(12) ? MAX_BODY_BYTES >> random.nextInt(6) : 200));
            boolean mandatory = destination == member.inbox().returns;
            if (!context.oneIn(4)) {
                channel.publish(entry, entry.message(entry.body()), mandatory);
                return;
            }
            upload = new Upload(entry, ByteBuffer.wrap(entry.body()), mandatory);
        }
        ByteBuffer rest = upload.rest();
        if (rest.hasRemaining()) {
            int partBytes = Math.min(rest.remaining(), 1 + random.nextInt(2 * rest.limit()));
            channel.client.cast(channel.number, new Request.BodyPart(WireStrings.take(rest, partBytes)), () -> {});
            uploads.put(channel, upload);
        } else {
            channel.publish(upload.entry(), upload.entry().message(new byte[0]), upload.mandatory());
        }
    }

    private Destination someDestination(Member publisher) {
        List<Destination> ofOther = context.pick(members).inbox().ready();
        return switch (random.nextInt(8)) {
            case 0 -> publisher.inbox().returns;
            case 1, 2 -> ofOther.isEmpty() ? work : context.pick(ofOther);
            case 3, 4 -> singleActive;
            default -> work;
        };
    }

    private void settle(SurvivorChannel channel) {
        List<Long> tags = channel.unackedTags();
        if (!tags.isEmpty()) {
            channel.settle(context.pick(tags), context.oneIn(3), !context.oneIn(3));
        }
    }

    private static void settleAll(SurvivorChannel channel, boolean acks) {
        channel.unackedTags().stream().max(Long::compare).ifPresent(tag -> channel.settle(tag, true, acks));
    }

    private void endTransaction(SurvivorChannel channel) {
        if (channel.isTransactional && context.oneIn(5)) {
            channel.rollBack();
        } else if (channel.isTransactional) {
            channel.commit();
        }
    }

    /** The limit is set once, since a later one might also apply to the running consumers. */
    private void consume(SurvivorChannel channel, Destination queue, int prefetchIfFirst) {
        if (channel.consumers.isEmpty()) {
            channel.prefetch = prefetchIfFirst;
            channel.call(new Request.SetPrefetch(channel.prefetch, false));
        }
        SurvivorConsumer consumer =
                new SurvivorConsumer(channel, "consumer-" + ++lastSerial, queue, false, channel.prefetch);
        channel.consume(
                consumer,
                new Request.Consume(queue.routingKey, consumer.tag, false, false, FieldTable.EMPTY),
                () -> {});
    }

    private void cancel(SurvivorChannel channel) {
        channel.consumers.values().stream()
                .filter(SurvivorConsumer::isRunning)
                .findFirst()
                .ifPresent(SurvivorConsumer::cancel);
    }
}
