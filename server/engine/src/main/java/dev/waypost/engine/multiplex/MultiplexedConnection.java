package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.shard.Shards;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's connection, split into a {@link ShardSession} for each shard that it uses. It logs in on one shard, its
 * <em>home</em>, and on the others when it first needs them. Its channels go on apart from each other, so a shard that
 * stalls holds up only those that wait for it.
 *
 * <p>While there is one shard the connection is <em>whole</em>: all passes through, on the caller's thread. Once it is
 * split, only the connection's thread uses it.
 */
final class MultiplexedConnection {
    private static final Logger LOG = LoggerFactory.getLogger(MultiplexedConnection.class);

    private final ClientPeer client;
    private final MemoryAccount account;
    private final Executor thread;
    private final ShardLinks links;
    private final RoutingTable table;
    private final RouterIds ids;
    private final Map<Integer, ShardSession> sessions = new LinkedHashMap<>(4);
    private final Int2ObjectHashMap<MultiplexedChannel> channels = new Int2ObjectHashMap<>();
    private final ArrayDeque<SubmissionHold.Waiting> waiting = new ArrayDeque<>(2);

    /** The shard of each split body that the client is being sent, oldest first. */
    private final ArrayDeque<ShardSession> bodySources = new ArrayDeque<>(0);

    private final ShardSession home;
    private List<Output> outputs = new ArrayList<>(0);
    private @Nullable SubmissionHold currentHold;
    private ShardRequest.@Nullable Join login;
    private volatile boolean isWhole;
    private boolean hasDisconnected;
    private boolean awaitsDescription;
    private boolean awaitsHome;
    private boolean isRefused;
    private boolean isEnding;

    MultiplexedConnection(ClientPeer client, Executor thread, ShardLinks links, RoutingTable table, RouterIds ids) {
        this.client = client;
        this.account = client.account();
        this.thread = thread;
        this.links = links;
        this.table = table;
        this.ids = ids;
        this.isWhole = table.shardCount() == 1;
        this.home = session(isWhole ? Shards.METADATA : links.home());
    }

    synchronized void submit(Submission submission) {
        if (isWhole && table.shardCount() > 1) {
            split();
        }
        List<Command> commands = submission.commands();
        if (isWhole) {
            hasDisconnected |=
                    !commands.isEmpty() && commands.get(commands.size() - 1).request() instanceof Request.Disconnect;
            links.submit(home.shard, new Submission(home, commands, submission.sizeBytes(), submission.whenHandled()));
        } else {
            inTurn(() -> accept(submission));
        }
    }

    /**
     * The shard answers once it has handled all that has passed through, and the client's later commands wait for that.
     */
    synchronized void split() {
        if (isWhole && !hasDisconnected) {
            awaitsDescription = true;
            isWhole = false;
            inTurn(() -> home.call(0, new ShardRequest.Describe(), this::resume));
        }
    }

    /** Called from a shard's thread. */
    void receive(ShardSession from, List<Output> received) {
        if (isWhole) {
            client.send(received);
        } else {
            inTurn(() -> received.forEach(output -> receive(from, output)));
        }
    }

    /** Runs a step on the connection's thread, and then sends on all that the step has led to. */
    void inTurn(Runnable step) {
        thread.execute(() -> {
            try {
                step.run();
                dispatchWaiting();
            } catch (RuntimeException failure) {
                LOG.error("closing a connection after a failure", failure);
                refused(new Output(
                        0, 0, new Event.Refused(ReplyCode.INTERNAL_ERROR.because("the broker's log has the cause"))));
                dispatchWaiting();
            }
            sessions.values().forEach(session -> session.flush(links));
            if (!outputs.isEmpty()) {
                client.send(outputs);
                outputs = new ArrayList<>();
            }
        });
    }

    RoutingTable table() {
        return table;
    }

    RouterIds ids() {
        return ids;
    }

    MemoryAccount account() {
        return account;
    }

    int home() {
        return home.shard;
    }

    /** Only for a connection that is logged in. */
    String host() {
        return Objects.requireNonNull(login).login().virtualHost();
    }

    boolean isLoggedIn() {
        return login != null && !isRefused && !isEnding;
    }

    Collection<ShardSession> sessions() {
        return sessions.values();
    }

    ShardSession session(int shard) {
        ShardSession session = sessions.get(shard);
        if (session == null) {
            session = new ShardSession(shard, this, client);
            sessions.put(shard, session);
            if (login != null) {
                session.tell(0, 0, new ShardRequest.Join(login.login(), login.id(), false));
            }
        }
        return session;
    }

    /** The submission that the commands being passed on have come from. */
    @Nullable
    SubmissionHold currentHold() {
        return currentHold;
    }

    void setCurrentHold(@Nullable SubmissionHold hold) {
        currentHold = hold;
    }

