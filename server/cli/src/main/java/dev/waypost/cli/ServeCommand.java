package dev.waypost.cli;

import dev.waypost.Waypost;
import java.net.InetSocketAddress;
import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code waypost serve}: runs a broker until it is told to stop, or fails. */
final class ServeCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(ServeCommand.class);

    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);
    private final Map<String, String> environment;

    ServeCommand(Map<String, String> environment) {
        this.environment = environment;
        spec.usageMessage()
                .description("Runs the broker until SIGTERM or Ctrl-C.")
                .abbreviateSynopsis(true)
                .sortOptions(false)
                .footer(
                        "",
                        "--max-queues is also the variable WAYPOST_MAX_QUEUES and the key max-queues, and so on.",
                        "A flag overrides a variable, and a variable overrides the file.",
                        "A SIZE is like 512MB or 10GiB, or bytes. A TIME is like 10s or 72h, or milliseconds.");
        for (Setting setting : Setting.values()) {
            spec.addOption(OptionSpec.builder(setting.flag())
                    .paramLabel(setting.label())
                    .description(setting.help())
                    .type(setting.isList() ? String[].class : String.class)
                    .build());
        }
    }

    CommandSpec spec() {
        return spec;
    }

    @Override
    public Integer call() throws InterruptedException {
        // A node that restarts in Kubernetes has a new address, and Java would go on trying the old one for 30 s.
        Security.setProperty("networkaddress.cache.ttl", "2");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        EnvironmentSettings variables = new EnvironmentSettings(environment);
        variables.warnings().forEach(LOG::warn);
        Waypost.Builder builder = new Configuration(flags(), variables).toBuilder();
        try (Waypost broker = builder.start()) {
            StopSignals.handle(() -> stop(broker));
            if (broker.awaitReady()) {
                spec.commandLine().getOut().println(readyLine(broker));
            }
            broker.awaitTermination();
        }
        LOG.info("stopped cleanly");
        return ExitCode.OK;
    }

    private List<SettingValue> flags() {
        List<SettingValue> given = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            for (String text : spec.findOption(setting.flag()).originalStringValues()) {
                given.add(new SettingValue(setting, text, "flag " + setting.flag()));
            }
        }
        return given;
    }

    private static void stop(Waypost broker) {
        LOG.info("stopping");
        broker.close();
    }

    private static String readyLine(Waypost broker) {
        InetSocketAddress address = broker.amqpAddress();
        String reach = address.getAddress().isAnyLocalAddress() ? ", and on every other interface" : "";
        return "Waypost ready on %s and %s%s (version %s)"
                .formatted(broker.amqpUri(), broker.httpUri(), reach, Waypost.version());
    }
}
