package dev.waypost.history.search;

import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.roster.Resident;
import dev.waypost.history.index.Trace;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.Story;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds messages by their refs. Messages older than history are all looked up in one walk of the queues. */
public final class Refs {
    private final Reading reading;
    private final Map<Long, List<Resident>> residents = new HashMap<>();

    public Refs(Reading reading, Set<Long> refs) {
        this.reading = reading;
        if (refs.stream().anyMatch(reading.edition().olderRanges(List.of())::contains)) {
            reading.roster(null, EnumSet.allOf(Resident.Spot.class)).forEach(resident -> {
                if (refs.contains(resident.entry().address())) {
                    residents
                            .computeIfAbsent(resident.entry().address(), unused -> new ArrayList<>())
                            .add(resident);
                }
                return reading.desk().isRunning();
            });
        }
    }

    public static Story storyOf(Reading reading, long ref) {
        return new Refs(reading, Set.of(ref)).storyOf(ref);
    }

    /** Refuses a ref that names no message, or none that the user may see. */
    public Story storyOf(long ref) {
        List<Resident> found = residents.getOrDefault(ref, List.of());
        return Stream.concat(
                        found.stream().map(resident -> resident.entry().extent()),
                        reading.evidence().about(ref).stream().map(Trace::blob).filter(Objects::nonNull))
                .distinct()
                .map(reading.contents()::read)
                .filter(Objects::nonNull)
                .findFirst()
                .map(stored -> reading.storyOf(stored, found))
                .orElseThrow(() -> ReplyCode.NOT_FOUND.because(
                        "no message with ref %d in vhost '%s'".formatted(ref, reading.host())));
    }
}
