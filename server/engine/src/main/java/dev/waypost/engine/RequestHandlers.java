package dev.waypost.engine;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.store.journal.Journal;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes a command to the handler of its request, and sends back the answer or the refusal. */
final class RequestHandlers {
    private final SessionLifecycle sessions;
    private final JobScheduler jobs;
    private final Journal journal;
    private final Map<Class<?>, Handler<Connection, Request>> onConnection = new HashMap<>();
    private final Map<Class<?>, Handler<Channel, Request>> onChannel = new HashMap<>();

    RequestHandlers(SessionLifecycle sessions, JobScheduler jobs, Journal journal) {
        this.sessions = sessions;
        this.jobs = jobs;
        this.journal = journal;
    }

    <R extends Request> RequestHandlers onConnection(Class<R> type, Handler<Connection, R> handler) {
        onConnection.put(type, (connection, request) -> handler.handle(connection, type.cast(request)));
        return this;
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
                answer = requireNonNull(onChannel.get(request.getClass())).handle(channel, request);
            } else if (request instanceof Request.OpenChannel && connection.openChannel(command.channel())) {
                answer = Event.DONE;
            } else {
                // The broker has closed the channel, and the client sent this before it knew.
                return true;
            }
            if (answer != null && command.wantsAnswer()) {
                answer(connection, command, answer);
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
            answer(connection, command, new Event.Refused(refusal));
            return true;
        }
    }

    private void answer(Connection connection, Command command, Event answer) {
        jobs.whenEnded(() -> connection.send(new Output(command.channel(), command.correlation(), answer)));
    }

    interface Handler<S, R> {
        /** Returns null if there is no answer yet. */
        @Nullable
        Event handle(S session, R request);
    }
}
