package dev.waypost.engine;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Peer;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Submission;
import dev.waypost.engine.dispatch.Turns;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.round.Task;
import dev.waypost.engine.round.TimeSharing;
import dev.waypost.engine.session.Connection;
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
final class Inbox {
    private final Function<Peer, Connection> newConnection;
    private final Handlers handlers;
    private final Turns turns;
    private final TimeSharing time;
    private final Map<Peer, Requests> byPeer = new HashMap<>();
    private final List<Requests> held = new ArrayList<>();

    Inbox(Function<Peer, Connection> newConnection, Handlers handlers, Turns turns, TimeSharing time) {
        this.newConnection = newConnection;
        this.handlers = handlers;
        this.turns = turns;
        this.time = time;
    }

    void add(Submission submission) {
        Requests requests = byPeer.computeIfAbsent(submission.peer(), peer -> new Requests(newConnection.apply(peer)));
        if (requests.submissions.isEmpty()) {
            time.scheduler().wake(requests);
        }
        requests.submissions.addLast(submission);
    }

    /** Call once a round: what a command waits for, such as a disk read, arrives between rounds. */
    void retryHeld() {
        held.forEach(time.scheduler()::requeue);
        held.clear();
    }

    /**
     * One connection's submissions. While there are any, this task is scheduled, is in the waiting list, or waits for
     * its jobs.
     */
    private final class Requests implements Task {
        final Connection connection;
        final ArrayDeque<Submission> submissions = new ArrayDeque<>(2);
        /** How many commands of the first submission have been handled. */
        private int handledCount;

        Requests(Connection connection) {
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
            Jobs jobs = time.jobs();
            jobs.separate();
            boolean handled = handlers.handle(connection, command);
            boolean awaitsJobs = jobs.areRunning();
            if (awaitsJobs) {
                jobs.whenEnded(() -> time.scheduler().requeue(this));
            } else if (!handled) {
                held.add(this);
            }
            jobs.separate();
            turns.takeAll();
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
