package dev.waypost.bus.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SerializerTest {
    public record Order(String orderId, int amount, Instant placed) {}

    /** Runs in a class loader that lacks one of the Jacksons. */
    public static final class RoundTrip implements Callable<List<Object>> {
        @Override
        public List<Object> call() throws IOException {
            var order = new Order("o7", 0, Instant.parse("2026-01-02T03:04:05Z"));
            var json = Serializer.json();
            var dotNet = Serializer.pascalCaseJson();
            byte[] fromAnotherVersion =
                    "{\"orderId\":\"o7\",\"placed\":\"2026-01-02T03:04:05Z\",\"more\":1}".getBytes(UTF_8);
            return List.of(
                    json.getClass().getSimpleName(),
                    new String(json.serialize(order), UTF_8),
                    new String(dotNet.serialize(order), UTF_8),
                    order.equals(json.deserialize(fromAnotherVersion, Order.class)),
                    order.equals(dotNet.deserialize(fromAnotherVersion, Order.class)));
        }
    }

    @ParameterizedTest
    @CsvSource({"jackson-(core|databind|datatype.*)-2\\..*, Jackson3Serializer", "jackson-.*-3\\..*, Jackson2Serializer"
    })
    void eitherJacksonAloneWritesTheSameJson(String absentJars, String expected) throws Exception {
        var urls = new ArrayList<URL>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, 0)) {
            if (!new File(entry).getName().matches(absentJars)) {
                urls.add(Path.of(entry).toUri().toURL());
            }
        }

        var original = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            var roundTrip = (Callable<?>)
                    loader.loadClass(RoundTrip.class.getName()).getConstructor().newInstance();

            assertThat(roundTrip.call())
                    .isEqualTo(List.of(
                            expected,
                            "{\"orderId\":\"o7\",\"amount\":0,\"placed\":\"2026-01-02T03:04:05Z\"}",
                            "{\"OrderId\":\"o7\",\"Amount\":0,\"Placed\":\"2026-01-02T03:04:05Z\"}",
                            true,
                            true));
        } finally {
            Thread.currentThread().setContextClassLoader(original);
        }
    }
}
