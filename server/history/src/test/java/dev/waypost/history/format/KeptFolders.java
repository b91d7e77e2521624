package dev.waypost.history.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.history.Archive;
import dev.waypost.history.search.Cursor;
import dev.waypost.history.search.Filter;
import dev.waypost.history.search.Search;
import dev.waypost.history.story.Event;
import dev.waypost.history.story.Story;
import dev.waypost.store.simulated.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Reads the data folders that earlier versions wrote, which are kept as ZIP files among the resources. */
final class KeptFolders {
    private KeptFolders() {}

    /** Takes the files whose names begin with the prefix. */
    static SimulatedDisk unpack(String resource, String prefix) throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (ZipInputStream zip = new ZipInputStream(KeptFolders.class.getResourceAsStream("/" + resource))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.getName().startsWith(prefix)) {
                    ByteBuffer content = ByteBuffer.wrap(zip.readAllBytes());
                    disk.install(entry.getName().substring(prefix.length()), file -> file.write(0, content));
                }
            }
        }
        return disk;
    }

    static List<Event.Type> eventsOf(Archive archive, String user, String host, String id) {
        Filter filter = new Filter(null, id, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null);
        List<Story> found = new ArrayList<>();
        archive.history()
                .read(user, host, reading -> Search.run(reading, filter, Cursor.START, found::add, () -> true))
                .join();
        assertThat(found).as("the stories of %s", id).isNotEmpty();
        return found.get(found.size() - 1).events().stream().map(Event::type).toList();
    }
}
