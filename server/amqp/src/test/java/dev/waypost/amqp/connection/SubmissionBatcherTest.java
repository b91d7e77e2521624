package dev.waypost.amqp.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubmissionBatcherTest {
    private final EmbeddedChannel thread = new EmbeddedChannel();
    private final List<List<Submission>> handed = new ArrayList<>();
    private final SubmissionBatcher batcher = new SubmissionBatcher(thread.eventLoop(), handed::add);

    @Test
    void handsOverOnePassTogether() {
        var pass = List.of(submissionOf(1), submissionOf(2));

        pass.forEach(batcher);
        assertThat(handed).isEmpty();
        thread.runPendingTasks();

        assertThat(handed).containsExactly(pass);
    }

    @Test
    void submitsALargeBatchImmediatelyAndKeepsTheOrder() {
        var pass = List.of(submissionOf(1), submissionOf(500), submissionOf(2));

        pass.forEach(batcher);
        assertThat(handed).containsExactly(pass.subList(0, 2));
        thread.runPendingTasks();

        assertThat(handed).containsExactly(pass.subList(0, 2), pass.subList(2, 3));
    }

    private static Submission submissionOf(int commands) {
        return new Submission(
                null, Collections.nCopies(commands, new Command(0, 0, false, new Request.Drained())), () -> {});
    }
}
