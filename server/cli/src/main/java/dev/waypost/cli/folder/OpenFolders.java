package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FolderDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;

/** The folders that one command has open, to be closed together. */
final class OpenFolders implements AutoCloseable {
    private final Deque<Runnable> closers = new ArrayDeque<>();

    FolderDisk add(FolderDisk folder) {
        closers.push(folder::close);
        return folder;
    }

    CheckedFolder check(Disk folder, LongConsumer progress) {
        CheckedFolder checked = new CheckedFolder(folder, progress);
        closers.push(checked::close);
        return checked;
    }

    /** An empty folder, which is deleted in the end. */
    FolderDisk scratch() {
        try {
            Path path = Files.createTempDirectory("waypost-check");
            FolderDisk disk = FolderDisk.lock(path);
            closers.push(() -> delete(path, disk));
            return disk;
        } catch (IOException failed) {
            throw CommandFailure.of("cannot make a scratch folder in " + System.getProperty("java.io.tmpdir"), failed);
        }
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }

    private static void delete(Path path, FolderDisk disk) {
        disk.close();
        disk.list().forEach(disk::delete);
        try {
            Files.delete(path);
        } catch (IOException failed) {
            throw CommandFailure.of("cannot remove " + path, failed);
        }
    }
}
