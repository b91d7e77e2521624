package dev.waypost.engine.lockstep;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Request;
import java.util.List;

/** Commands that one client sends together, and how they change the expected state if they take effect. */
record Step(Worker worker, List<Command> commands, Runnable effect) {
    /** An outage may lose the answer to an auto-ack get, and only that answer tells which message was removed. */
    boolean canBeWitnessed() {
        return commands.stream().noneMatch(command -> command.request() instanceof Request.Get get && get.autoAck());
    }

    static Step of(Worker worker, Request request, Runnable effect) {
        return new Step(worker, List.of(Worker.on(Worker.MAIN, request)), effect);
    }
}
