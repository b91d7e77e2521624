package dev.waypost.engine;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Peer;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Submission;
import dev.waypost.engine.dispatch.Turns;
import dev.waypost.engine.session.Connection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The submissions that wait for the engine. Connections take turns, a submission each, so a fast publisher delays
 * others by no more than one read of its socket. One whose command has to wait holds up only itself.
 */
final class Inbox {
    private final Function<Peer, Connection> newConnection;
    private final Handlers handlers;
    private final Turns turns;
    private final Map<Peer, Line> lines = new HashMap<>();
    private final ArrayDeque<Line> ready = new ArrayDeque<>();
    private final List<Line> held = new ArrayList<>();

    Inbox(Function<Peer, Connection> newConnection, Handlers handlers, Turns turns) {
        this.newConnection = newConnection;
        this.handlers = handlers;
        this.turns = turns;
    }

    void add(Submission submission) {
        Line line = lines.computeIfAbsent(submission.peer(), peer -> new Line(newConnection.apply(peer)));
        if (line.submissions.isEmpty()) {
            ready.addLast(line);
        }
        line.submissions.addLast(submission);
    }

    boolean hasReady() {
        return !ready.isEmpty();
    }

    /** What a held command waits for arrives between rounds, so each round tries them once more. */
    void retryHeld() {
        ready.addAll(held);
        held.clear();
    }

    void serveNext() {
        Line line = ready.removeFirst();
        Submission submission = line.submissions.getFirst();
        for (List<Command> commands = submission.commands(); line.handledCount < commands.size(); line.handledCount++) {
            Command command = commands.get(line.handledCount);
            boolean handled = handlers.handle(line.connection, command);
            turns.takeAll();
            if (!handled) {
                held.add(line);
                return;
            }
            if (command.request() instanceof Request.Disconnect) {
                lines.remove(submission.peer());
            }
        }
        line.handledCount = 0;
        line.submissions.removeFirst().whenHandled().run();
        if (!line.submissions.isEmpty()) {
            ready.addLast(line);
        }
    }

    private static final class Line {
        final Connection connection;
        final ArrayDeque<Submission> submissions = new ArrayDeque<>(2);
        /** Of the first submission's commands. */
        int handledCount;

        Line(Connection connection) {
            this.connection = connection;
        }
    }
}
