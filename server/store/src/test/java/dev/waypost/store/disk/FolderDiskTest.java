package dev.waypost.store.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FolderDiskTest {
    @TempDir
    Path folder;

    @Test
    void aFolderIsLockedUntilItIsClosed() {
        try (FolderDisk first = FolderDisk.lock(folder)) {
            first.writeAtomically("kept", file -> file.write(0, ByteBuffer.allocate(1)));
            assertThatThrownBy(() -> FolderDisk.lock(folder.resolve(".")))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("is locked by another running broker");
        }
        try (FolderDisk second = FolderDisk.lock(folder)) {
            assertThat(second.list()).containsExactly("kept", "lock");
        }
    }

    @Test
    void anAtomicWriteReplacesTheWholeFile() {
        byte[] content = new byte[3_000_000];
        new SplittableRandom(1).nextBytes(content);
        try (FolderDisk disk = FolderDisk.lock(folder.resolve("new/data"))) {
            disk.writeAtomically("file", file -> file.write(0, ByteBuffer.allocate(content.length + 1)));
            disk.writeAtomically("file", file -> file.write(0, ByteBuffer.wrap(content)));

            try (DiskFile file = disk.open("file")) {
                assertThat(file.read(0, content.length)).isEqualTo(ByteBuffer.wrap(content));
                assertThatThrownBy(() -> file.read(content.length, 1))
                        .hasMessageEndingWith("file is damaged at offset 3000000: the file ends too soon");
            }
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aNewFolderAndItsFilesAreForTheirOwnerAlone() throws IOException {
        try (FolderDisk disk = FolderDisk.lock(folder.resolve("data"))) {
            disk.writeAtomically("checkpoint", file -> {});
        }

        assertThat(modesOf("data", "data/checkpoint", "data/lock"))
                .containsExactly("rwx------", "rw-------", "rw-------");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aFolderThatOthersCouldReadIsClosedToThemButForeignFilesKeepTheirModes() throws IOException {
        Files.createDirectories(folder.resolve("cluster/raft"));
        for (String name : List.of("journal-0.log", "cluster/raft/log_0-1", "notes.txt")) {
            Files.createFile(folder.resolve(name));
        }
        for (String name : List.of("", "cluster", "journal-0.log", "cluster/raft/log_0-1", "notes.txt")) {
            Files.setPosixFilePermissions(folder.resolve(name), PosixFilePermissions.fromString("rwxr-xr-x"));
        }

        FolderDisk.lock(folder).close();

        assertThat(modesOf("", "cluster", "journal-0.log", "cluster/raft/log_0-1"))
                .containsOnly("rwx------");
        assertThat(modesOf("notes.txt")).containsExactly("rwxr-xr-x");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aStickyFolderStaysSharedWhileTheFilesInItArePrivate() throws IOException {
        Files.setAttribute(folder, "unix:mode", 01777);

        FolderDisk.lock(folder).close();

        assertThat(modesOf("", "lock")).containsExactly("rwxrwxrwx", "rw-------");
    }

    private List<String> modesOf(String... names) throws IOException {
        List<String> modes = new ArrayList<>();
        for (String name : names) {
            modes.add(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name))));
        }
        return modes;
    }
}
