package dev.waypost.salvage.check;

import dev.waypost.store.disk.FileFault;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** The faults that a check has found, and its notes. */
public final class CheckFindings {
    private final SortedSet<FileFault> faults =
            new TreeSet<>(Comparator.comparing(FileFault::file).thenComparingLong(FileFault::offset));
    private final List<String> notes = new ArrayList<>();

    /** Sorted by file and offset. */
    public List<FileFault> faults() {
        return List.copyOf(faults);
    }

    /** One sentence for each finding that is unusual but is not damage. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Of several faults at one offset, the first is kept. */
    void add(FileFault fault) {
        faults.add(fault);
    }

    void fault(String file, long offset, String finding) {
        add(new FileFault(file, offset, finding));
    }

    void note(String sentence) {
        notes.add(sentence);
    }
}
