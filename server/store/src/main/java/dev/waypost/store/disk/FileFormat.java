package dev.waypost.store.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** The kinds of file in a data folder. Each starts with a header: its magic, a version, a few numbers, a checksum. */
public enum FileFormat {
    SEGMENT("WPJS"),
    PACKED_SEGMENT("WPPS"),
    PAGES("WPIX"),
    CHECKPOINT("WPCP"),
    SEARCH("WPSX"),
    SYNCED("WPSY"),
    CLUSTER("WPCL");

    public static final int VERSION = 1;
    public static final int HEADER_BYTES = 64;
    private static final int FIELD_COUNT = 6;
    private static final int CHECKSUM_AT = HEADER_BYTES - Integer.BYTES;

    private final int magic;

    FileFormat(String magic) {
        this.magic = ByteBuffer.wrap(magic.getBytes(UTF_8)).getInt();
    }

    public void writeHeader(DiskFile file, long... fields) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).putInt(magic).putInt(VERSION);
        header.asLongBuffer().put(fields);
        file.write(
                0,
                header.putInt(CHECKSUM_AT, Checksum.of(0, header.slice(0, CHECKSUM_AT)))
                        .clear());
    }

    public long[] readHeader(DiskFile file) {
        ByteBuffer header = file.read(0, HEADER_BYTES);
        if (header.getInt() != magic || !Checksum.isIntact(0, header)) {
            throw StoreException.damaged(file, 0, "its header fails the checksum");
        }
        int version = header.getInt();
        if (version != VERSION) {
            throw new StoreException("%s has format version %d, and this Waypost reads version %d"
                    .formatted(file.name(), version, VERSION));
        }
        long[] fields = new long[FIELD_COUNT];
        header.asLongBuffer().get(fields);
        return fields;
    }

    /** Corrects a header with one flipped bit. Other damage is left for {@link #readHeader} to find. */
    public static void correctHeader(DiskFile file, DamageLog damage) {
        ByteBuffer header = file.read(0, HEADER_BYTES);
        if (!Checksum.isIntact(0, header) && Checksum.correctOneBit(0, header)) {
            file.write(0, header);
            damage.report(new FileFault(file.name(), 0, "a bit of its header was flipped, and has been corrected"));
        }
    }
}
