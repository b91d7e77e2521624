package dev.waypost.engine.lockstep;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Request;
import java.util.List;

/** Commands that one worker sends together, and what they do to the expectations if they take effect. */
record Step(Worker worker, List<Command> commands, Runnable effect) {
    /** An outage may take the answer to a get without ack, which alone tells what it removed. */
    boolean canBeWitnessed() {
        return commands.stream().noneMatch(command -> command.request() instanceof Request.Get get && get.autoAck());
    }

    static Step of(Worker worker, Request request, Runnable effect) {
        return new Step(worker, List.of(Worker.on(Worker.MAIN, request)), effect);
    }
}
