package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.TopologyLimits;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MigrationWrapper;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.feature.policy.PolicyApplier;
import dev.waypost.engine.feature.policy.PolicyFollower;
import dev.waypost.engine.feature.twophase.PrepareHeaders;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.multiplex.Destination.Kind;
import dev.waypost.engine.multiplex.Destination.OnShard;
import dev.waypost.engine.publish.PublishValidator;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.routing.Route;
import dev.waypost.engine.routing.Router;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.shard.Metadata;
import dev.waypost.engine.shard.MetadataFacts;
import dev.waypost.store.codec.Decoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A router's copy of the metadata. It only says where requests go: each shard checks them. Usable from any thread. */
final class RoutingTable {
    /** The shard applies the real limit. */
    private static final long MAX_DELAY_MILLIS = Long.MAX_VALUE / 4;

    private final List<Runnable> awaitingChange = new ArrayList<>();
    private Copy current = new Copy();
    private boolean mayHaveMoved;

    /** The copy that will replace the current one, once it is complete. */
    private @Nullable Copy incoming;

    private volatile long version = ShardRequest.FollowMetadata.NONE;
    private volatile int shardCount = 1;
    private volatile int moveCount;

    long version() {
        return version;
    }

    /** Changes whenever a queue may have been placed on another shard than before. */
    int moveCount() {
        return moveCount;
    }

    synchronized long versionToFollow() {
        return incoming != null ? ShardRequest.FollowMetadata.NONE : version;
    }

    int shardCount() {
        return shardCount;
    }

    synchronized void apply(ShardEvent.MetadataChanged change) {
        if (change.startsAnew()) {
            incoming = new Copy();
        }
        Copy changing = Objects.requireNonNullElse(incoming, current);
        MetadataFacts.forEach(change.facts(), (kind, fact) -> {
            changing.follower.read(kind.code(), new Decoder(fact));
            mayHaveMoved |= kind == FactKind.QUEUE_MOVE_SET;
        });
        if (change.isComplete()) {
            changing.follower.reassignExchanges();
            while (changing.runnableQueues.next() != null) {}
            moveCount = mayHaveMoved ? moveCount + 1 : moveCount;
            mayHaveMoved = false;
            current = changing;
            incoming = null;
            // In this order, so that whoever sees a new shard also sees the version that it has to wait for.
            version = changing.metadata.shards.metadataVersion();
            shardCount = changing.metadata.shards.count();
            awaitingChange.forEach(Runnable::run);
            awaitingChange.clear();
        }
    }

    /** The action runs under this table's lock, so it should only pass the news on. */
    synchronized void whenLaterThan(long known, Runnable action) {
        if (version > known) {
            action.run();
        } else {
            awaitingChange.add(action);
        }
    }

    /** Also takes a reply address. */
    synchronized int shardOfQueue(String host, String name, int otherwise) {
        if (name.startsWith(DirectReplies.QUEUE + ".")) {
            return DirectReplies.shardOf(name, shardCount);
        }
        Queue queue = current.metadata.queues.find(host, name);
        return queue == null ? otherwise : queue.shard();
    }

    synchronized boolean isAutoDelete(String host, String name) {
        Queue queue = current.metadata.queues.find(host, name);
        return queue != null && queue.declaration().autoDelete();
    }

    /** A message that needs no particular shard goes to its connection's home. */
    synchronized Destination destinationOf(String hostName, Message message, int home) {
        VirtualHost host = current.metadata.topology.findHost(hostName);
        Exchange exchange = host == null ? null : host.findExchange(message.exchange());
        try {
            if (host == null || exchange == null || exchange.declaration().internal()) {
                return Destination.of(Kind.IN_TURN, home);
            }
            return exchange.name().equals(ExchangeDeclaration.CONTROL)
                    ? ofControl(message, home)
                    : route(host, exchange, message, home);
        } catch (Refusal willBeRepeatedByTheShard) {
            return Destination.of(Kind.IN_TURN, home);
        }
    }

