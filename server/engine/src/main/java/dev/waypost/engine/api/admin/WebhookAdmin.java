package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.definition.Webhook;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The definitions of webhooks. The engine only stores them: the sender is an ordinary consumer. */
public interface WebhookAdmin {
    List<Webhook> all();

    @Nullable
    Webhook find(String host, String name);

    /** Does nothing if the webhook has been given another URL meanwhile. */
    void disable(Webhook refused);

    /** Returns whether the webhook is new. */
    boolean save(Webhook webhook);

    /** Returns whether there was such a webhook. */
    boolean delete(String host, String name);
}
