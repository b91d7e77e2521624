package dev.waypost.engine.metadata;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.waypost.engine.api.admin.StartupSettingAdmin;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** For each setting, the values in the order in which they were applied, and which node has which. */
public final class StartupSettingRegistry implements StartupSettingAdmin {
    private static final int MAX_VALUES = 64;

    private final FactRecorder recorder;
    private final Map<String, SettingValuesSaved> bySetting = new TreeMap<>();

    public StartupSettingRegistry(FactRecorder recorder) {
        this.recorder = recorder;
    }

    /** A node that goes back to an earlier value rolls the change back, so that value is new again. */
    @Override
    public boolean isNew(String setting, String node, String digest) {
        boolean isNew = true;
        for (Value value : valuesOf(setting)) {
            isNew = !value.digest().equals(digest) && (isNew || value.nodes().contains(node));
        }
        return isNew;
    }

    @Override
    public void record(String setting, String node, String digest) {
        Map<String, Set<String>> nodesByDigest = new LinkedHashMap<>();
        valuesOf(setting).forEach(value -> nodesByDigest.put(value.digest(), new TreeSet<>(value.nodes())));
        if (isNew(setting, node, digest)) {
            nodesByDigest.put(digest, requireNonNullElseGet(nodesByDigest.remove(digest), TreeSet::new));
        }
        nodesByDigest.values().forEach(nodes -> nodes.remove(node));
        requireNonNull(nodesByDigest.get(digest)).add(node);

        List<Value> values = new ArrayList<>();
        nodesByDigest.forEach((known, nodes) -> values.add(new Value(known, List.copyOf(nodes))));
        if (values.size() > MAX_VALUES) {
            values.remove(values.stream()
                    .filter(value -> value.nodes().isEmpty())
                    .findFirst()
                    .orElse(values.get(0)));
        }
        if (!values.equals(valuesOf(setting))) {
            recorder.record(new SettingValuesSaved(setting, values), this, true);
        }
    }

    public void addTo(Snapshot snapshot) {
        bySetting.values().forEach(snapshot::add);
    }

    private List<Value> valuesOf(String setting) {
        SettingValuesSaved saved = bySetting.get(setting);
        return saved == null ? List.of() : saved.values();
    }

    /** A value, and the nodes that last started with it. */
    record Value(String digest, List<String> nodes) {}

    /** All the values that are remembered of a setting, the oldest first. */
    public record SettingValuesSaved(String setting, List<Value> values)
            implements StateChange<StartupSettingRegistry> {
        public static SettingValuesSaved read(Decoder in) {
            return new SettingValuesSaved(
                    in.text(), in.list(value -> new Value(value.text(), value.list(Decoder::text))));
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(setting)
                    .list(
                            values,
                            (value, list) ->
                                    list.text(value.digest()).list(value.nodes(), (node, nodes) -> nodes.text(node)));
        }

        @Override
        public void applyTo(StartupSettingRegistry settings) {
            settings.bySetting.put(setting, this);
        }
    }
}
