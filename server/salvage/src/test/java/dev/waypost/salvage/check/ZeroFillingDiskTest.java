package dev.waypost.salvage.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.simulated.SimulatedDisk;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ZeroFillingDiskTest {
    private static final int BAD_SECTOR = 8192;

    @Test
    void anUnreadableSectorIsAFaultAndCostsOnlyItsOwnBytes() {
        byte[] content = new byte[20_000];
        new Random(1).nextBytes(content);
        SimulatedDisk disk = new SimulatedDisk(1);
        disk.writeAtomically("file", file -> file.write(0, ByteBuffer.wrap(content)));
        CheckFindings findings = new CheckFindings();

        byte[] read = new ZeroFillingDisk(withBadSector(disk), findings)
                .open("file")
                .read(100, 30_000)
                .array();

        Arrays.fill(content, BAD_SECTOR, BAD_SECTOR + 4096, (byte) 0);
        assertThat(read).isEqualTo(Arrays.copyOfRange(content, 100, 30_100));
        assertThat(findings.faults())
                .containsExactly(new FileFault("file", BAD_SECTOR, "the disk cannot read this sector"));
    }

    private static Disk withBadSector(Disk disk) {
        DiskFile file = disk.open("file");
        Object failing = Proxy.newProxyInstance(
                Disk.class.getClassLoader(), new Class<?>[] {DiskFile.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("read")
                            && arguments[0] instanceof Long from
                            && from <= BAD_SECTOR
                            && from + ((ByteBuffer) arguments[1]).remaining() > BAD_SECTOR) {
                        throw new StoreException("Input/output error");
                    }
                    return method.invoke(file, arguments);
                });
        return (Disk) Proxy.newProxyInstance(
                Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, (proxy, method, arguments) -> failing);
    }
}