    private Destination route(VirtualHost host, Exchange exchange, Message published, int home) {
        Message message = published;
        Delay delay = Delay.NONE;
        if (!message.headers().isEmpty()) {
            ArgumentReader headers = ArgumentReader.ofHeaders(message.headers());
            if (headers.has(PrepareHeaders.ID)) {
                // It is routed at once if its id has been committed already.
                return Destination.fixed(Kind.IN_TURN, IntStream.of(Shards.METADATA));
            }
            delay = Delay.of(headers, exchange.isDelayed(), 0, MAX_DELAY_MILLIS);
            message = PublishValidator.withExtraRoutingKeys(message);
        }
        Route route = current.router.routePublished(host, exchange, message);
        List<String> replyAddresses = DirectReplies.addressesOf(exchange, message);
        List<Queue> queues = route.allQueues();
        if (queues.isEmpty() && replyAddresses.size() == 1) {
            return Destination.of(Kind.WHOLE, DirectReplies.shardOf(replyAddresses.get(0), shardCount));
        }
        List<OnShard> shards = queues.isEmpty() ? List.of(new OnShard(home, List.of())) : byShard(queues);
        if (delay.afterMillis() == 0 && delay.atMillis() != 0 && shards.size() > 1) {
            // That time may have passed, and the shard then forwards the message at once.
            return Destination.of(Kind.IN_TURN, shards.get(0).shard());
        }
        if (!delay.equals(Delay.NONE)
                || MigrationWrapper.isWrapper(exchange.name(), message)
                || (route.queues().isEmpty() && !route.isEmpty())) {
            return Destination.of(Kind.WHOLE, shards.get(0).shard());
        }
        return route.delayedHops().isEmpty() && replyAddresses.isEmpty()
                ? new Destination(Kind.QUEUES, shards, false)
                : Destination.of(Kind.IN_TURN, shards.get(0).shard());
    }

    /** Delayed messages wait on the shard of a queue that they are bound for, so any shard may have one to cancel. */
    private Destination ofControl(Message message, int home) {
        byte[] receipt = ArgumentReader.ofHeaders(message.headers()).identifier(Event.RECEIPT_HEADER);
        int ofReceipt = receipt == null ? home : Shards.ofName(new String(receipt, StandardCharsets.UTF_8), shardCount);
        return switch (message.routingKey()) {
            case "commit" -> Destination.fixed(Kind.IN_TURN, IntStream.of(Shards.METADATA));
            case "rollback" -> Destination.fixed(Kind.WHOLE, IntStream.of(Shards.METADATA));
            case "cancel" -> Destination.fixed(Kind.WHOLE, IntStream.range(0, shardCount));
            case "redrive" -> Destination.fixed(Kind.IN_TURN, IntStream.of(ofReceipt));
            default -> Destination.fixed(Kind.WHOLE, IntStream.of(ofReceipt));
        };
    }

    private static List<OnShard> byShard(List<Queue> queues) {
        if (queues.size() == 1) {
            return List.of(
                    new OnShard(queues.get(0).shard(), List.of(queues.get(0).id())));
        }
        Map<Integer, List<Long>> ids = new LinkedHashMap<>();
        queues.forEach(queue ->
                ids.computeIfAbsent(queue.shard(), unused -> new ArrayList<>()).add(queue.id()));
        return ids.entrySet().stream()
                .map(some -> new OnShard(some.getKey(), some.getValue()))
                .toList();
    }

    private static final class Copy {
        final RunnableQueues runnableQueues = new RunnableQueues();
        final Metadata metadata = new Metadata(new FactRecorder(null), null, runnableQueues);
        final Router router = new Router(metadata.queues, steps -> {}, TopologyLimits.DEFAULT.maxBindings());
        final PolicyFollower follower = new PolicyFollower(
                new PolicyApplier(metadata.policies, metadata.topology, metadata.queues),
                metadata.policies,
                metadata.topology,
                metadata.queues,
                metadata::replay);
    }
}
