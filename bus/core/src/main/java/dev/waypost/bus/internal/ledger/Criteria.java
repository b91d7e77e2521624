package dev.waypost.bus.internal.ledger;

import dev.waypost.bus.internal.sql.Columns;
import dev.waypost.bus.internal.transport.Headers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Conditions on a list of messages, all of which must hold. Users' text is only ever a parameter. */
public final class Criteria {
    private static final String HAS_HEADER = "concat('&', attributes, '&') like ? escape '!'";

    private final List<String> conditions = new ArrayList<>(List.of("1 = 1"));
    private final List<Object> parameters = new ArrayList<>();

    public Criteria id(String id) {
        return add("message_id = ?", Columns.text(id));
    }

    public Criteria topic(String topic) {
        return add("topic = ?", Columns.text(topic));
    }

    public Criteria group(String group) {
        return add("group_name = ?", Columns.text(group));
    }

    public Criteria key(String key) {
        return add(HAS_HEADER, keyPattern(key));
    }

    /** Matches the whole key, or a part of the id, the topic, the group or the error in any letter case. */
    public Criteria text(String text) {
        return add(
                "(lower(concat_ws(' ', message_id, topic, group_name, last_error)) like lower(?) escape '!' or "
                        + HAS_HEADER + ")",
                containing(Columns.text(text)),
                keyPattern(text));
    }

    public Criteria withError() {
        return add("last_error is not null");
    }

    public Criteria from(Instant time) {
        return add("time_millis >= ?", time.toEpochMilli());
    }

    public Criteria before(Instant time) {
        return add("time_millis < ?", time.toEpochMilli());
    }

    String sql() {
        return String.join(" and ", conditions);
    }

    Object[] parameters() {
        return parameters.toArray();
    }

    private Criteria add(String condition, Object... values) {
        conditions.add(condition);
        parameters.addAll(List.of(values));
        return this;
    }

    private static String keyPattern(String key) {
        return containing("&" + Columns.encode(Map.of(Headers.ORDER_KEY, key)) + "&");
    }

    private static String containing(String text) {
        return "%" + text.replaceAll("[!%_]", "!$0") + "%";
    }
}
