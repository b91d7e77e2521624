package dev.waypost.engine.shard;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.session.Connection;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the routers' copies of the metadata up to date, and knows how far each has got. A router polls: its request
 * says which version it has, and waits for the next. The latest versions are in memory, and a router that is further
 * behind starts anew.
 */
final class MetadataFeed {
    private static final int MAX_KEPT_BYTES = 1 << 20;
    private static final int MAX_ANSWER_BYTES = 256 << 10;

    /** The name of the router on a broker that runs alone. */
    private static final String LOCAL = "";

    private final Metadata metadata;
    private final EngineClock clock;
    private final Supplier<List<String>> liveNodes;

    /** The facts of each version up to the latest. */
    private final ArrayDeque<ByteBuffer> kept = new ArrayDeque<>();

    private final Map<String, Follower> byNode = new HashMap<>();
    private long keptBytes;

    MetadataFeed(Metadata metadata, EngineClock clock, Supplier<List<String>> liveNodes) {
        this.metadata = metadata;
        this.clock = clock;
        this.liveNodes = liveNodes;
    }

    /** Call with the facts that have led to the present version. */
    void add(ByteBuffer facts) {
        kept.addLast(facts);
        keptBytes += facts.remaining();
        while (keptBytes > MAX_KEPT_BYTES && kept.size() > 1) {
            keptBytes -= kept.removeFirst().remaining();
        }
        clock.requestRound();
    }

    /** Call when the present version follows from no earlier one. */
    void restart() {
        kept.clear();
        keptBytes = 0;
        clock.requestRound();
    }

    boolean haveAllRouters(long version) {
        List<String> nodes = liveNodes.get();
        return (nodes.isEmpty() ? List.of(LOCAL) : nodes)
                .stream().map(byNode::get).allMatch(follower -> follower != null && follower.version >= version);
    }

    /** Null while there is no later version. */
    @Nullable
    Event follow(Connection connection, long version) {
        String node = Objects.requireNonNullElse(connection.peer().node(), LOCAL);
        Follower follower = byNode.compute(
                node,
                (same, known) -> known != null && known.connection == connection ? known : new Follower(connection));
        if (follower.version != version) {
            follower.version = version;
            clock.requestRound();
        }
        long missing = metadata.shards.metadataVersion() - version;
        if (missing <= 0) {
            return null;
        }
        if (follower.rest != null || version == ShardRequest.FollowMetadata.NONE || missing > kept.size()) {
            return nextOfAll(follower);
        }
        Encoder facts = new Encoder();
        kept.stream()
                .skip(kept.size() - missing)
                .takeWhile(next -> facts.size() < MAX_ANSWER_BYTES)
                .forEach(next -> facts.raw(WireStrings.copy(next)));
        return new ShardEvent.MetadataChanged(ByteBuffer.wrap(facts.toByteArray()), false, true);
    }

    /** With one shard a router needs to know nothing else. */
    private Event nextOfAll(Follower follower) {
        Iterator<Fact> rest = follower.rest;
        boolean startsAnew = rest == null;
        if (rest == null) {
            rest = metadata.shards.count() == 1
                    ? Collections.emptyIterator()
                    : metadata.facts().iterator();
        }
        ByteBuffer facts = MetadataFacts.nextChunk(rest);
        follower.rest = rest.hasNext() ? rest : null;
        return new ShardEvent.MetadataChanged(facts, startsAnew, !rest.hasNext());
    }

    private static final class Follower {
        final Connection connection;
        long version = ShardRequest.FollowMetadata.NONE;

        /** Null unless it is being sent all of the metadata. */
        @Nullable
        Iterator<Fact> rest;

        Follower(Connection connection) {
            this.connection = connection;
        }
    }
}
