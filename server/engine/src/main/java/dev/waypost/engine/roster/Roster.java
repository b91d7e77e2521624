package dev.waypost.engine.roster;

import dev.waypost.store.disk.StoreException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Live messages in several sections, each in the order in which it will be served. Reading it blocks. */
public record Roster(List<Section> sections) {
    /** Passes over pages whose messages have all left since. Returns false if the visitor stopped it. */
    public boolean forEach(Predicate<Resident> visitor) {
        return sections.stream().allMatch(section -> section.forEach(visitor, outdated -> {}));
    }

    public interface Section {
        /** Goes on for as long as the visitor returns true, and returns whether it did to the end. */
        boolean forEach(Predicate<Resident> visitor, Consumer<StoreException> unreadablePage);
    }
}
