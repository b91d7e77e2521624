package dev.waypost.bench.scale;

import static java.util.Objects.requireNonNull;

import dev.waypost.Waypost;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.ExternalProgram;
import dev.waypost.bench.Percentiles;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.ScratchFolder;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Times what a test waits for: a broker on a new folder, in a JVM with no options. */
@Command(name = "embedded-start", description = "Times an embedded broker's first and second start in new JVMs.")
public final class EmbeddedStartScenario implements Callable<Integer> {
    @Mixin
    BrokerOptions options = new BrokerOptions("");

    @Option(names = "--jvms", converter = PositiveCount.class, description = "How many, one after the other.")
    int jvms = 10;

    /** Prints the milliseconds of each start, from the first use of a Waypost class until clients can connect. */
    public static final class Application {
        private Application() {}

        public static void main(String[] folders) {
            for (String folder : folders) {
                long startNanos = System.nanoTime();
                Waypost broker = Waypost.builder()
                        .dataDirectory(Path.of(folder))
                        .amqpPort(0)
                        .start();
                long endNanos = System.nanoTime();
                broker.close();
                System.out.println((endNanos - startNanos) / 1e6);
            }
        }
    }

    @Override
    public Integer call() throws Exception {
        List<double[]> millis = new ArrayList<>();
        while (millis.size() < jvms) {
            ScratchFolder folder = options.newFolder();
            try {
                millis.add(ExternalProgram.run(command(folder.path()))
                        .lines()
                        .mapToDouble(Double::parseDouble)
                        .toArray());
            } finally {
                folder.delete();
            }
        }
        System.out.println(
                "in a cold JVM: " + Percentiles.ofMillis(millis.stream().mapToDouble(starts -> starts[0])));
        System.out.println(
                "the next time: " + Percentiles.ofMillis(millis.stream().mapToDouble(starts -> starts[1])));
        return ExitCode.OK;
    }

    private String[] command(Path folder) {
        String classPath = requireNonNull(System.getProperty("waypost.jar"), "run this with bin/bench")
                + File.pathSeparator
                + System.getProperty("java.class.path");
        List<String> command = new ArrayList<>(List.of(ExternalProgram.ofJdk("java"), "-cp", classPath));
        command.addAll(options.javaOptions());
        command.addAll(List.of(Application.class.getName(), folder + "/first", folder + "/second"));
        return command.toArray(String[]::new);
    }
}
