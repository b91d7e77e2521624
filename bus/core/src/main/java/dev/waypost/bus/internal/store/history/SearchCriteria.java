package dev.waypost.bus.internal.store.history;

import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.transport.Headers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Conditions on a list of messages, all of which must hold. Users' text is only ever a parameter. */
public final class SearchCriteria {
    private static final String HAS_HEADER = "concat('&', attributes, '&') like ? escape '!'";

    private final MessageLists.Kind list;
    private final List<String> conditions = new ArrayList<>(List.of("1 = 1"));
    private final List<Object> parameters = new ArrayList<>();

    public SearchCriteria(MessageLists.Kind list) {
        this.list = list;
    }

    public MessageLists.Kind list() {
        return list;
    }

    public SearchCriteria id(String id) {
        return add("message_id = ?", EnvelopeColumns.text(id));
    }

    public SearchCriteria topic(String topic) {
        return add("topic = ?", EnvelopeColumns.text(topic));
    }

    public SearchCriteria group(String group) {
        return add("group_name = ?", EnvelopeColumns.text(group));
    }

    public SearchCriteria key(String key) {
        return add(HAS_HEADER, keyPattern(key));
    }

    /** Matches the whole key, or a part of the id, the topic, the group or the error in any letter case. */
    public SearchCriteria text(String text) {
        return add(
                "(lower(concat_ws(' ', message_id, topic, group_name, last_error)) like lower(?) escape '!' or "
                        + HAS_HEADER + ")",
                containing(EnvelopeColumns.text(text)),
                keyPattern(text));
    }

    public SearchCriteria withError() {
        return add("last_error is not null");
    }

    public SearchCriteria from(Instant time) {
        return add("time_millis >= ?", time.toEpochMilli());
    }

    public SearchCriteria before(Instant time) {
        return add("time_millis < ?", time.toEpochMilli());
    }

    String sql() {
        return String.join(" and ", conditions);
    }

    Object[] parameters() {
        return parameters.toArray();
    }

    private SearchCriteria add(String condition, Object... values) {
        conditions.add(condition);
        parameters.addAll(List.of(values));
        return this;
    }

    private static String keyPattern(String key) {
        return containing("&" + EnvelopeColumns.encode(Map.of(Headers.ORDER_KEY, key)) + "&");
    }

    private static String containing(String text) {
        return "%" + text.replaceAll("[!%_]", "!$0") + "%";
    }
}