    void emit(Output output) {
        if (output.event() instanceof Event.WithMessage carrier
                && carrier.message().isSplit()) {
            bodySources.addLast(session(Shards.ofAddress(
                    carrier.message().annotations().parts().get(0).address())));
        }
        outputs.add(output);
    }

    void answer(Command command, Event event) {
        if (command.wantsAnswer()) {
            emit(new Output(command.channel(), command.correlation(), event));
        }
    }

    void remove(MultiplexedChannel closed) {
        channels.remove(closed.number(), closed);
    }

    private void accept(Submission submission) {
        SubmissionHold hold = new SubmissionHold(submission.whenHandled());
        for (Command command : submission.commands()) {
            Request request = command.request();
            if (request instanceof Request.Drained || request instanceof Request.Disconnect) {
                // Out of turn, since a get that is ahead of it may be waiting for room.
                sessions.values().forEach(ShardSession::drained);
            }
            if (!(request instanceof Request.Drained)) {
                waiting.addLast(new SubmissionHold.Waiting(command, hold.retain()));
            }
        }
        hold.release();
    }

    private void dispatchWaiting() {
        while (!waiting.isEmpty() && (isRefused || !(awaitsDescription || awaitsHome))) {
            Command command = waiting.getFirst().command();
            if (command.request() instanceof Request.Disconnect
                    && !isRefused
                    && !channels.values().stream().allMatch(MultiplexedChannel::isIdle)) {
                return;
            }
            SubmissionHold.Waiting next = waiting.removeFirst();
            if (command.channel() != 0 && isLoggedIn()) {
                channel(command.channel()).add(next);
            } else {
                handle(command);
                next.hold().release();
            }
        }
    }

    private MultiplexedChannel channel(int number) {
        MultiplexedChannel channel = channels.get(number);
        if (channel == null) {
            channel = new MultiplexedChannel(this, number);
            channels.put(number, channel);
        }
        return channel;
    }

    private void handle(Command command) {
        Request request = command.request();
        if (request instanceof Request.Disconnect) {
            disconnect(command);
        } else if (request instanceof Request.SplitBodySent) {
            Optional.ofNullable(bodySources.pollFirst()).ifPresent(source -> source.notify(request));
        } else if (request instanceof Request.CloseChannel) {
            answer(command, Event.DONE);
        } else if (command.channel() == 0 && !isRefused) {
            askHome(command);
        }
    }

    private void askHome(Command command) {
        Request request = command.request() instanceof Request.Connect connect
                ? new ShardRequest.Join(connect, ids.nextConnectionId(), true)
                : command.request();
        awaitsHome = true;
        home.call(0, request, answer -> {
            awaitsHome = false;
            if (answer instanceof Event.Refused) {
                refused(new Output(0, command.correlation(), answer));
                return;
            }
            if (request instanceof ShardRequest.Join joined) {
                login = joined;
            }
            answer(command, answer);
        });
    }

    private void disconnect(Command command) {
        isEnding = true;
        AtomicInteger awaited = new AtomicInteger(1);
        Consumer<Event> count = answer -> {
            if (awaited.decrementAndGet() == 0) {
                answer(command, Event.DONE);
            }
        };
        for (ShardSession session : sessions.values()) {
            if (session.isUsed() && command.wantsAnswer()) {
                awaited.incrementAndGet();
                session.call(0, command.request(), count);
            } else {
                session.notify(command.request());
            }
        }
        count.accept(Event.DONE);
    }

    private void receive(ShardSession from, Output output) {
        MultiplexedChannel channel = channels.get(output.channel());
        boolean isCall = ShardSession.isCall(output.correlation());
        if (output.channel() == 0 && isCall) {
            from.answered(output);
        } else if (output.event() instanceof Event.Refused refusal
                && (output.channel() == 0 || refusal.refusal().code().endsConnection())) {
            refused(isCall && channel != null ? new Output(output.channel(), channel.correlation(), refusal) : output);
        } else if (awaitsDescription && !(output.event() instanceof Event.Internal)) {
            outputs.add(output);
        } else if (channel != null) {
            channel.receive(from, output);
        } else {
            from.answered(output);
        }
    }

    /** The client is told at once, and then disconnects, which ends the other parts. */
    private void refused(Output refusal) {
        if (!isRefused) {
            isRefused = true;
            emit(refusal);
            channels.values().forEach(MultiplexedChannel::abandon);
            channels.clear();
        }
    }

    private void resume(Event answer) {
        awaitsDescription = false;
        if (answer instanceof ShardEvent.Described described && described.login() != null) {
            login = new ShardRequest.Join(described.login(), described.id(), true);
            home.markUsed();
            bodySources.addAll(Collections.nCopies(described.bodiesBeingSent(), home));
            described.channels().forEach(state -> channel(state.number()).resume(state));
        }
    }
}
