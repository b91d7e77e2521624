package dev.waypost.cli.folder;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.TextTable;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.salvage.LostMessages;
import dev.waypost.salvage.Salvage;
import dev.waypost.salvage.SalvageReport;
import dev.waypost.salvage.check.CheckFindings;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.ShardFolders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a check of a data folder found. */
record CheckResult(List<FileFault> faults, List<String> notes, SalvageReport report) {
    /**
     * Checks a stopped broker's folder. Of a cluster's node, it counts only what is known to be committed. A salvage
     * keeps the rest too, as it may have been.
     *
     * @param salvageTo an empty folder for what is intact, if that is wanted
     */
    static CheckResult of(Path folder, @Nullable Disk salvageTo, Terminal terminal) {
        boolean isNode = Files.exists(folder.resolve(ClusterSettings.FOLDER).resolve(ClusterSettings.IDENTITY_FILE));
        try (OpenFolders open = new OpenFolders();
                ByteProgress progress = new ByteProgress(terminal, "Reading")) {
            FolderDisk root = open.add(FolderDisk.lockForReading(folder));
            CheckedFolder first = open.check(root, progress);
            Map<Integer, CheckFindings> findings = new TreeMap<>(Map.of(Shards.METADATA, first.findings()));
            List<FileFault> faults = new ArrayList<>();
            try (Salvage salvage = new Salvage(
                    isNode && salvageTo == null ? first.committedOnly() : first,
                    open.scratch(),
                    new SecureRandom(),
                    System.currentTimeMillis())) {
                for (int shard = 1; shard < Math.max(salvage.shardCount(), ShardFolders.countIn(root)); shard++) {
                    Path path = ShardFolders.of(folder, shard);
                    FolderDisk disk = Files.isDirectory(path) ? open.add(FolderDisk.lockForReading(path)) : null;
                    if (disk != null && JournalFiles.existOn(disk)) {
                        CheckedFolder checked = open.check(disk, progress);
                        salvage.addShard(shard, checked, open.scratch());
                        findings.put(shard, checked.findings());
                    } else {
                        faults.add(new FileFault(
                                ShardFolders.prefixOf(shard),
                                0,
                                "the shard's files are missing, with all of its messages"));
                    }
                }
                salvage.outdatedShards()
                        .forEach(shard -> faults.add(new FileFault(
                                ShardFolders.prefixOf(shard) + CheckpointFile.NAME,
                                0,
                                "the shard's files are older than another shard's")));
                return of(findings, faults, salvageTo == null ? salvage.check() : salvage.writeTo(salvageTo));
            }
        }
    }

    private static CheckResult of(Map<Integer, CheckFindings> byShard, List<FileFault> faults, SalvageReport report) {
        List<String> notes = new ArrayList<>();
        byShard.forEach((shard, found) -> {
            String prefix = ShardFolders.prefixOf(shard);
            found.faults()
                    .forEach(
                            fault -> faults.add(new FileFault(prefix + fault.file(), fault.offset(), fault.finding())));
            found.notes().forEach(note -> notes.add(prefix.isEmpty() ? note : prefix + ": " + note));
        });
        return new CheckResult(faults, notes, report);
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
}
