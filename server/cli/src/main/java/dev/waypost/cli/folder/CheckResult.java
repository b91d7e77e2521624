package dev.waypost.cli.folder;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.TextTable;
import dev.waypost.salvage.LostMessages;
import dev.waypost.salvage.Salvage;
import dev.waypost.salvage.SalvageReport;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FolderDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a check of a data folder found. */
record CheckResult(List<FileFault> faults, List<String> notes, SalvageReport report) {
    /**
     * Checks a folder that the caller has locked.
     *
     * @param salvageTo an empty folder for what is intact, if that is wanted
     */
    static CheckResult of(Disk folder, @Nullable Disk salvageTo, Terminal terminal) {
        return of(folder, false, salvageTo, terminal);
    }

    /** Counts only what a cluster's node knows to be committed. A salvage keeps the rest too, as it may have been. */
    static CheckResult ofNode(Disk folder, Terminal terminal) {
        return of(folder, true, null, terminal);
    }

    private static CheckResult of(Disk folder, boolean committedOnly, @Nullable Disk salvageTo, Terminal terminal) {
        try (ByteProgress progress = new ByteProgress(terminal, "Reading");
                CheckedFolder damaged = new CheckedFolder(folder, progress);
                Scratch scratch = Scratch.create();
                Salvage salvage = new Salvage(
                        committedOnly ? damaged.committedOnly() : damaged,
                        scratch.disk(),
                        new SecureRandom(),
                        System.currentTimeMillis())) {
            SalvageReport report = salvageTo == null ? salvage.check() : salvage.writeTo(salvageTo);
            return new CheckResult(
                    damaged.findings().faults(), damaged.findings().notes(), report);
        }
    }

    boolean isSound() {
        return faults.isEmpty() && report.losses().isEmpty();
    }

    String contents() {
        String prepared =
                report.prepared() == 0 ? "" : DisplayFormat.count(report.prepared(), "prepared message") + ", ";
        return "%s, %s, %s%s and %s"
                .formatted(
                        DisplayFormat.count(report.users(), "user"),
                        DisplayFormat.count(report.queues(), "queue"),
                        prepared,
                        DisplayFormat.count(report.queued(), "queued message"),
                        DisplayFormat.count(report.delayed(), "delayed message"));
    }

    ObjectNode toJson() {
        ObjectNode json = JsonTrees.object()
                .put("sound", isSound())
                .put("users", report.users())
                .put("queues", report.queues())
                .put("queued_messages", report.queued())
                .put("delayed_messages", report.delayed())
                .put("prepared_messages", report.prepared());
        json.set("faults", JsonTrees.of(faults));
        ArrayNode lost = json.putArray("lost");
        report.losses()
                .forEach(loss -> lost.addObject()
                        .put("vhost", loss.host())
                        .put("queue", loss.queue())
                        .put("count", loss.count())
                        .put("cause", loss.cause().name().toLowerCase(Locale.ROOT))
                        .put("from", time(loss.fromMillis()))
                        .put("to", time(loss.toMillis()))
                        .put("after_id", loss.afterId())
                        .put("before_id", loss.beforeId()));
        return json.set("notes", JsonTrees.of(remarks()));
    }

    /** Prints the tables of faults, losses and notes, and then the summary. */
    void print(Terminal terminal, String summary) {
        TextTable faultTable = new TextTable("FILE", "OFFSET", "FAULT");
        faults.forEach(fault -> faultTable.row(fault.file(), fault.offset(), fault.finding()));
        TextTable lossTable = new TextTable("LOST", "VHOST", "QUEUE", "FROM", "TO", "AFTER ID", "BEFORE ID", "CAUSE");
        report.losses()
                .forEach(loss -> lossTable.row(
                        loss.count(),
                        requireNonNullElse(loss.host(), ""),
                        loss.queue() == null ? "(delayed or prepared)" : loss.queue(),
                        requireNonNullElse(time(loss.fromMillis()), ""),
                        loss.count() == 1 ? "" : requireNonNullElse(time(loss.toMillis()), ""),
                        requireNonNullElse(loss.afterId(), ""),
                        requireNonNullElse(loss.beforeId(), ""),
                        describe(loss.cause())));
        TextTable remarkTable = new TextTable();
        remarks().forEach(remarkTable::row);
        Stream.of(faultTable, lossTable, remarkTable)
                .filter(table -> !table.isEmpty())
                .forEach(table -> {
                    terminal.print(table);
                    terminal.printLine("");
                });
        terminal.printLine(summary);
    }

    private List<String> remarks() {
        return Stream.concat(notes.stream(), report.caveats().stream()).toList();
    }

    private static String describe(LostMessages.Cause cause) {
        return switch (cause) {
            case CONTENT -> "damaged or missing";
            case INDEX -> "index entry damaged";
            case FACTS -> "at most this many entered where the record is lost";
        };
    }

    private static @Nullable String time(long millis) {
        return millis == 0 ? null : Instant.ofEpochMilli(millis).toString();
    }

    private record Scratch(Path path, FolderDisk disk) implements AutoCloseable {
        static Scratch create() {
            try {
                Path path = Files.createTempDirectory("waypost-check");
                return new Scratch(path, FolderDisk.lock(path));
            } catch (IOException failed) {
                throw CommandFailure.of(
                        "cannot make a scratch folder in " + System.getProperty("java.io.tmpdir"), failed);
            }
        }

        @Override
        public void close() {
            disk.close();
            disk.list().forEach(disk::delete);
            try {
                Files.delete(path);
            } catch (IOException failed) {
                throw CommandFailure.of("cannot remove " + path, failed);
            }
        }
    }
}
