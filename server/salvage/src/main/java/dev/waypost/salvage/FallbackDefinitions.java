package dev.waypost.salvage;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Creates and reports stand-ins for the lost hosts, queues and administrator that a salvaged folder needs. */
final class FallbackDefinitions {
    /** Also names a separate host, since the users of any other host might not be entitled to the messages. */
    private static final String NAME = "waypost.salvaged";

    private final DurableState state;
    private final Set<String> caveats;
    private final List<String> madeHosts = new ArrayList<>();

    FallbackDefinitions(DurableState state, Set<String> caveats) {
        this.state = state;
        this.caveats = caveats;
    }

    void ensureHost(String name) {
        if (state.topology.findHost(name) == null) {
            state.topology.createHost(name);
            madeHosts.add(name);
            caveats.add("Virtual host '" + name + "' is made anew, and opened to the administrators.");
        }
    }

    void reportLostExchange(String host, String name) {
        caveats.add("Exchange '%s' of virtual host '%s' is lost, with its bindings.".formatted(name, host));
    }

    /** The copy is what another shard knows of the queue. */
    void declareQueue(long id, @Nullable Queue copy) {
        if (copy != null && state.queues.find(copy.host(), copy.name()) == null) {
            ensureHost(copy.host());
            new QueueFacts.QueueDeclared(id, copy.host(), copy.declaration()).applyTo(state.queues);
            new QueueFacts.QueuePlaced(id, copy.shard()).applyTo(state.queues);
            return;
        }
        String name = NAME + "." + id;
        ensureHost(NAME);
        new QueueFacts.QueueDeclared(id, NAME, new QueueDeclaration(name, true, false, false, FieldTable.EMPTY))
                .applyTo(state.queues);
        caveats.add("A queue's name and arguments are lost. Its messages go to queue '%s' of virtual host '%s'."
                .formatted(name, NAME));
    }

    /** For messages whose queue is unknown. */
    Queue orphanQueue() {
        ensureHost(NAME);
        caveats.add(("Messages that are intact, but whose queue is unknown, go to queue '%s' of virtual host '%s'."
                        + " Some may have been consumed already, or never confirmed.")
                .formatted(NAME, NAME));
        return state.queues.findOrDeclareSystemQueue(NAME, NAME, true);
    }

    void ensureAdministrator(RandomGenerator random) {
        List<String> opened = madeHosts;
        if (state.users.all().stream().noneMatch(User::isAdministrator)) {
            state.users.save(User.guest(random));
            caveats.add(
                    "No administrator is left. User guest, with password guest and from loopback only, is made one.");
            ensureHost("/");
            opened = state.topology.hosts().stream().map(VirtualHost::name).toList();
        }
        for (String host : opened) {
            state.users.all().stream()
                    .filter(user -> user.isAdministrator() && state.permissions.find(user.name(), host) == null)
                    .forEach(user -> state.permissions.grant(Permission.full(user.name(), host)));
        }
    }
}
