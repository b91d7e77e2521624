package dev.waypost.history.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Segment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The search index of a complete segment, on disk: a table, and then sorted <em>postings</em>, each a term with the
 * number of a block. A lookup reads one page of postings.
 */
final class SearchFile implements SegmentIndex {
    static final Pattern NAME = Pattern.compile("journal-\\d{19}\\.search");

    private static final int POSTINGS_PER_PAGE = 1024;
    private static final long BLOCK_MASK = (1L << IndexTerm.SPARE_BITS) - 1;

    private final Disk disk;
    private final Segment segment;
    private final Set<Long> regions;
    private final long lowestMessageAddress;

    /** Held weakly: a search reads it about once, and between searches a long history takes no heap. */
    private volatile WeakReference<Table> lastRead;

    private volatile boolean damaged;
    private volatile boolean deleted;

    private SearchFile(Disk disk, Table table) {
        this.disk = disk;
        this.segment = table.segment();
        this.regions = table.regions();
        this.lowestMessageAddress = table.blocks().stream()
                .mapToLong(IndexBlock::lowestMessageAddress)
                .min()
                .orElseThrow();
        this.lastRead = new WeakReference<>(table);
    }

    static SearchFile open(Disk disk, String name) {
        try (DiskFile file = disk.open(name)) {
            return new SearchFile(disk, Table.read(file));
        }
    }

    static SearchFile write(Disk disk, SegmentIndexBuilder.InMemoryIndex inMemory) {
        long[] postings = postingsOf(inMemory);
        List<Page> pages = new ArrayList<>();
        for (int first = 0; first < postings.length; first += POSTINGS_PER_PAGE) {
            ByteBuffer bytes = bytesOf(postings, first, POSTINGS_PER_PAGE);
            pages.add(new Page(postings[first], bytes.remaining(), Checksum.of(pages.size(), bytes)));
        }
        byte[] table = new Encoder()
                .list(inMemory.blocks(), IndexBlock::writeTo)
                .list(new TreeSet<>(inMemory.regions()), (region, out) -> out.number(region))
                .list(
                        pages,
                        (page, out) ->
                                out.hash(page.first()).number(page.sizeBytes()).number(page.checksum()))
                .toByteArray();
        Segment segment = inMemory.segment();
        disk.writeAtomically(nameOf(segment), file -> {
            int checksum = Checksum.of(segment.base(), table, 0, table.length);
            FileFormat.SEARCH.writeHeader(file, segment.base(), segment.end(), table.length, checksum);
            file.write(FileFormat.HEADER_BYTES, ByteBuffer.wrap(table));
            int perWrite = 32 * POSTINGS_PER_PAGE;
            for (int first = 0; first < postings.length; first += perWrite) {
                file.write(
                        FileFormat.HEADER_BYTES + table.length + (long) first * Long.BYTES,
                        bytesOf(postings, first, perWrite));
            }
        });
        return open(disk, nameOf(segment));
    }

    @Override
    public Segment segment() {
        return segment;
    }

    @Override
    public List<IndexBlock> blocksWith(long term) {
        try (DiskFile file = disk.open(nameOf(segment))) {
            Table table = lastRead.get();
            if (table == null) {
                table = Table.read(file);
                lastRead = new WeakReference<>(table);
            }
            return table.blocksWith(term, file);
        } catch (StoreException failure) {
            // Compaction may delete history while a long job reads it. That is not damage.
            if (deleted && !damaged) {
                return List.of();
            }
            damaged = true;
            throw new StaleSnapshotException(failure);
        }
    }

    @Override
    public boolean mayMention(long address) {
        return regions.contains(SegmentIndexBuilder.InMemoryIndex.regionOf(address));
    }

    /** The lowest address of a message that this index can find. */
    long lowestMessageAddress() {
        return lowestMessageAddress;
    }

    boolean isDamaged() {
        return damaged;
    }

    void delete() {
        deleted = true;
        disk.delete(nameOf(segment));
    }

    private static long[] postingsOf(SegmentIndexBuilder.InMemoryIndex inMemory) {
        long[] postings = new long
                [inMemory.terms().stream().mapToInt(terms -> terms.length).sum()];
        int next = 0;
        for (int block = 0; block < inMemory.terms().size(); block++) {
            for (long term : inMemory.terms().get(block)) {
                postings[next++] = term | block;
            }
        }
        Arrays.sort(postings);
        return postings;
    }

    private static ByteBuffer bytesOf(long[] postings, int first, int maxCount) {
        int count = Math.min(maxCount, postings.length - first);
        ByteBuffer bytes = ByteBuffer.allocate(count * Long.BYTES);
        bytes.asLongBuffer().put(postings, first, count);
        return bytes;
    }

    private static String nameOf(Segment segment) {
        return String.format(Locale.ROOT, "journal-%019d.search", segment.base());
    }

    private record Table(
            Segment segment, List<IndexBlock> blocks, Set<Long> regions, List<Page> pages, long postingsAt) {
        static Table read(DiskFile file) {
            long[] header = FileFormat.SEARCH.readHeader(file);
            byte[] table = file.read(FileFormat.HEADER_BYTES, Math.toIntExact(header[2]))
                    .array();
            if (header[3] != Checksum.of(header[0], table, 0, table.length)) {
                throw StoreException.damaged(file, FileFormat.HEADER_BYTES, "its table fails the checksum");
            }
            Decoder in = new Decoder(table);
            return new Table(
                    Segment.unpacked(header[0], header[1], 0),
                    in.list(IndexBlock::read),
                    Set.copyOf(in.list(Decoder::number)),
                    in.list(page -> new Page(page.hash(), page.smallNumber(), page.smallNumber())),
                    FileFormat.HEADER_BYTES + (long) table.length);
        }

        List<IndexBlock> blocksWith(long term, DiskFile file) {
            List<IndexBlock> found = new ArrayList<>();
            for (int page = firstPageOf(term);
                    page < pages.size() && pages.get(page).first() <= (term | BLOCK_MASK);
                    page++) {
                for (ByteBuffer postings = readPage(file, page); postings.hasRemaining(); ) {
                    long posting = postings.getLong();
                    if ((posting & ~BLOCK_MASK) == term) {
                        found.add(blocks.get((int) (posting & BLOCK_MASK)));
                    }
                }
            }
            return found;
        }

        private int firstPageOf(long term) {
            int found = Collections.binarySearch(pages, new Page(term, 0, 0), Comparator.comparingLong(Page::first));
            return found >= 0 ? found : Math.max(0, -found - 2);
        }

        private ByteBuffer readPage(DiskFile file, int page) {
            long position = postingsAt + (long) page * POSTINGS_PER_PAGE * Long.BYTES;
            ByteBuffer bytes = file.read(position, pages.get(page).sizeBytes());
            if (Checksum.of(page, bytes.duplicate()) != pages.get(page).checksum()) {
                throw StoreException.damaged(file, position, "a page fails its checksum");
            }
            return bytes;
        }
    }

    private record Page(long first, int sizeBytes, int checksum) {}
}
