package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.view.StateMemoryView;
import java.util.List;

/** Virtual hosts. */
public interface HostAdmin {
    List<String> names();

    StateMemoryView memoryUsage();

    /** Refuses a name that no host has. */
    long idOf(String name);

    boolean exists(String name);

    /** Returns whether the host is new. Nobody has a permission in a new host. */
    boolean create(String name);

    void setMetadata(String name, HostMetadata metadata);

    /** Closes the host's connections and deletes all that it holds. Returns whether the host existed. */
    boolean delete(String name);
}
