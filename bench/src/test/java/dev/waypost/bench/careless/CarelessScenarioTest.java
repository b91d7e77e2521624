package dev.waypost.bench.careless;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.ClassPathLauncher;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The short form of {@code bin/bench careless}. */
class CarelessScenarioTest {
    @BeforeEach
    void installLauncher(@TempDir Path folder) throws IOException {
        ClassPathLauncher.install(folder);
    }

    @Test
    void theBrokerSurvivesACarelessClient() {
        int exitCode = new CommandLine(new CarelessScenario()).execute("--only=huge-unbind");

        assertThat(exitCode)
                .as("the exit code, whose reasons are printed above")
                .isZero();
    }

    @Test
    void aBrokerThatDiesFailsTheTrial() throws Exception {
        try (BrokerProcess broker = new BrokerOptions().newBroker("--vhost=" + Bystander.VIRTUAL_HOST)) {
            assertThat(new CarelessRun(broker, Duration.ofMinutes(1)).survives(session -> broker.kill()))
                    .isFalse();
        }
    }
}
