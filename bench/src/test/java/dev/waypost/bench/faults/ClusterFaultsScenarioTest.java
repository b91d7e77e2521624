package dev.waypost.bench.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bench.ClassPathLauncher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The short form of {@code bin/bench cluster-faults}. */
class ClusterFaultsScenarioTest {
    @Test
    @Timeout(value = 8, unit = TimeUnit.MINUTES)
    void everyGuaranteeHoldsThroughAFewFaults(@TempDir Path folder) throws IOException {
        ClassPathLauncher.install(folder);

        int exitCode = new CommandLine(new ClusterFaultsScenario())
                .execute(
                        "--kinds=kill-all,pause-leader,isolate-leader,hang-leader-disk,wipe-leader",
                        "--faults=5",
                        "--rate=200",
                        "--stream-rate=5",
                        "--pause=100",
                        "--time-limit=90",
                        "--seed=1");

        assertThat(exitCode)
                .as("the exit code, whose reasons are printed above")
                .isZero();
    }
}
