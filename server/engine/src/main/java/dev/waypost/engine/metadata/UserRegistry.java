package dev.waypost.engine.metadata;

import dev.waypost.engine.api.access.User;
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

/** The broker's users, by name. Deleting a user, or changing the password, closes the user's console sessions. */
public final class UserRegistry {
    private final FactRecorder recorder;
    private final StateMemory.HostAccount memory;
    private final ConsoleSessions sessions;
    private final Map<String, User> byName = new LinkedHashMap<>();

    public UserRegistry(FactRecorder recorder, StateMemory memory) {
        this.memory = memory.of(StateMemory.NO_HOST);
        this.recorder = recorder;
        this.sessions = new ConsoleSessions(recorder, this.memory);
    }

    public ConsoleSessions sessions() {
        return sessions;
    }

    public @Nullable User find(String name) {
        return byName.get(name);
    }

    public List<User> all() {
        return List.copyOf(byName.values());
    }

    public void delete(String name) {
        sessions.userDeleted(name);
        recorder.record(new UserDeleted(name), this, true);
    }

    /** Refuses a user that does not fit into the memory for state. */
    public void checkRoom(User user) {
        memory.require(StateMemory.growth(find(user.name()), user), () -> "save user '" + user.name() + "'");
    }

    public void save(User user) {
        User former = find(user.name());
        if (former != null && !former.hasPasswordOf(user)) {
            sessions.passwordChanged(user.name());
        }
        recorder.record(new UserSaved(user), this, true);
    }

    public void addTo(Snapshot snapshot) {
        snapshot.addAll(all(), UserSaved::new);
        sessions.addTo(snapshot);
    }

    public record UserSaved(User user) implements StateChange<UserRegistry> {
        public static UserSaved read(Decoder in) {
            return new UserSaved(User.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            user.writeTo(out);
        }

        @Override
        public void applyTo(UserRegistry users) {
            users.memory.add(StateMemory.growth(users.byName.put(user.name(), user), user));
        }
    }

    public record UserDeleted(String name) implements StateChange<UserRegistry> {
        public static UserDeleted read(Decoder in) {
            return new UserDeleted(in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(name);
        }

        @Override
        public void applyTo(UserRegistry users) {
            users.memory.add(StateMemory.growth(users.byName.remove(name), null));
        }
    }
}
