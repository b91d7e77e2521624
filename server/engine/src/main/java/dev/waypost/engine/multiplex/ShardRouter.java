package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.Shards;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Takes the requests of a node's clients, as one engine would, and passes each to the shards that it concerns. It keeps
 * a copy of the metadata to know which those are. While there is one shard, requests and outputs pass through
 * untouched.
 *
 * <p>It has no thread of its own, and any thread may call it.
 */
public final class ShardRouter {
    private final ShardLinks links;
    private final Executor thread;
    private final RouterIds ids;
    private final RoutingTable table = new RoutingTable();
    private final Map<ClientPeer, MultiplexedConnection> connections = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> ready = new CompletableFuture<>();

    /**
     * Makes a router that has yet to {@link #start}.
     *
     * @param thread a single one, for the metadata and for the clients that have no thread of their own
     * @param randomIds positive numbers, to tell the connections of all nodes apart
     */
    public ShardRouter(ShardLinks links, Executor thread, LongSupplier randomIds) {
        this.links = links;
        this.thread = thread;
        this.ids = new RouterIds(randomIds);
    }

    /** Begins to follow the metadata. The future completes once the router may take requests. */
    public CompletableFuture<Void> start() {
        new MetadataFollower().poll();
        return ready;
    }

    public int shardCount() {
        return table.shardCount();
    }

    public long metadataVersion() {
        return table.version();
    }

    public void submit(List<Submission> submissions) {
        for (Submission submission : submissions) {
            MultiplexedConnection connection = connections.computeIfAbsent(submission.peer(), this::open);
            List<Command> commands = submission.commands();
            if (!commands.isEmpty() && commands.get(commands.size() - 1).request() instanceof Request.Disconnect) {
                connections.remove(submission.peer());
            }
            connection.submit(submission);
        }
    }

    private MultiplexedConnection open(ClientPeer peer) {
        return new MultiplexedConnection(peer, Objects.requireNonNullElse(peer.thread(), thread), links, table, ids);
    }

    /**
     * A connection to the shard of the metadata. It is refused if this node has lost its lease there, and is then
     * replaced.
     */
    private final class MetadataFollower implements ClientPeer {
        private boolean isRefused;

        @Override
        public void send(List<Output> outputs) {
            thread.execute(() -> outputs.forEach(output -> take(output.event())));
        }

        @Override
        public boolean hasRoom() {
            return false;
        }

        @Override
        public void reserve(Message message) {}

        void poll() {
            submit(new ShardRequest.FollowMetadata(table.versionToFollow()), true);
        }

        private void take(Event event) {
            if (isRefused) {
                return;
            }
            if (event instanceof ShardEvent.MetadataChanged changed) {
                boolean wasWhole = table.shardCount() == 1;
                table.apply(changed);
                if (wasWhole && table.shardCount() > 1) {
                    connections.values().forEach(MultiplexedConnection::split);
                }
                if (changed.isComplete()) {
                    ready.complete(null);
                }
                poll();
            } else {
                isRefused = true;
                submit(new Request.Disconnect(false), false);
                new MetadataFollower().poll();
            }
        }

        private void submit(Request request, boolean wantsAnswer) {
            links.submit(
                    Shards.METADATA, new Submission(this, List.of(new Command(0, 0, wantsAnswer, request)), () -> {}));
        }
    }
}
