package dev.waypost.http.metrics;

import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.api.view.WaitTimeBuckets;
import io.prometheus.metrics.config.EscapingScheme;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Writes a scrape in Prometheus's text format, one metric at a time, so that it is never all in memory. */
record PrometheusWriter(OutputStream out) {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final PrometheusTextFormatWriter WRITER = PrometheusTextFormatWriter.create();

    /** Writes metrics that have one sample for each of some items, such as the queues. */
    final class PerItem<T> {
        private final List<Map.Entry<T, Labels>> items;

        private PerItem(List<Map.Entry<T, Labels>> items) {
            this.items = items;
        }

        void gauge(String name, String help, ToDoubleFunction<T> value) throws IOException {
            GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
            items.forEach(each -> gauge.dataPoint(
                    new GaugeDataPointSnapshot(value.applyAsDouble(each.getKey()), each.getValue(), null)));
            write(gauge.build());
        }

        /** The name is given without its {@code _total}. */
        void counter(String name, String help, ToDoubleFunction<T> value) throws IOException {
            CounterSnapshot.Builder counter =
                    CounterSnapshot.builder().name(name).help(help);
            items.forEach(each -> counter.dataPoint(
                    new CounterDataPointSnapshot(value.applyAsDouble(each.getKey()), each.getValue(), null, 0)));
            write(counter.build());
        }

        /** A histogram, in seconds, of how long messages waited for their first delivery. */
        void latencies(String name, String help, Function<T, MessageCounters> counters) throws IOException {
            HistogramSnapshot.Builder histogram =
                    HistogramSnapshot.builder().name(name).help(help);
            items.forEach(each -> histogram.dataPoint(latenciesOf(counters.apply(each.getKey()), each.getValue())));
            write(histogram.build());
        }
    }

    <T> PerItem<T> perItem(List<T> items, Function<T, Labels> labels) {
        return new PerItem<>(
                items.stream().map(item -> Map.entry(item, labels.apply(item))).toList());
    }

    PerItem<QueueView> perQueue(List<QueueView> queues) {
        return perItem(queues, queue -> Labels.of("vhost", queue.host(), "queue", queue.name()));
    }

    void gauge(String name, String help, long value, String... labels) throws IOException {
        perItem(List.of(value), only -> Labels.of(labels)).gauge(name, help, Long::doubleValue);
    }

    void counter(String name, String help, long value, String... labels) throws IOException {
        perItem(List.of(value), only -> Labels.of(labels)).counter(name, help, Long::doubleValue);
    }

    /** The name is given without its {@code _info}. */
    void info(String name, String help, String... labels) throws IOException {
        write(InfoSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(new InfoSnapshot.InfoDataPointSnapshot(Labels.of(labels)))
                .build());
    }

    private static HistogramDataPointSnapshot latenciesOf(MessageCounters counters, Labels labels) {
        WaitTimeBuckets buckets = counters.buckets();
        double[] bounds = new double[buckets.count()];
        long[] counts = new long[buckets.count()];
        Arrays.setAll(bounds, bucket -> buckets.boundMillis(bucket) / 1000);
        Arrays.setAll(counts, counters::waitsIn);
        return HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, counts))
                .sum(counters.waitSumMillis() / 1000.0)
                .build();
    }

    private void write(MetricSnapshot metric) throws IOException {
        WRITER.write(out, MetricSnapshots.of(metric), EscapingScheme.DEFAULT);
    }
}
