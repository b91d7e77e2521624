package dev.waypost.store.index;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Copies the pages of a checkpoint's indexes from a folder that may be damaged into the files of another store. A bad
 * element is copied as zeros, until {@link #repair} finds it again in the journal.
 */
public final class PageSalvage implements AutoCloseable {
    private final Disk source;
    private final PageFiles target;
    private final Consumer<FileFault> faults;
    private final Map<Integer, Optional<DiskFile>> files = new HashMap<>();
    private final PageRepair repair;

    /**
     * Copies each index as the target restores it.
     *
     * @param source must read as zeros beyond a file's end
     */
    public PageSalvage(Disk source, IndexPager target, Consumer<FileFault> faults) {
        this.source = source;
        this.target = target.files();
        this.faults = faults;
        this.repair = new PageRepair(target.files());
        target.onRestore(this::copy);
    }

    public PageRepair repair() {
        return repair;
    }

    @Override
    public void close() {
        files.values().forEach(file -> file.ifPresent(DiskFile::close));
    }

    private void copy(IndexState index, int elementBytes) {
        PageRange.allOf(index, ElementLayout.raw(elementBytes))
                .forEach(range -> target.write(range, read(range, index)));
    }

    private List<ByteBuffer> read(PageRange<ByteBuffer> range, IndexState index) {
        int elementBytes = range.layout().sizeBytes();
        Optional<DiskFile> file = files.computeIfAbsent(range.fileNumber(), this::open);
        ByteBuffer bytes = file.map(open -> open.read(range.filePosition(0), range.count() * range.stride()))
                .orElseGet(() -> ByteBuffer.allocate(range.count() * range.stride()));
        BitSet bad = new BitSet();
        List<ByteBuffer> elements = new ArrayList<>();
        for (int i = 0; i < range.count(); i++) {
            bad.set(i, !PageFiles.isIntact(bytes, range, i));
            elements.add(
                    bad.get(i) ? ByteBuffer.allocate(elementBytes) : bytes.slice(i * range.stride(), elementBytes));
        }
        for (int first = bad.nextSetBit(0); first >= 0; first = bad.nextSetBit(bad.nextClearBit(first))) {
            int count = bad.nextClearBit(first) - first;
            repair.add(index, elementBytes, range.firstOffset() + first, count);
            if (file.isPresent()) {
                String finding = count == 1
                        ? "an index entry fails its checksum"
                        : count + " index entries fail their checksums";
                faults.accept(
                        new FileFault(PageFiles.fileName(range.fileNumber()), range.filePosition(first), finding));
            }
        }
        return elements;
    }

    private Optional<DiskFile> open(int number) {
        String name = PageFiles.fileName(number);
        if (!source.list().contains(name)) {
            faults.accept(new FileFault(name, 0, "the file is missing"));
            return Optional.empty();
        }
        DiskFile file = source.open(name);
        StoreException.unlessDamaged(() -> FileFormat.PAGES.readHeader(file), faults);
        return Optional.of(file);
    }
}
