package dev.waypost.cluster.log;

import static dev.waypost.cluster.log.Proposal.Kind.LAST_PIECE;
import static dev.waypost.cluster.log.Proposal.Kind.PIECE;
import static dev.waypost.cluster.log.TextBatches.batch;
import static dev.waypost.cluster.log.TextBatches.textsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Batch;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BatchAssemblerTest {
    private static final long EPOCH = 5;
    private static final Batch ORDER = batch(100, "order", false, () -> {});

    private final BatchAssembler assembler = new BatchAssembler(new BatchAssembler.ResumePoint(2, 40, 100));

    @BeforeEach
    void open() {
        assembler.add(EPOCH, Proposal.OPEN_EPOCH);
    }

    @Test
    void aReplicatedBatchCountsOnceItIsWhole() {
        assertThat(assembler.add(6, firstHalf(EPOCH, 0))).isNull();
        assertThat(assembler.add(7, Proposal.BARRIER)).isNull();
        ReplicatedBatch replicated = assembler.add(8, secondHalf(EPOCH, 1));

        assertThat(replicated.epoch()).isEqualTo(EPOCH);
        assertThat(textsOf(replicated)).containsExactly("order");
        assertThat(replicated.batches().get(0).position()).isEqualTo(ORDER.position());
        assertThat(replicated.batches().get(0).timeMillis()).isEqualTo(ORDER.timeMillis());
    }

    @Test
    void thereIsNoResumePointWithinAReplicatedBatch() {
        assembler.add(6, firstHalf(EPOCH, 0));
        assertThat(assembler.point()).isNull();

        assembler.add(7, secondHalf(EPOCH, 1));
        assertThat(assembler.point())
                .isEqualTo(new BatchAssembler.ResumePoint(EPOCH, 2, ORDER.end().address()));
    }

    @Test
    void nothingCountsAfterAPieceThatWasRefused() {
        assertThat(assembler.add(6, whole(EPOCH, 1))).isNull();
        assertThat(assembler.add(7, whole(EPOCH, 2))).isNull();

        assertThat(assembler.point()).isEqualTo(new BatchAssembler.ResumePoint(EPOCH, 0, 100));
    }

    @Test
    void aPieceCountsOnlyOnce() {
        assertThat(assembler.add(6, whole(EPOCH, 0))).isNotNull();
        assertThat(assembler.add(7, whole(EPOCH, 0))).isNull();
    }

    @Test
    void aDeposedLeadersLatePieceIsIgnoredThoughItsSequenceFits() {
        assembler.add(6, Proposal.OPEN_EPOCH);

        assertThat(assembler.add(7, whole(EPOCH, 0))).isNull();
        assertThat(assembler.add(8, whole(6, 0))).isNotNull();
    }

    @Test
    void aNewEpochDropsHalfAReplicatedBatch() {
        assembler.add(6, firstHalf(EPOCH, 0));
        assembler.add(7, Proposal.OPEN_EPOCH);

        assertThat(assembler.point()).isEqualTo(new BatchAssembler.ResumePoint(7, 0, 100));
        assertThat(textsOf(assembler.add(8, whole(7, 0)))).containsExactly("order");
    }

    @Test
    void anotherAssemblerResumesFromAPoint() {
        assembler.add(6, whole(EPOCH, 0));
        BatchAssembler restarted = new BatchAssembler(assembler.point());

        assertThat(restarted.add(7, new Proposal(LAST_PIECE, EPOCH, 1, ByteBuffer.allocate(0))))
                .isNotNull();
        assertThat(restarted.point())
                .isEqualTo(new BatchAssembler.ResumePoint(EPOCH, 2, ORDER.end().address()));
    }

    private static Proposal whole(long epoch, long sequence) {
        return new Proposal(LAST_PIECE, epoch, sequence, replicatedBytes());
    }

    private static Proposal firstHalf(long epoch, long sequence) {
        return new Proposal(PIECE, epoch, sequence, replicatedBytes().limit(4));
    }

    private static Proposal secondHalf(long epoch, long sequence) {
        return new Proposal(LAST_PIECE, epoch, sequence, replicatedBytes().position(4));
    }

    private static ByteBuffer replicatedBytes() {
        Encoder out = new Encoder();
        ReplicatedBatch.write(ORDER, out);
        return ByteBuffer.wrap(out.toByteArray());
    }
}
