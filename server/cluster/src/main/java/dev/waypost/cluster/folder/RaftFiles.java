package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.LogOutline;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.StoreException;
import java.util.List;
import java.util.random.RandomGenerator;

/** What Raft keeps beside the journal. Each file is replaced atomically, and synced together with its folder. */
public record RaftFiles(Disk disk) {
    private static final AtomicFile<LogOutline> OUTLINE = new AtomicFile<>("log", LogOutline::read, LogOutline::write);
    private static final AtomicFile<Vote> VOTE = new AtomicFile<>("vote", Vote::read, Vote::write);

    /** Opens the log over the journal in another folder. */
    public JournalLog openLog(Disk data, StoreSettings settings, RandomGenerator random, long nowMillis) {
        LogOutline outline = outline();
        JournalFiles files =
                JournalFiles.openReplicated(data, settings, outline.start().address(), random, nowMillis);
        try {
            return new JournalLog(files, outline, this::save);
        } catch (RuntimeException failed) {
            files.close();
            throw failed;
        }
    }

    public LogOutline outline() {
        return require(OUTLINE);
    }

    public Vote vote() {
        return require(VOTE);
    }

    public void save(LogOutline outline) {
        OUTLINE.write(disk, outline);
    }

    public void save(Vote vote) {
        VOTE.write(disk, vote);
    }

    /** Empties the log, to go on after a mark. The node's vote is kept, if it has one that can be read. */
    public void restartAfter(SnapshotMark mark) {
        Vote vote = StoreException.unlessDamaged(() -> VOTE.read(disk), fault -> {});
        if (vote == null || vote.term() < mark.term()) {
            save(new Vote(mark.term(), ""));
        }
        save(new LogOutline(mark, List.of()));
    }

    boolean hasLog() {
        return disk.list().contains(OUTLINE.name());
    }

    private <T> T require(AtomicFile<T> file) {
        T content = file.read(disk);
        if (content == null) {
            throw StoreException.missing(file.name() + " is missing from " + disk);
        }
        return content;
    }
}
