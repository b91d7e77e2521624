package dev.waypost.store.index;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The files that all indexes' pages share. One thread writes and reads them in order; the housekeeping thread syncs
 * them, and reads the pages of the checkpoint that it is working on.
 */
public final class PageFiles implements AutoCloseable {
    static final int SLOTS_PER_FILE = 1024;

    /** The journal's fsync waits behind the pages', so pages are synced in small amounts, not all at a checkpoint. */
    private static final int MAX_UNSYNCED_BYTES = 1 << 20;
    /** However little a write holds, the file system has a block to flush. */
    private static final int BLOCK_BYTES = 4096;

    private static final Pattern FILE_NAME = Pattern.compile("index-(\\d{6})\\.pages");

    private final Disk disk;
    private final Map<Integer, DiskFile> files = new ConcurrentHashMap<>();
    private final Set<Integer> unsynced = ConcurrentHashMap.newKeySet();
    private final DamageLog damage;
    private final Set<Page> beyondRepair = ConcurrentHashMap.newKeySet();
    private final boolean isReplicated;
    /** The damaged pages that a replica may still have, although none has supplied them. */
    private volatile Set<Page> awaitingReplicas = Set.of();

    private volatile boolean needsRepair;
    private int unsyncedBytes;

    public PageFiles(Disk disk, DamageLog damage, boolean isReplicated) {
        this.isReplicated = isReplicated;
        this.damage = damage;
        this.disk = disk;
    }

    /** Opens the files that a checkpoint refers to, and deletes the rest. */
    void keepOnly(BitSet numbers) {
        for (String name : disk.list()) {
            var match = FILE_NAME.matcher(name);
            if (match.matches() && !numbers.get(Integer.parseInt(match.group(1)))) {
                disk.delete(name);
            }
        }
        List<String> names = disk.list();
        numbers.stream().forEach(number -> {
            boolean isLost = isReplicated && !names.contains(fileName(number));
            if (isLost) {
                damage.report(new FileFault(fileName(number), 0, "the file is missing"));
                needsRepair = true;
            }
            DiskFile file = isLost ? create(number) : disk.open(fileName(number));
            files.put(number, file);
            checkHeader(file);
        });
    }

    boolean isReplicated() {
        return isReplicated;
    }

    /** Checks the headers, and writes again any file that has been deleted while it is open. For the writing thread. */
    synchronized void verifyFiles() {
        List<String> names = disk.list();
        files.forEach((number, file) -> {
            checkHeader(file);
            if (!names.contains(fileName(number))) {
                damage.report(new FileFault(file.name(), 0, "the file is missing"));
                disk.writeAtomically(
                        fileName(number),
                        copy -> file.forEachChunk(0, file.size(), chunk -> copy.write(copy.size(), chunk)));
                files.put(number, disk.open(fileName(number)));
                file.close();
            }
        });
    }

    /** The header says nothing but the version, and each element has its own checksum. */
    private void checkHeader(DiskFile file) {
        long[] fields = StoreException.unlessDamaged(
                () -> {
                    FileFormat.correctHeader(file, damage);
                    return FileFormat.PAGES.readHeader(file);
                },
                damage::report);
        if (fields == null && isReplicated) {
            FileFormat.PAGES.writeHeader(file);
            file.sync();
        }
    }

    /** The elements of a range as a page stores them. */
    static <E> ByteBuffer encode(PageRange<E> range, List<E> elements) {
        ByteBuffer bytes = ByteBuffer.allocate(range.count() * range.stride());
        long offset = range.firstOffset();
        for (E element : elements) {
            int at = bytes.position();
            range.layout().write(element, bytes);
            bytes.putInt(checksum(bytes, at, range, offset++));
        }
        return bytes.flip();
    }

    <E> void write(PageRange<E> range, List<E> elements) {
        ByteBuffer bytes = encode(range, elements);
        files.computeIfAbsent(range.fileNumber(), this::create).write(range.filePosition(0), bytes);
        unsynced.add(range.fileNumber());
        unsyncedBytes += BLOCK_BYTES + bytes.limit();
        if (unsyncedBytes >= MAX_UNSYNCED_BYTES) {
            unsyncedBytes = 0;
            sync();
        }
    }

    /** Reads a page whose slot may have been reused, so a bad checksum throws but is not reported as damage. */
    <E> List<E> read(PageRange<E> range) {
        DiskFile file = fileOf(range);
        ByteBuffer bytes = file.read(range.filePosition(0), range.count() * range.stride());
        List<E> elements = new ArrayList<>(range.count());
        for (int i = 0; i < range.count(); i++) {
            if (!isIntact(bytes, range, i) && !correct(bytes, range, i)) {
                throw StoreException.damaged(file, range.filePosition(i), "an index entry fails its checksum");
            }
            elements.add(range.layout().read(bytes.position(i * range.stride())));
        }
        return elements;
    }

