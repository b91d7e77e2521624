package dev.waypost.history.story;

import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.topology.TopologyFacts;
import dev.waypost.history.index.Edition;
import dev.waypost.history.index.Recent;
import dev.waypost.history.index.Term;
import dev.waypost.history.index.Trace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * Finds and caches the facts about messages. It reads those of a whole granule of addresses together, so a scan of
 * neighbouring messages reads each fact once.
 */
public final class Evidence {
    private static final int CACHED_GRANULES = 4;
    /** If a granule's facts exceed this, only those of the requested message are kept. */
    private static final int MAX_GRANULE_BYTES = 4 << 20;
    /** Roughly the heap that a decoded fact takes, without its error text. */
    private static final int TRACE_BYTES = 256;

    private static final int CACHED_QUEUES = 4096;
    /** A message requeued in a loop has any number of facts. For each queue, this many first and last are kept. */
    private static final int KEPT_AT_EACH_END = 100;

    private static final int THIN_EVERY = 512;

    private final Edition edition;
    private final Map<Long, Granule> granules = new Recent<>(CACHED_GRANULES);
    private final Map<Long, List<Trace>> emptyings = new Recent<>(CACHED_QUEUES);
    private final Map<Long, List<Trace>> privacyNotes = new Recent<>(CACHED_QUEUES);
    private final Map<String, List<Long>> formerQueues = new Recent<>(CACHED_QUEUES);
    private final Map<String, List<Trace>> hostDeletions = new HashMap<>();

    Evidence(Edition edition) {
        this.edition = edition;
    }

    /** The facts about the message at an address. All lists of this class are oldest first. */
    public List<Trace> about(long address) {
        return dossierOf(address).traces;
    }

    /** How many facts {@link #about} leaves out of the middle. */
    long omittedAbout(long address) {
        return dossierOf(address).omitted;
    }

    /** The purges of a queue, and its deletion. */
    List<Trace> emptyingsOf(long queueId) {
        return emptyings.computeIfAbsent(
                queueId,
                unused -> matching(
                        Term.EMPTIED.of(queueId),
                        fact -> fact.equals(new QueueFacts.Purged(queueId))
                                || (fact instanceof QueueFacts.Deleted deleted && deleted.queueId() == queueId)));
    }

    List<Trace> privacyNotesOf(long queueId) {
        return privacyNotes.computeIfAbsent(
                queueId,
                unused -> matching(
                        Term.PRIVACY_ENDED.of(queueId),
                        fact -> fact instanceof Note.PrivacyEnded ended && ended.queueId() == queueId));
    }

    List<Trace> cancellationsOf(Fingerprint id) {
        return matching(
                Term.CANCELLED_ID.of(id.high()),
                fact -> fact instanceof Note.CancelAsked asked && asked.idHash() == id.high());
    }

    /** Whether a virtual host of this name was deleted after a position, so the facts there are an earlier host's. */
    boolean wasHostDeletedAfter(long position, String host) {
        return hostDeletions
                .computeIfAbsent(
                        host,
                        unused -> matching(Term.FORMER_NAME.of(host), new TopologyFacts.HostDeleted(host)::equals))
                .stream()
                .anyMatch(deletion -> deletion.position() > position);
    }

    /** The ids of the deleted queues that had this name. The cache ignores the host, since a reader has only one. */
    List<Long> formerQueues(String host, String name) {
        return formerQueues.computeIfAbsent(
                name,
                unused -> matching(
                                Term.FORMER_NAME.of(name),
                                fact -> fact instanceof QueueFacts.Deleted deleted
                                        && deleted.host().equals(host)
                                        && deleted.name().equals(name))
                        .stream()
                        .map(trace -> ((QueueFacts.Deleted) trace.fact()).queueId())
                        .toList());
    }

    private List<Trace> matching(long term, Predicate<Fact<?>> wanted) {
        List<Trace> found = new ArrayList<>();
        edition.forEachNear(term, trace -> {
            if (wanted.test(trace.fact())) {
                found.add(trace);
            }
        });
        return found;
    }

    private Dossier dossierOf(long address) {
        Granule granule = granules.get(Term.granuleOf(address));
        if (granule == null || !granule.covers(address)) {
            granule = new Granule(address);
            edition.forEachAround(address, granule::add);
            granules.put(Term.granuleOf(address), granule);
        }
        Dossier dossier = Objects.requireNonNullElseGet(granule.bySubject.get(address), Dossier::new);
        dossier.thin();
        return dossier;
    }

    private static final class Granule {
        final Long2ObjectHashMap<Dossier> bySubject = new Long2ObjectHashMap<>();
        private final long wanted;
        private long sizeBytes;

        Granule(long wanted) {
            this.wanted = wanted;
        }

        boolean covers(long address) {
            return address == wanted
                    || (sizeBytes <= MAX_GRANULE_BYTES && Term.granuleOf(address) == Term.granuleOf(wanted));
        }

        void add(Trace trace) {
            long subject = Trace.subjectOf(trace.fact());
            if (subject != Trace.NONE && covers(subject)) {
                bySubject.computeIfAbsent(subject, unused -> new Dossier()).add(trace);
                sizeBytes += TRACE_BYTES
                        + (trace.fact() instanceof MessageFacts.Moved move
                                ? move.reason().error().length()
                                : 0);
                if (sizeBytes > MAX_GRANULE_BYTES && bySubject.size() > 1) {
                    List.copyOf(bySubject.keySet()).stream()
                            .filter(other -> other != wanted)
                            .forEach(bySubject::remove);
                }
            }
        }
    }

    private static final class Dossier {
        final List<Trace> traces = new ArrayList<>(4);
        long omitted;

        void add(Trace trace) {
            traces.add(trace);
            if (traces.size() % THIN_EVERY == 0) {
                thin();
            }
        }

        void thin() {
            if (traces.size() <= 2 * KEPT_AT_EACH_END) {
                return;
            }
            Set<Long> dropped =
                    traces.stream()
                            .collect(Collectors.groupingBy(trace -> Trace.queueOf(trace.fact())))
                            .values()
                            .stream()
                            .filter(ofQueue -> ofQueue.size() > 2 * KEPT_AT_EACH_END)
                            .flatMap(ofQueue ->
                                    ofQueue.subList(KEPT_AT_EACH_END, ofQueue.size() - KEPT_AT_EACH_END).stream())
                            .map(Trace::position)
                            .collect(Collectors.toSet());
            traces.removeIf(trace -> dropped.contains(trace.position()));
            omitted += dropped.size();
        }
    }
}
