package dev.waypost.cluster.folder;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.Members;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.StoreException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the log and the vote that release 0.1 left, in the files of Apache Ratis 3.3. */
record RatisFiles(Path folder) {
    private static final Pattern SEGMENT = Pattern.compile("log_(inprogress_)?(\\d+)(-\\d+)?");
    private static final int HEADER_BYTES = "RaftLog1".length();
    private static final int SECTOR_BYTES = 512;

    // The numbers of fields in Ratis's Raft.proto.
    private static final int TERM = 1;
    private static final int INDEX = 2;
    private static final int STATE_MACHINE_ENTRY = 3;
    private static final int CONFIGURATION = 4;
    private static final int LOG_DATA = 1;
    private static final int PEERS = 1;
    private static final int OLD_PEERS = 2;
    private static final int PEER_ID = 1;
    private static final int PEER_ADDRESS = 2;

    /** An entry, committed or not. It has a proposal of Waypost's, or the members, or neither. */
    record RatisEntry(
            long term,
            long index,
            @Nullable ByteBuffer proposal,
            @Nullable Members members) {}

    Vote vote() throws IOException {
        Properties saved = new Properties();
        if (Files.exists(folder.resolve("raft-meta"))) {
            try (BufferedReader file = Files.newBufferedReader(folder.resolve("raft-meta"))) {
                saved.load(file);
            }
        }
        return new Vote(Long.parseLong(saved.getProperty("term", "0")), saved.getProperty("votedFor", ""));
    }

    void forEach(Consumer<RatisEntry> action) throws IOException {
        SortedMap<Long, Path> segments = new TreeMap<>();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                files.map(file -> SEGMENT.matcher(file.getFileName().toString()))
                        .filter(Matcher::matches)
                        .forEach(name -> segments.put(Long.parseLong(name.group(2)), folder.resolve(name.group())));
            }
        }
        for (Path segment : segments.values()) {
            read(segment, action);
        }
    }

    /** Each entry is its length, a protocol buffer, and the CRC-32C of both. Zeros follow the last. */
    private static void read(Path segment, Consumer<RatisEntry> action) throws IOException {
        byte[] file = Files.readAllBytes(segment);
        for (int at = HEADER_BYTES; !isBlank(file, at, file.length); ) {
            Decoder in = new Decoder(Arrays.copyOfRange(file, at, at + Long.BYTES + 2));
            long sizeBytes = Math.min(Integer.toUnsignedLong((int) in.number()), file.length);
            int start = at + in.position();
            int end = start + (int) sizeBytes;
            if (sizeBytes == 0 || !isIntact(file, at, end)) {
                if (segment.getFileName().toString().contains("inprogress") && isTorn(file, at, end + Integer.BYTES)) {
                    return;
                }
                throw StoreException.missing("%s is damaged at offset %d".formatted(segment, at));
            }
            action.accept(parse(UnknownFieldSet.parseFrom(ByteString.copyFrom(file, start, end - start))));
            at = end + Integer.BYTES;
        }
    }

    private static boolean isIntact(byte[] file, int from, int to) {
        return to + Integer.BYTES <= file.length
                && ByteBuffer.wrap(file).getInt(to) == Checksum.of(0, file, from, to - from);
    }

    /** Ratis wrote over zeros, so a sector that is still blank tells an unfinished write from damage. */
    private static boolean isTorn(byte[] file, int from, int to) {
        for (int at = from; at < Math.min(to, file.length); at += SECTOR_BYTES - at % SECTOR_BYTES) {
            if (isBlank(file, at, Math.min(file.length, at + SECTOR_BYTES - at % SECTOR_BYTES))) {
                return true;
            }
        }
        return to > file.length;
    }

    private static boolean isBlank(byte[] file, int from, int to) {
        return IntStream.range(from, to).allMatch(at -> file[at] == 0);
    }

    private static RatisEntry parse(UnknownFieldSet entry) throws IOException {
        ByteBuffer proposal = null;
        for (UnknownFieldSet body : messages(entry, STATE_MACHINE_ENTRY)) {
            proposal = ByteBuffer.wrap(bytes(body, LOG_DATA).toByteArray());
        }
        Members members = null;
        for (UnknownFieldSet body : messages(entry, CONFIGURATION)) {
            members = new Members(peers(body, PEERS), peers(body, OLD_PEERS));
        }
        return new RatisEntry(number(entry, TERM), number(entry, INDEX), proposal, members);
    }

    private static SortedMap<String, NodeAddress> peers(UnknownFieldSet configuration, int field) throws IOException {
        SortedMap<String, NodeAddress> peers = new TreeMap<>();
        for (UnknownFieldSet peer : messages(configuration, field)) {
            peers.put(
                    bytes(peer, PEER_ID).toStringUtf8(),
                    NodeAddress.parse(bytes(peer, PEER_ADDRESS).toStringUtf8()));
        }
        return peers;
    }

    private static List<UnknownFieldSet> messages(UnknownFieldSet message, int field) throws IOException {
        List<UnknownFieldSet> found = new ArrayList<>();
        for (ByteString bytes : message.getField(field).getLengthDelimitedList()) {
            found.add(UnknownFieldSet.parseFrom(bytes));
        }
        return found;
    }

    private static ByteString bytes(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().get(0);
    }

    /** A zero is left out. */
    private static long number(UnknownFieldSet message, int field) {
        return message.getField(field).getVarintList().stream().findFirst().orElse(0L);
    }
}
