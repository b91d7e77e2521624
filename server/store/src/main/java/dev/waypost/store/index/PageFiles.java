package dev.waypost.store.index;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.Fault;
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
import org.jspecify.annotations.Nullable;

/**
 * The files that all indexes' pages share. One thread writes and reads them in order; the housekeeping thread syncs
 * them, and reads the pages of the checkpoint that it is working on.
 */
public final class PageFiles implements AutoCloseable {
    static final int SLOTS_PER_FILE = 1024;

    private static final Pattern FILE_NAME = Pattern.compile("index-(\\d{6})\\.pages");

    private final Disk disk;
    private final Map<Integer, DiskFile> files = new ConcurrentHashMap<>();
    private final Set<Integer> unsynced = ConcurrentHashMap.newKeySet();
    private final DamageLog damage;
    private final Set<Page> beyondRepair = ConcurrentHashMap.newKeySet();
    private volatile boolean needsRepair;

    public PageFiles(Disk disk, DamageLog damage) {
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
        numbers.stream().forEach(number -> {
            DiskFile file = disk.open(fileName(number));
            files.put(number, file);
            FileFormat.correctHeader(file, damage);
            // The header says nothing but the version, and each element has its own checksum.
            StoreException.unlessDamaged(() -> FileFormat.PAGES.readHeader(file), damage::report);
        });
    }

    <E> void write(Run<E> run, List<E> elements) {
        ByteBuffer bytes = ByteBuffer.allocate(run.count() * Run.storedBytes(run.layout()));
        long offset = run.firstOffset();
        for (E element : elements) {
            int at = bytes.position();
            run.layout().write(element, bytes);
            bytes.putInt(checksum(bytes, at, run, offset++));
        }
        int number = run.slot() / SLOTS_PER_FILE;
        files.computeIfAbsent(number, this::create).write(position(run), bytes.flip());
        unsynced.add(number);
    }

    /** Reads a page whose slot may have been reused, so a bad checksum throws but is not reported as damage. */
    <E> List<E> read(Run<E> run) {
        DiskFile file = fileOf(run);
        int storedBytes = Run.storedBytes(run.layout());
        ByteBuffer bytes = file.read(position(run), run.count() * storedBytes);
        List<E> elements = new ArrayList<>(run.count());
        for (int i = 0; i < run.count(); i++) {
            int at = i * storedBytes;
            if (!isIntact(bytes, run, i) && !correct(bytes, run, i)) {
                throw StoreException.damaged(file, position(run) + at, "an index entry fails its checksum");
            }
            elements.add(run.layout().read(bytes.position(at)));
        }
        return elements;
    }

    /** Reads a page in use. Corrects single flipped bits, and returns null for each element with worse damage. */
    <E> List<@Nullable E> readIntact(Run<E> run) {
        DiskFile file = fileOf(run);
        int storedBytes = Run.storedBytes(run.layout());
        ByteBuffer bytes = ByteBuffer.allocate(run.count() * storedBytes);
        try {
            file.read(position(run), bytes);
        } catch (StoreException unreadable) {
            damage.report(new Fault(file.name(), position(run), String.valueOf(unreadable.getMessage())));
        }
        bytes.clear();
        List<@Nullable E> elements = new ArrayList<>(run.count());
        for (int i = 0; i < run.count(); i++) {
            boolean intact = isIntact(bytes, run, i) || recover(file, bytes, run, i);
            elements.add(intact ? run.layout().read(bytes.position(i * storedBytes)) : null);
        }
        return elements;
    }

    /** Reads every intact element of an index whose pages have been written. */
    public <E> void forEach(IndexState index, Layout<E> layout, Consumer<E> action) {
        for (Run<E> run : Run.allOf(index, layout)) {
            for (E element : readIntact(run)) {
                if (element != null) {
                    action.accept(element);
                }
            }
        }
        layout.readAll(index.unwritten()).forEach(action);
    }

    /** Whether a read has met damage that no {@link PageRepair} has seen. */
    public boolean needsRepair() {
        return needsRepair;
    }

    void repairEnded() {
        needsRepair = false;
    }

    void giveUp(Run<?> run) {
        beyondRepair.add(new Page(run));
    }

    boolean isBeyondRepair(Run<?> run) {
        return beyondRepair.contains(new Page(run));
    }

    public List<String> fileNames() {
        return files.keySet().stream().sorted().map(PageFiles::fileName).toList();
    }

    public void sync() {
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

    private DiskFile fileOf(Run<?> run) {
        DiskFile file = files.get(run.slot() / SLOTS_PER_FILE);
        if (file == null) {
            throw new StoreException(fileName(run.slot() / SLOTS_PER_FILE) + " is missing from " + disk);
        }
        return file;
    }

    private boolean recover(DiskFile file, ByteBuffer bytes, Run<?> run, int i) {
        int storedBytes = Run.storedBytes(run.layout());
        long position = position(run) + (long) i * storedBytes;
        if (correct(bytes, run, i)) {
            file.write(position, bytes.slice(i * storedBytes, storedBytes));
            damage.report(
                    new Fault(file.name(), position, "a bit of an index entry was flipped, and has been corrected"));
            return true;
        }
        damage.report(new Fault(file.name(), position, "an index entry fails its checksum"));
        if (!isBeyondRepair(run)) {
            needsRepair = true;
        }
        return false;
    }

    private static boolean correct(ByteBuffer bytes, Run<?> run, int i) {
        int storedBytes = Run.storedBytes(run.layout());
        return Checksum.correct(seed(run, run.firstOffset() + i), bytes.slice(i * storedBytes, storedBytes));
    }

    private DiskFile create(int number) {
        disk.install(fileName(number), FileFormat.PAGES::writeHeader);
        return disk.open(fileName(number));
    }

    static String fileName(int number) {
        return String.format(Locale.ROOT, "index-%06d.pages", number);
    }

    static long position(Run<?> run) {
        return FileFormat.HEADER_BYTES + (long) (run.slot() % SLOTS_PER_FILE) * Run.PAGE_BYTES + run.positionInPage();
    }

    /** Whether element {@code i} of a run, whose stored bytes these are, has its checksum. */
    static boolean isIntact(ByteBuffer bytes, Run<?> run, int i) {
        int at = i * Run.storedBytes(run.layout());
        return bytes.getInt(at + run.layout().sizeBytes()) == checksum(bytes, at, run, run.firstOffset() + i);
    }

    private static int checksum(ByteBuffer bytes, int at, Run<?> run, long offset) {
        return Checksum.of(seed(run, offset), bytes.slice(at, run.layout().sizeBytes()));
    }

    /** Seeds an element's checksum with its index and offset, so that stale bytes in a reused slot fail the check. */
    private static long seed(Run<?> run, long offset) {
        return Long.rotateLeft(run.indexId(), 32) ^ offset;
    }

    private record Page(long indexId, long number, int slot) {
        Page(Run<?> run) {
            this(run.indexId(), run.firstOffset() / Run.perPage(run.layout()), run.slot());
        }
    }
}
