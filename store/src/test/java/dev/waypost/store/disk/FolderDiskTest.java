package dev.waypost.store.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderDiskTest {
    @TempDir
    Path folder;

    @Test
    void aFolderIsLockedUntilItIsClosed() {
        try (FolderDisk first = FolderDisk.lock(folder)) {
            first.install("kept", file -> file.write(0, ByteBuffer.allocate(1)));
            assertThatThrownBy(() -> FolderDisk.lock(folder.resolve(".")))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("is locked by another running broker");
        }
        try (FolderDisk second = FolderDisk.lock(folder)) {
            assertThat(second.list()).containsExactly("kept", "lock");
        }
    }

    @Test
    void anInstalledFileReplacesItsPredecessorWhole() {
        byte[] content = new byte[3_000_000];
        new SplittableRandom(1).nextBytes(content);
        try (FolderDisk disk = FolderDisk.lock(folder.resolve("new/data"))) {
            disk.install("file", file -> file.write(0, ByteBuffer.allocate(content.length + 1)));
            disk.install("file", file -> file.write(0, ByteBuffer.wrap(content)));

            try (DiskFile file = disk.open("file")) {
                assertThat(file.read(0, content.length)).isEqualTo(ByteBuffer.wrap(content));
                assertThatThrownBy(() -> file.read(content.length, 1))
                        .hasMessageEndingWith("file is damaged at offset 3000000: the file ends too soon");
            }
        }
    }
}
