package dev.waypost.engine;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.delivery.QueueScheduler;
import dev.waypost.engine.runtime.EngineSchedulers;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.runtime.ScheduledTask;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.storage.Outbox;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The submissions that wait for the engine, in a FIFO for each connection. A connection's turn may end between any two
 * commands. A command that has to wait, for the disk or for a job, holds up only its own connection.
 */
final class PendingSubmissions {
    private final Function<ClientPeer, Connection> newConnection;
    private final RequestHandlers handlers;
    private final QueueScheduler queueScheduler;
    private final EngineSchedulers time;
    private final Outbox outbox;
    private final Map<ClientPeer, ConnectionRequests> byPeer = new HashMap<>();
    private final List<ConnectionRequests> waiting = new ArrayList<>();

    PendingSubmissions(
            Function<ClientPeer, Connection> newConnection,
            RequestHandlers handlers,
            QueueScheduler queueScheduler,
            EngineSchedulers time,
            Outbox outbox) {
        this.outbox = outbox;
        this.newConnection = newConnection;
        this.handlers = handlers;
        this.queueScheduler = queueScheduler;
        this.time = time;
    }

    void add(Submission submission) {
        ConnectionRequests requests =
                byPeer.computeIfAbsent(submission.peer(), peer -> new ConnectionRequests(newConnection.apply(peer)));
        if (requests.submissions.isEmpty()) {
            time.scheduler().wake(requests);
        }
        requests.submissions.addLast(submission);
    }

    /** Call once a round: what a command waits for, such as a disk read, arrives between rounds. */
    void retryWaiting() {
        waiting.forEach(time.scheduler()::requeue);
        waiting.clear();
    }

    /** One connection's submissions. While it has any, it is scheduled, in the waiting list, or awaiting its jobs. */
    private final class ConnectionRequests implements ScheduledTask {
        final Connection connection;
        final ArrayDeque<Submission> submissions = new ArrayDeque<>(2);
        /** How many commands of the first submission have been handled. */
        private int handledCount;

        ConnectionRequests(Connection connection) {
            this.connection = connection;
        }

        @Override
        public String host() {
            return connection.isLoggedIn() ? connection.login().host().name() : NO_HOST;
        }

        @Override
        public boolean takeTurn() {
            do {
                List<Command> commands = submissions.getFirst().commands();
                if (handledCount < commands.size() && !handle(commands.get(handledCount))) {
                    return false;
                }
                if (handledCount == commands.size() && !endSubmission()) {
                    return false;
                }
            } while (!time.budget().isTurnOver());
            return true;
        }

        /** Returns whether another submission is waiting. */
        private boolean endSubmission() {
            handledCount = 0;
            Submission handled = submissions.removeFirst();
            boolean hasMore = !submissions.isEmpty();
            handled.whenHandled().run();
            return hasMore;
        }

        /** Returns false if the connection has to wait before its next command. */
        private boolean handle(Command command) {
            JobScheduler jobs = time.jobs();
            jobs.switchRequest();
            var unused = outbox.takeTargetMask();
            boolean handled = handlers.handle(connection, command);
            connection.setForwardedMask(connection.forwardedMask() | outbox.takeTargetMask());
            boolean awaitsJobs = jobs.areRunning();
            if (awaitsJobs) {
                jobs.whenEnded(() -> time.scheduler().requeue(this));
            } else if (!handled) {
                waiting.add(this);
            }
            jobs.switchRequest();
            queueScheduler.runWoken();
            if (handled) {
                handledCount++;
                if (command.request() instanceof Request.Disconnect) {
                    byPeer.remove(connection.peer());
                }
            }
            return handled && !awaitsJobs;
        }
    }
}
