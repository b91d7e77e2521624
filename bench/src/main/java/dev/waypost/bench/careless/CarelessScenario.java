package dev.waypost.bench.careless;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.Stopwatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/**
 * Shows that no client crashes the broker or stalls another. Each client gets a new broker, with all its limits unused.
 */
@Command(name = "careless", description = "Runs careless clients, one after another, beside a bystander.")
public final class CarelessScenario implements Callable<Integer> {
    private static final List<CarelessClient> ALL = Stream.of(
                    HeavyWorkClients.ALL,
                    LargeStateClients.ALL,
                    UnfinishedWorkClients.ALL,
                    SharedResourceClients.ALL,
                    DamagedDataClients.ALL)
            .flatMap(List::stream)
            .toList();

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "CLIENT",
            converter = ClientNames.class,
            completionCandidates = ClientNames.class,
            description = "Some of: ${COMPLETION-CANDIDATES}.")
    List<CarelessClient> only = new ArrayList<>();

    @Option(
            names = "--patience",
            converter = PositiveCount.class,
            description = "Seconds until a client counts as slowed.")
    int patienceSeconds = 60;

    @Override
    public Integer call() throws Exception {
        Stopwatch running = new Stopwatch();
        List<CarelessClient> clients = only.isEmpty() ? ALL : only;
        List<String> failed = new ArrayList<>();
        for (CarelessClient client : clients) {
            System.out.println(client.name());
            try (BrokerProcess broker = options.newBroker("--vhost=" + Bystander.VIRTUAL_HOST)) {
                if (!new CarelessRun(broker, Duration.ofSeconds(patienceSeconds)).survives(client)) {
                    failed.add(client.name());
                }
            }
        }
        System.out.printf(
                "%d clients in %.0f s; failed: %s%n",
                clients.size(), running.seconds(), failed.isEmpty() ? "none" : String.join(",", failed));
        return failed.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    static final class ClientNames implements ITypeConverter<CarelessClient>, Iterable<String> {
        @Override
        public CarelessClient convert(String name) {
            return ALL.stream()
                    .filter(client -> client.name().equals(name))
                    .findFirst()
                    .orElseThrow(() ->
                            new TypeConversionException("'%s' is none of %s".formatted(name, String.join(", ", this))));
        }

        @Override
        public Iterator<String> iterator() {
            return ALL.stream().map(CarelessClient::name).iterator();
        }
    }
}
