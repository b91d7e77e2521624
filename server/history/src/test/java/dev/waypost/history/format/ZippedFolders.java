package dev.waypost.history.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.history.TestHistory;
import dev.waypost.history.search.MessageSearch;
import dev.waypost.history.search.SearchCursor;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.history.trace.TraceEvent;
import dev.waypost.store.simulated.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Reads the data folders that earlier versions wrote, which are kept as ZIP files among the resources. */
final class ZippedFolders {
    private ZippedFolders() {}

    /** Takes the files whose names begin with the prefix. */
    static SimulatedDisk unpack(String resource, String prefix) throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (ZipInputStream zip = new ZipInputStream(ZippedFolders.class.getResourceAsStream("/" + resource))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.getName().startsWith(prefix)) {
                    ByteBuffer content = ByteBuffer.wrap(zip.readAllBytes());
                    disk.writeAtomically(entry.getName().substring(prefix.length()), file -> file.write(0, content));
                }
            }
        }
        return disk;
    }

    static List<TraceEvent.Type> eventsOf(TestHistory fixture, String user, String host, String id) {
        SearchFilter filter =
                new SearchFilter(null, id, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);
        List<MessageTrace> found = new ArrayList<>();
        fixture.history()
                .read(
                        user,
                        host,
                        reader -> MessageSearch.run(
                                reader, 0, filter, SearchCursor.START, (trace, after) -> found.add(trace), () -> true))
                .join();
        assertThat(found).as("the stories of %s", id).isNotEmpty();
        return found.get(found.size() - 1).events().stream()
                .map(TraceEvent::type)
                .toList();
    }
}
