package dev.waypost.engine.metadata;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every user's permission in each virtual host. A user cannot connect to a host without one. */
public final class PermissionRegistry {
    private final FactRecorder recorder;
    /** Charged to no host, so that an operator can be given access to a host whose memory is used up. */
    private final StateMemory.HostAccount memory;
    /** Keyed by a list, since the first hash of a record takes a cold JVM 20 ms. */
    private final Map<List<String>, Permission> byUserAndHost = new LinkedHashMap<>();

    public PermissionRegistry(FactRecorder recorder, StateMemory memory) {
        this.memory = memory.of(StateMemory.NO_HOST);
        this.recorder = recorder;
    }

    public @Nullable Permission find(String user, String host) {
        return byUserAndHost.get(List.of(user, host));
    }

    public List<Permission> all() {
        return List.copyOf(byUserAndHost.values());
    }

    /** Refuses a permission that does not fit into the memory for state. */
    public void checkRoom(Permission permission) {
        memory.require(
                StateMemory.growth(find(permission.user(), permission.host()), permission),
                () -> "save a permission of user '" + permission.user() + "'");
    }

    public void grant(Permission permission) {
        recorder.record(new PermissionGranted(permission), this, true);
    }

    public void revoke(Permission permission) {
        recorder.record(new PermissionRevoked(permission.user(), permission.host()), this, true);
    }

    public void addTo(Snapshot snapshot) {
        snapshot.addAll(all(), PermissionGranted::new);
    }

    public record PermissionGranted(Permission permission) implements StateChange<PermissionRegistry> {
        public static PermissionGranted read(Decoder in) {
            return new PermissionGranted(new Permission(
                    in.text(), in.text(), NamePattern.read(in), NamePattern.read(in), NamePattern.read(in)));
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(permission.user())
                    .text(permission.host())
                    .text(permission.configure().storedText())
                    .text(permission.write().storedText())
                    .text(permission.read().storedText());
        }

        @Override
        public void applyTo(PermissionRegistry permissions) {
            Permission former =
                    permissions.byUserAndHost.put(List.of(permission.user(), permission.host()), permission);
            permissions.memory.add(StateMemory.growth(former, permission));
        }
    }

    public record PermissionRevoked(String user, String host) implements StateChange<PermissionRegistry> {
        public static PermissionRevoked read(Decoder in) {
            return new PermissionRevoked(in.text(), in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(user).text(host);
        }

        @Override
        public void applyTo(PermissionRegistry permissions) {
            permissions.memory.add(StateMemory.growth(permissions.byUserAndHost.remove(List.of(user, host)), null));
        }
    }
}