    /** Reads a page in use. Corrects single flipped bits, and returns null for each element with worse damage. */
    <E> List<@Nullable E> readIntact(PageRange<E> range) {
        DiskFile file = fileOf(range);
        ByteBuffer bytes = ByteBuffer.allocate(range.count() * range.stride());
        try {
            file.read(range.filePosition(0), bytes);
        } catch (StoreException unreadable) {
            damage.report(new FileFault(file.name(), range.filePosition(0), String.valueOf(unreadable.getMessage())));
        }
        bytes.clear();
        List<@Nullable E> elements = new ArrayList<>(range.count());
        for (int i = 0; i < range.count(); i++) {
            boolean intact = isIntact(bytes, range, i) || correctOrReport(file, bytes, range, i);
            elements.add(intact ? range.layout().read(bytes.position(i * range.stride())) : null);
        }
        return elements;
    }

    /** Reads every intact element of an index whose pages have been written. */
    public <E> void forEach(IndexState index, ElementLayout<E> layout, Consumer<E> action) {
        for (PageRange<E> range : PageRange.allOf(index, layout)) {
            for (E element : readIntact(range)) {
                if (element != null) {
                    action.accept(element);
                }
            }
        }
        layout.readAll(index.unwritten()).forEach(action);
    }

    /** Whether a read has met damage that no repair has seen, or that a replica may yet repair. */
    public boolean needsRepair() {
        return needsRepair || awaitsReplicas();
    }

    /** Whether every damaged element that has been met is intact again. */
    public boolean isIntact() {
        return !needsRepair() && beyondRepair.isEmpty();
    }

    boolean awaitsReplicas() {
        return !awaitingReplicas.isEmpty();
    }

    void setAwaitingReplicas(List<PageRange<?>> ranges) {
        awaitingReplicas = ranges.stream().map(Page::new).collect(Collectors.toSet());
    }

    /** Whether the page's damage is final: neither the journal nor any replica has the elements. */
    boolean isLost(PageRange<?> range) {
        return isBeyondRepair(range) && !awaitingReplicas.contains(new Page(range));
    }

    void allRepaired() {
        beyondRepair.clear();
        repairEnded();
    }

    void repairEnded() {
        needsRepair = false;
    }

    void markBeyondRepair(PageRange<?> range) {
        beyondRepair.add(new Page(range));
    }

    boolean isBeyondRepair(PageRange<?> range) {
        return beyondRepair.contains(new Page(range));
    }

    public List<String> fileNames() {
        return files.keySet().stream().sorted().map(PageFiles::fileName).toList();
    }

    /** Synchronized, so that a checkpoint waits for an fsync that the writing thread has begun. */
    public synchronized void sync() {
        for (int number : List.copyOf(unsynced)) {
            unsynced.remove(number);
            requireNonNull(files.get(number)).sync();
        }
    }

    void delete(int number) {
        unsynced.remove(number);
        DiskFile file = files.remove(number);
        if (file != null) {
            file.close();
            disk.delete(fileName(number));
        }
    }

    @Override
    public void close() {
        files.values().forEach(DiskFile::close);
    }

    private DiskFile fileOf(PageRange<?> range) {
        DiskFile file = files.get(range.fileNumber());
        if (file == null) {
            throw new StoreException(fileName(range.fileNumber()) + " is missing from " + disk);
        }
        return file;
    }

    private boolean correctOrReport(DiskFile file, ByteBuffer bytes, PageRange<?> range, int i) {
        long position = range.filePosition(i);
        if (correct(bytes, range, i)) {
            file.write(position, bytes.slice(i * range.stride(), range.stride()));
            damage.report(new FileFault(
                    file.name(), position, "a bit of an index entry was flipped, and has been corrected"));
            return true;
        }
        damage.report(new FileFault(file.name(), position, "an index entry fails its checksum"));
        if (!isBeyondRepair(range)) {
            needsRepair = true;
        }
        return false;
    }

    private static boolean correct(ByteBuffer bytes, PageRange<?> range, int i) {
        ByteBuffer element = bytes.slice(i * range.stride(), range.stride());
        return Checksum.correctOneBit(seed(range, range.firstOffset() + i), element);
    }

    private DiskFile create(int number) {
        disk.writeAtomically(fileName(number), FileFormat.PAGES::writeHeader);
        return disk.open(fileName(number));
    }

    public static boolean isFileName(String name) {
        return FILE_NAME.matcher(name).matches();
    }

    static String fileName(int number) {
        return String.format(Locale.ROOT, "index-%06d.pages", number);
    }

    /** Whether element {@code i} of a range, whose stored bytes these are, has its checksum. */
    static boolean isIntact(ByteBuffer bytes, PageRange<?> range, int i) {
        int at = i * range.stride();
        return bytes.getInt(at + range.layout().sizeBytes()) == checksum(bytes, at, range, range.firstOffset() + i);
    }

    private static int checksum(ByteBuffer bytes, int at, PageRange<?> range, long offset) {
        int sizeBytes = range.layout().sizeBytes();
        return Checksum.of(seed(range, offset), bytes.array(), bytes.arrayOffset() + at, sizeBytes);
    }

    /** Seeds an element's checksum with its index and offset, so that stale bytes in a reused slot fail the check. */
    private static long seed(PageRange<?> range, long offset) {
        return Long.rotateLeft(range.indexId(), 32) ^ offset;
    }

    private record Page(long indexId, long number, int slot) {
        Page(PageRange<?> range) {
            this(range.indexId(), range.firstOffset() / PageRange.perPage(range.layout()), range.slot());
        }
    }
}
