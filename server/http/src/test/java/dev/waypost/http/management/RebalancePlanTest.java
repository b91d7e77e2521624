package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.QueueView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RebalancePlanTest {
    private final List<QueueView> queues = new ArrayList<>();
    private final Map<String, Double> rates = new HashMap<>();

    @Test
    void idleQueuesAreSpreadByNumberWithTheFewestMoves() {
        IntStream.range(0, 6).forEach(i -> add("q" + i, 0, 0));

        assertThat(moves(3)).containsExactly("[q0] to 1", "[q1] to 2", "[q2] to 1", "[q3] to 2");
    }

    @Test
    void nothingMovesIfThatWouldOnlySwapTheLoads() {
        add("a", 0, 0);
        add("b", 0, 0);
        add("c", 1, 0);

        assertThat(moves(2)).isEmpty();
    }

    @Test
    void twoBusyQueuesOnOneShardAreParted() {
        List.of("a", "b").forEach(name -> add(name, 0, 5000));
        List.of("c", "d").forEach(name -> add(name, 1, 0));

        assertThat(moves(2)).startsWith("[a] to 1").doesNotContain("[b] to 1");
    }

    @Test
    void aGroupAndItsDeadQueuesMoveAsOne() {
        FieldTable grouped = FieldTable.EMPTY.with("x-shard-group", "g");
        add("a", 0, grouped, true);
        add("a.dead", 0, 0);
        add("b", 0, grouped, true);
        IntStream.range(0, 3).forEach(i -> add("fixed" + i, 0, FieldTable.EMPTY, false));

        assertThat(moves(3)).containsExactly("[a, a.dead, b] to 1");
    }

    private void add(String name, int shard, double rate) {
        add(name, shard, FieldTable.EMPTY, true);
        rates.put(name, rate);
    }

    private void add(String name, int shard, FieldTable arguments, boolean canMove) {
        var declaration = new QueueDeclaration(name, true, false, false, arguments);
        queues.add(new QueueView(
                queues.size(),
                shard,
                true,
                canMove,
                null,
                0,
                "/",
                declaration,
                QueueSettings.of(ArgumentReader.lenient(arguments)),
                null,
                0,
                0,
                0,
                0,
                0,
                0,
                null,
                0,
                0,
                0,
                null,
                null));
    }

    private List<String> moves(int shardCount) {
        return new RebalancePlan(queues, queue -> rates.getOrDefault(queue.name(), 0.0), shardCount)
                .moves().stream()
                        .map(move -> move.group().stream().map(QueueView::name).toList() + " to " + move.target())
                        .toList();
    }
}
