package dev.waypost.engine.queue;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One queue's messages. Only facts change them; ready means in line or returned. */
public final class Queue {
    private final long id;
    private final String host;
    private final QueueDeclaration declaration;
    private final QueueSettings settings;
    private final BiFunction<Queue, Integer, Index> newIndex;
    /** Highest priority first, each made when its first message arrives. */
    private final List<Lane> lanes = new ArrayList<>(1);

    private final Map<Place, Cause> dying = new LinkedHashMap<>();
    private long readyCount;
    private long readyBytes;
    private int ledgerSize;
    private boolean deleted;
    // The agenda's marks, kept here because it is consulted for every message.
    boolean touched;
    boolean deferred;

    Queue(long id, String host, QueueDeclaration declaration, BiFunction<Queue, Integer, Index> newIndex) {
        this.id = id;
        this.host = host;
        this.declaration = declaration;
        this.settings = QueueSettings.of(Arguments.accepted(declaration.arguments()));
        this.newIndex = newIndex;
    }

    public long id() {
        return id;
    }

    public String host() {
        return host;
    }

    public String name() {
        return declaration.name();
    }

    public Resource resource() {
        return Resource.queue(name(), host);
    }

    public QueueDeclaration declaration() {
        return declaration;
    }

    public QueueSettings settings() {
        return settings;
    }

    public boolean isDeleted() {
        return deleted;
    }

    public long readyCount() {
        return readyCount;
    }

    /** The sum of the ready messages' bodies. */
    public long readyBytes() {
        return readyBytes;
    }

    /** Highest priority first. The caller must not change the list. */
    public List<Lane> lanes() {
        return lanes;
    }

    /** The next message to deliver. Null if there is none, or while its entry is on its way from disk. */
    public @Nullable Place head() {
        for (Lane lane : lanes) {
            if (lane.hasReady()) {
                return lane.head();
            }
        }
        return null;
    }

    /** Whether a ready message has been delivered before. */
    public boolean isRedelivery(Place place) {
        return lane(place.priority()).hasLeftTheLine(place);
    }

    /** The ready messages in order, as far as their entries are in memory. */
    public Stream<Entry> upcoming(int priority) {
        return lane(priority).upcoming();
    }

    public List<Place> out() {
        return lanes.stream().flatMap(lane -> lane.out().stream()).toList();
    }

    /** In the order in which they died. The caller must not change the map. */
    public Map<Place, Cause> dying() {
        return dying;
    }

    /** How many messages have left the line and are not gone. Each is an object on the heap. */
    int ledgerSize() {
        return ledgerSize;
    }

    void append(int priority, Entry entry) {
        lane(priority).append(entry);
        countReady(1, entry.bodyBytes());
    }

    /** Removes a message from wherever it stands. */
    void take(Place place) {
        Lane lane = lane(place.priority());
        if (!lane.hasLeftTheLine(place)) {
            lane.takeFromLine(place);
            countReady(-1, -place.entry().bodyBytes());
            return;
        }
        ledgerSize--;
        if (lane.takeFromOut(place) || dying.remove(place) != null) {
            return;
        }
        if (!lane.takeFromReturned(place)) {
            throw new IllegalStateException(place + " is not in the ledger of " + resource());
        }
        countReady(-1, -place.entry().bodyBytes());
    }

    void put(Place place, Standing standing, Cause cause) {
        switch (standing) {
            case OUT -> lane(place.priority()).putOut(place);
            case RETURNED -> {
                lane(place.priority()).putReturned(place);
                countReady(1, place.entry().bodyBytes());
            }
            case DYING -> dying.put(place, cause);
            case GONE -> {
                return;
            }
        }
        ledgerSize++;
    }

    void purge() {
        for (Lane lane : lanes) {
            ledgerSize -= lane.returned().size();
            lane.purge();
        }
        readyCount = 0;
        readyBytes = 0;
    }

    void delete() {
        purge();
        lanes.clear();
        dying.clear();
        ledgerSize = 0;
        deleted = true;
    }

    void restore(Lane.State state) {
        lane(state.priority()).restore(state);
        countReady(state.line().tail() - state.line().head(), state.lineBytes());
    }

    private void countReady(long messages, long bytes) {
        readyCount += messages;
        readyBytes += bytes;
    }

    private Lane lane(int priority) {
        int at = 0;
        while (at < lanes.size() && lanes.get(at).priority() > priority) {
            at++;
        }
        if (at == lanes.size() || lanes.get(at).priority() != priority) {
            lanes.add(at, new Lane(priority, newIndex.apply(this, priority)));
        }
        return lanes.get(at);
    }
}
