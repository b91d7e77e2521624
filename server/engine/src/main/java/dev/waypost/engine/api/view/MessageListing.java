package dev.waypost.engine.api.view;

import dev.waypost.store.disk.StoreException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Live messages in several sections, each in delivery order. Reading a listing blocks on the disk. */
public record MessageListing(List<Section> sections) {
    /** Skips pages whose messages have all been removed since. Returns false if the visitor stopped early. */
    public boolean forEach(Predicate<ListedMessage> visitor) {
        return sections.stream().allMatch(section -> section.forEach(visitor, outdated -> {}));
    }

    public interface Section {
        /** Visits messages until the visitor returns false. Returns whether it reached the end. */
        boolean forEach(Predicate<ListedMessage> visitor, Consumer<StoreException> unreadablePage);
    }
}
