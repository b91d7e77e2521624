package dev.waypost.engine;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.QueueAccess;
import dev.waypost.engine.session.SessionRecorder;
import dev.waypost.store.journal.Journal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Passes a command to the handler of its request, and sends back the answer or the refusal. */
final class RequestHandlers {
    private final SessionLifecycle sessions;
    private final JobScheduler jobs;
    private final Journal journal;
    /** False while a channel is not ready for its next request. */
    private final Predicate<Channel> prepare;

    private final Map<Class<?>, Handler<Connection, Request>> onConnection = new HashMap<>();
    private final Map<Class<?>, Handler<Channel, Request>> onChannel = new HashMap<>();

    RequestHandlers(SessionLifecycle sessions, JobScheduler jobs, Journal journal, Predicate<Channel> prepare) {
        this.prepare = prepare;
        this.sessions = sessions;
        this.jobs = jobs;
        this.journal = journal;
    }

    <R extends Request> RequestHandlers onConnection(Class<R> type, Handler<Connection, R> handler) {
        onConnection.put(type, (connection, request) -> handler.handle(connection, type.cast(request)));
        return this;
    }

    <R extends Request> RequestHandlers onConnection(List<Class<? extends R>> types, Handler<Connection, R> handler) {
        types.forEach(type ->
                onConnection.put(type, (connection, request) -> handler.handle(connection, type.cast(request))));
        return this;
    }

    /** For a request that only the shard of its queue can handle. */
    <R extends Request> RequestHandlers onQueue(
            Class<R> type, Function<R, @Nullable String> queueName, QueueAccess access, Handler<Channel, R> handler) {
        return onChannel(type, (channel, request) -> {
            String name = queueName.apply(request);
            if (name != null && access.isArriving(channel, name)) {
                return null;
            }
            return name != null && access.isElsewhere(channel, name)
                    ? new ShardEvent.Redirected()
                    : handler.handle(channel, request);
        });
    }

    <R extends Request> RequestHandlers onChannel(Class<R> type, Handler<Channel, R> handler) {
        onChannel.put(type, (channel, request) -> handler.handle(channel, type.cast(request)));
        return this;
    }

    /** Returns false if the command cannot be answered yet, and has to be retried in a later round. */
    boolean handle(Connection connection, Command command) {
        Request request = command.request();
        Channel channel = connection.channel(command.channel());
        long startAddress = journal.endAddress();
        try {
            Event answer;
            if (command.channel() == 0) {
                answer = requireNonNull(onConnection.get(request.getClass())).handle(connection, request);
            } else if (request instanceof Request.CloseChannel) {
                answer = sessions.close(channel);
            } else if (channel != null) {
                answer = prepare.test(channel)
                        ? requireNonNull(onChannel.get(request.getClass())).handle(channel, request)
                        : null;
                // A request that waits is retried in every round, and a fact for each retry would cause the next round.
                if (answer != null) {
                    channel.markChanged();
                }
            } else if (request instanceof Request.OpenChannel && connection.openChannel(command.channel())) {
                answer = Event.DONE;
            } else {
                // The broker has closed the channel, and the client sent this before it knew.
                connection.recorder().applied(request);
                return true;
            }
            if (answer != null) {
                finish(connection, command, command.wantsAnswer() ? answer : null);
            }
            return answer != null;
        } catch (RuntimeException failure) {
            // Half of a publish or of a commit must never become durable.
            if (!(failure instanceof Refusal) && journal.endAddress() != startAddress) {
                throw failure;
            }
            Refusal refusal = RequestFailures.toRefusal(failure);
            if (channel == null || refusal.code().endsConnection()) {
                sessions.disconnect(connection, true);
            } else {
                sessions.close(channel);
            }
            finish(connection, command, new Event.Refused(refusal));
            return true;
        }
    }

    /** Answers a command once its jobs have ended. A new leader may take over before then, and has no such job. */
    private void finish(Connection connection, Command command, @Nullable Event answer) {
        SessionRecorder recorder = connection.recorder();
        Output output = answer == null ? null : new Output(command.channel(), command.correlation(), answer);
        if (!jobs.areRunning() || answer instanceof Event.WithMessage) {
            complete(connection, command, output);
        } else if (isRepeatable(command.request()) && !(answer instanceof Event.Refused)) {
            jobs.whenEnded(() -> complete(connection, command, output));
        } else {
            recorder.applied(command.request());
            if (output != null) {
                recorder.owes(output);
                jobs.whenEnded(() -> {
                    recorder.owes(null);
                    connection.send(output);
                });
            }
        }
    }

    private static void complete(Connection connection, Command command, @Nullable Output answer) {
        connection.recorder().applied(command.request());
        if (answer != null) {
            connection.send(answer);
        }
    }

    /** Whether handling the request again does just the work that its job had left. */
    private static boolean isRepeatable(Request request) {
        return request instanceof Request.Settle
                || request instanceof Request.Recover
                || request instanceof Request.Disconnect;
    }

    interface Handler<S, R> {
        /** Returns null if there is no answer yet. */
        @Nullable
        Event handle(S session, R request);
    }
}
