package dev.waypost.http.metrics;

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
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** Writes a scrape in Prometheus's text format, one metric at a time, so that it is never all in memory. */
final class PrometheusWriter {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final PrometheusTextFormatWriter WRITER = PrometheusTextFormatWriter.create();

    private final OutputStream out;

    PrometheusWriter(OutputStream out) {
        this.out = out;
    }

    /** Something that is measured, with the labels that name it. */
    record Labelled<T>(Labels labels, T subject) {
        static <T> Labelled<T> of(T subject, String... namesAndValues) {
            return new Labelled<>(Labels.of(namesAndValues), subject);
        }
    }

    void gauge(String name, String help, long value, String... labels) throws IOException {
        gauge(name, help, List.of(Labelled.of(value, labels)), Long::doubleValue);
    }

    <T> void gauge(String name, String help, List<Labelled<T>> all, ToDoubleFunction<T> value) throws IOException {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        all.forEach(each ->
                gauge.dataPoint(new GaugeDataPointSnapshot(value.applyAsDouble(each.subject()), each.labels(), null)));
        write(gauge.build());
    }

    /** The name is given without its {@code _total}. */
    void counter(String name, String help, long value, String... labels) throws IOException {
        counter(name, help, List.of(Labelled.of(value, labels)), Long::longValue);
    }

    <T> void counter(String name, String help, List<Labelled<T>> all, ToLongFunction<T> value) throws IOException {
        CounterSnapshot.Builder counter = CounterSnapshot.builder().name(name).help(help);
        all.forEach(each -> counter.dataPoint(
                new CounterDataPointSnapshot((double) value.applyAsLong(each.subject()), each.labels(), null, 0)));
        write(counter.build());
    }

    <T> void histogram(
            String name,
            String help,
            List<Labelled<T>> all,
            Function<T, ClassicHistogramBuckets> buckets,
            ToDoubleFunction<T> sum)
            throws IOException {
        HistogramSnapshot.Builder histogram =
                HistogramSnapshot.builder().name(name).help(help);
        all.forEach(each -> histogram.dataPoint(HistogramDataPointSnapshot.builder()
                .labels(each.labels())
                .classicHistogramBuckets(buckets.apply(each.subject()))
                .sum(sum.applyAsDouble(each.subject()))
                .build()));
        write(histogram.build());
    }

    /** The name is given without its {@code _info}. */
    void info(String name, String help, String... labels) throws IOException {
        write(InfoSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(new InfoSnapshot.InfoDataPointSnapshot(Labels.of(labels)))
                .build());
    }

    private void write(MetricSnapshot metric) throws IOException {
        WRITER.write(out, MetricSnapshots.of(metric), EscapingScheme.DEFAULT);
    }
}
