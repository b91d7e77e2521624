package dev.waypost.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/** A real file system of a few megabytes. Mounting it takes Linux, and root; under CI, sudo. */
final class TmpfsDisk implements AutoCloseable {
    private static final boolean IS_CI = Boolean.parseBoolean(System.getenv("CI"));

    private final Path folder;

    TmpfsDisk(Path emptyFolder, int mebibytes) throws InterruptedException {
        this.folder = emptyFolder;
        String problem = run("mount", "-t", "tmpfs", "-o", "size=" + mebibytes + "m", "tmpfs");
        if (!problem.isEmpty() && !IS_CI) {
            System.out.println("Skipping a test of a full disk: " + problem);
            Assumptions.abort(problem);
        }
        assertThat(problem).isEmpty();
    }

    /** Writes a file that leaves this many bytes free, and returns it. */
    Path fillUntilFree(long bytes) throws IOException {
        byte[] content = new byte[Math.toIntExact(folder.toFile().getUsableSpace() - bytes)];
        return Files.write(folder.resolve("ballast"), content);
    }

    @Override
    public void close() {
        try {
            assertThat(run("umount", "--lazy")).isEmpty();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns the error's text, or the empty string if the command succeeded. */
    private String run(String... words) throws InterruptedException {
        List<String> command = new ArrayList<>(List.of(words));
        command.add(folder.toString());
        if (IS_CI && !System.getProperty("user.name").equals("root")) {
            command.addAll(0, List.of("sudo", "-n"));
        }
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return process.waitFor() == 0 ? "" : command + " failed: " + output;
        } catch (IOException missing) {
            return missing.toString();
        }
    }
}
