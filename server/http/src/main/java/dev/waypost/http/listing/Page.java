package dev.waypost.http.listing;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.HttpError;
import java.util.List;
import java.util.Objects;

/** The part of a list that a query asks for. Its number counts from 1. */
public record Page(int number, int size) {
    static final int MAX_SIZE = 500;
    static final ApiField<Integer> NUMBER = ApiField.integer("page", 1, Integer.MAX_VALUE, "Asks for one page, from 1");
    static final ApiField<Integer> SIZE =
            ApiField.integer("page_size", 1, MAX_SIZE, "Items on a page").orElse(100);

    public static final List<ApiField<?>> PARAMETERS = List.of(NUMBER, SIZE);

    /** The first page, if the query names none. */
    public static Page of(JsonInput query) {
        return new Page(Objects.requireNonNullElse(query.find(NUMBER), 1), query.get(SIZE));
    }

    /** How many items come before it. */
    public long offset() {
        return (number - 1L) * size;
    }

    public <T> List<T> slice(List<T> all) {
        return all.stream().skip(offset()).limit(size).toList();
    }

    /** In RabbitMQ's shape. A page beyond the last is refused. */
    public ObjectNode json(ArrayNode items, long filteredCount, long totalCount) {
        long pageCount = (filteredCount + size - 1) / size;
        if (number > Math.max(1, pageCount)) {
            throw new HttpError(
                    400, "page_out_of_range", "'page' is beyond the last, which is " + Math.max(1, pageCount));
        }
        return Json.object()
                .put("page", number)
                .put("page_count", pageCount)
                .put("page_size", size)
                .put("item_count", items.size())
                .put("filtered_count", filteredCount)
                .put("total_count", totalCount)
                .set("items", items);
    }
}
