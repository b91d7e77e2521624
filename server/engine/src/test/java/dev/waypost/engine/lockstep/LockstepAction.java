package dev.waypost.engine.lockstep;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import java.util.List;

/** Commands that one client sends together, and how they change the expected state if they take effect. */
record LockstepAction(LockstepClient client, List<Command> commands, Runnable effect) {
    /** An outage may lose the answer to an auto-ack get, and only that answer tells which message was removed. */
    boolean isVerifiableAfterOutage() {
        return commands.stream().noneMatch(command -> command.request() instanceof Request.Get get && get.autoAck());
    }

    boolean endsConsumer() {
        return commands.stream().anyMatch(command -> command.request() instanceof Request.Disconnect);
    }

    static LockstepAction of(LockstepClient client, Request request, Runnable effect) {
        return new LockstepAction(client, List.of(LockstepClient.on(LockstepClient.MAIN, request)), effect);
    }
}
