package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;

/** A command, and who sent it. */
record SentCommand(SimulatedClient client, Command command) {
    Request request() {
        return command.request();
    }

    /** Null unless the model has the channel open. */
    ModelChannel channel() {
        return client.channels.get(command.channel());
    }

    /** The queue that has to exist for the request to succeed. */
    String queueName() {
        if (request() instanceof Request.Get get) {
            return get.queue();
        }
        if (request() instanceof Request.Consume consume) {
            return consume.queue();
        }
        if (request() instanceof Request.PurgeQueue purge) {
            return purge.name();
        }
        return request() instanceof Request.Bind bind
                ? bind.binding().destination().name()
                : "";
    }
}
