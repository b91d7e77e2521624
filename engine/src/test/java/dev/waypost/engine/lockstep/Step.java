package dev.waypost.engine.lockstep;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Request;
import java.util.List;

/** Commands that one worker sends together, and what they do to the expectations if they take effect. */
record Step(Worker worker, List<Command> commands, Runnable effect) {
    static Step of(Worker worker, Request request, Runnable effect) {
        return new Step(worker, List.of(Worker.on(Worker.MAIN, request)), effect);
    }
}
