package dev.waypost.cluster.simulation;

import dev.waypost.cluster.connection.LayerServer;
import dev.waypost.cluster.connection.LeaderLink;
import dev.waypost.cluster.connection.LinkCodec;
import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Stands in for {@code RemoteLeaderLink} and {@code RemoteNodeLink}, and the socket between them. Each direction keeps
 * its order, and carries the real frames, which end after any message.
 */
final class SimulatedLink implements LeaderLink {
    final SimulatedLayer from;
    final SimulatedLayer to;
    final Pipe toLeader;
    final Pipe toNode;

    private final ClusterRunContext context;
    private final SteadyClock clock;
    private final Receiver receiver;
    private final LeaderEnd leaderEnd = new LeaderEnd();
    /** What the node has sent before the leader has accepted the link. */
    private final List<Runnable> early = new ArrayList<>();

    private LayerServer server;
    private boolean isOpen;
    private boolean isClosed;

    SimulatedLink(
            ClusterRunContext context, SteadyClock clock, SimulatedLayer from, SimulatedLayer to, Receiver receiver) {
        this.context = context;
        this.clock = clock;
        this.from = from;
        this.to = to;
        this.receiver = receiver;
        this.toLeader = new Pipe(from, to, this::tellLeaderOfClose);
        this.toNode = new Pipe(to, from, receiver::onBroken);
        toLeader.add(this::accept);
    }

    @Override
    public void send(List<ToLeader> messages) {
        encode(messages, LinkCodec::writeToLeader, frame -> {
            Runnable arrival = () -> server.receive(leaderEnd, LinkCodec.readToLeader(frame));
            if (isOpen) {
                toLeader.add(arrival);
            } else {
                early.add(arrival);
            }
        });
    }

    @Override
    public void close() {
        isClosed = true;
        toLeader.end();
    }

    /** Whether the node has given it up. Frames may still be on their way in both directions. */
    boolean isClosed() {
        return isClosed;
    }

    boolean isFinished() {
        return isClosed && toLeader.frames.isEmpty() && toNode.frames.isEmpty();
    }

    private void accept() {
        server = to.server();
        context.coverage.countIf(isClosed && from.isAttachedTo(to), "link overtaken by its successor");
        server.accept(leaderEnd);
        toNode.add(() -> {
            isOpen = true;
            early.forEach(toLeader::add);
        });
    }

    private void tellLeaderOfClose() {
        if (server != null) {
            server.closed(leaderEnd);
        }
    }

    private <M> void encode(List<M> messages, BiConsumer<LinkCodec, List<M>> write, Consumer<byte[]> frames) {
        LinkCodec codec = new LinkCodec(frames);
        for (int start = 0, end; start < messages.size(); start = end) {
            end = context.oneIn(2) ? messages.size() : context.random.nextInt(start, messages.size()) + 1;
            write.accept(codec, messages.subList(start, end));
        }
    }

    /** One direction. A frame is the action that its arrival causes. */
    final class Pipe {
        private final SimulatedLayer sender;
        private final SimulatedLayer target;
        private final Runnable endOfStream;
        private final ArrayDeque<Runnable> frames = new ArrayDeque<>();
        private long heldUntilMillis;
        private boolean hasEnded;
        private boolean isDiscarded;

        Pipe(SimulatedLayer sender, SimulatedLayer target, Runnable endOfStream) {
            this.sender = sender;
            this.target = target;
            this.endOfStream = endOfStream;
        }

        boolean canDeliver() {
            return !frames.isEmpty() && clock.millis() >= heldUntilMillis && sender.canSend() && target.canReceive();
        }

        void deliver() {
            frames.removeFirst().run();
        }

        void holdUntil(long millis) {
            heldUntilMillis = millis;
        }

        /** Loses the frames from a random one on. The receiver may be left to find that out for itself. */
        void cut(boolean tellsReceiver) {
            for (int lost = context.random.nextInt(frames.size() + 1); lost > 0; lost--) {
                frames.removeLast();
                context.count("frame lost");
            }
            hasEnded = true;
            if (tellsReceiver && !isDiscarded) {
                frames.addLast(endOfStream);
            }
        }

        /** The receiver's process has ended. */
        void discard() {
            frames.clear();
            isDiscarded = true;
            hasEnded = true;
        }

        private void add(Runnable frame) {
            if (!hasEnded) {
                frames.addLast(frame);
            }
        }

        private void end() {
            add(endOfStream);
            hasEnded = true;
        }
    }

    private final class LeaderEnd implements NodeLink {
        @Override
        public String node() {
            return from.name;
        }

        @Override
        public void send(List<ToNode> messages) {
            encode(
                    messages,
                    LinkCodec::writeToNode,
                    frame -> toNode.add(
                            () -> receiver.onMessages(LinkCodec.readToNode(frame, UnaryOperator.identity()))));
        }

        @Override
        public void close() {
            toNode.end();
        }
    }
}
