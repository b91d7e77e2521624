package dev.waypost.http.rates;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.http.json.Json;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** One point of the console's charts, with figures by virtual host id. Idle, empty hosts are left out. */
record ChartSample(long atMillis, Map<Long, OfHost> hosts) {
    /** It keeps rates and not the counters themselves, which have some 250 latency buckets. */
    record OfHost(
            double publishRate,
            double deliverRate,
            double ackRate,
            LatencyHistogram latencies,
            long ready,
            long unacked,
            long delayed) {
        OfHost(CounterDelta delta, long ready, long unacked, long delayed) {
            this(
                    delta.perSecond(Counter.PUBLISHED),
                    delta.perSecond(Counter.DELIVERED),
                    delta.perSecond(Counter.ACKED),
                    new LatencyHistogram(delta),
                    ready,
                    unacked,
                    delayed);
        }

        static OfHost read(Decoder in) {
            return new OfHost(
                    Double.longBitsToDouble(in.hash()),
                    Double.longBitsToDouble(in.hash()),
                    Double.longBitsToDouble(in.hash()),
                    new LatencyHistogram(in),
                    in.number(),
                    in.number(),
                    in.number());
        }

        void write(Encoder out) {
            DoubleStream.of(publishRate, deliverRate, ackRate).forEach(rate -> out.hash(Double.doubleToLongBits(rate)));
            latencies.write(out);
            out.number(ready).number(unacked).number(delayed);
        }
    }

    static ChartSample read(Decoder in) {
        return new ChartSample(
                in.number(),
                in.list(host -> Map.entry(host.number(), OfHost.read(host))).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    void write(Encoder out) {
        out.number(atMillis)
                .list(hosts.entrySet(), (host, list) -> host.getValue().write(list.number(host.getKey())));
    }

    ObjectNode json(List<HostView> visible) {
        List<OfHost> figures = visible.stream()
                .map(host -> hosts.get(host.id()))
                .filter(Objects::nonNull)
                .toList();
        List<LatencyHistogram> latencies =
                figures.stream().map(OfHost::latencies).toList();
        return Json.object()
                .put("at", Json.time(atMillis))
                .put("publish_rate", rate(figures, OfHost::publishRate))
                .put("deliver_rate", rate(figures, OfHost::deliverRate))
                .put("ack_rate", rate(figures, OfHost::ackRate))
                .put("ready", figures.stream().mapToLong(OfHost::ready).sum())
                .put("unacked", figures.stream().mapToLong(OfHost::unacked).sum())
                .put("delayed", figures.stream().mapToLong(OfHost::delayed).sum())
                .put("latency_p50_ms", LatencyHistogram.percentileMillis(latencies, 0.5))
                .put("latency_p99_ms", LatencyHistogram.percentileMillis(latencies, 0.99));
    }

    private static double rate(List<OfHost> figures, ToDoubleFunction<OfHost> rate) {
        return MessageStats.rounded(figures.stream().mapToDouble(rate).sum());
    }
}
