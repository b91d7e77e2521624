package dev.waypost.engine.metadata;

import dev.waypost.engine.api.admin.ConsoleSessionAdmin;
import dev.waypost.engine.api.budget.Sized;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Logins to the console. They are durable, so that a restart or a change of leader signs nobody out. A session's id
 * is a hash of the browser's token, so nobody can log in with what the data folder holds.
 */
public final class ConsoleSessions implements ConsoleSessionAdmin {
    static final int MAX_PER_USER = 100;

    private final FactRecorder recorder;
    private final StateMemory.HostAccount memory;
    /** Oldest first. */
    private final Map<String, SessionOpened> byId = new LinkedHashMap<>();
    /** Session ids that survive a password change: one entry for each running request that may make one. */
    private final List<String> keptOnPasswordChange = new ArrayList<>();

    ConsoleSessions(FactRecorder recorder, StateMemory.HostAccount memory) {
        this.recorder = recorder;
        this.memory = memory;
    }

    @Override
    public @Nullable String userOf(String id, long nowMillis) {
        SessionOpened session = byId.get(id);
        return session == null || session.hasEndedAt(nowMillis) ? null : session.user();
    }

    @Override
    public void open(String id, String user, long nowMillis) {
        closeAll(session -> session.hasEndedAt(nowMillis));
        SessionOpened opened = new SessionOpened(id, user, nowMillis + LIFETIME_MILLIS);
        List<SessionOpened> own = matching(session -> session.user().equals(user));
        if (own.size() >= (memory.hasRoom(opened.memoryBytes()) ? MAX_PER_USER : 1)) {
            close(own.get(0).id());
        }
        recorder.record(opened, this, true);
    }

    @Override
    public void close(String id) {
        if (byId.containsKey(id)) {
            recorder.record(new SessionClosed(id), this, true);
        }
    }

    @Override
    public void keepOnPasswordChange(String id) {
        keptOnPasswordChange.add(id);
    }

    @Override
    public void stopKeepingOnPasswordChange(String id) {
        keptOnPasswordChange.remove(id);
    }

    void passwordChanged(String user) {
        closeAll(session -> session.user().equals(user) && !keptOnPasswordChange.contains(session.id()));
    }

    void userDeleted(String user) {
        closeAll(session -> session.user().equals(user));
    }

    void addTo(Snapshot snapshot) {
        snapshot.addAll(List.copyOf(byId.values()), session -> session);
    }

    private void closeAll(Predicate<SessionOpened> which) {
        matching(which).forEach(session -> close(session.id()));
    }

    private List<SessionOpened> matching(Predicate<SessionOpened> which) {
        return byId.values().stream().filter(which).toList();
    }

    public record SessionOpened(String id, String user, long endsAtMillis)
            implements StateChange<ConsoleSessions>, Sized {
        public static SessionOpened read(Decoder in) {
            return new SessionOpened(in.text(), in.text(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(id).text(user).number(endsAtMillis);
        }

        @Override
        public void applyTo(ConsoleSessions sessions) {
            sessions.memory.add(StateMemory.growth(sessions.byId.put(id, this), this));
        }

        @Override
        public long memoryBytes() {
            return 100 + Sized.bytesOf(id) + Sized.bytesOf(user);
        }

        private boolean hasEndedAt(long nowMillis) {
            return nowMillis >= endsAtMillis;
        }
    }

    public record SessionClosed(String id) implements StateChange<ConsoleSessions> {
        public static SessionClosed read(Decoder in) {
            return new SessionClosed(in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(id);
        }

        @Override
        public void applyTo(ConsoleSessions sessions) {
            sessions.memory.add(StateMemory.growth(sessions.byId.remove(id), null));
        }
    }
}
