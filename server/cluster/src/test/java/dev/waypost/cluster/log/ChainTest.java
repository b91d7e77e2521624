package dev.waypost.cluster.log;

import static dev.waypost.cluster.log.Batches.batch;
import static dev.waypost.cluster.log.Batches.textsOf;
import static dev.waypost.cluster.log.Proposal.Kind.LAST_PIECE;
import static dev.waypost.cluster.log.Proposal.Kind.PIECE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Batch;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChainTest {
    private static final long EPOCH = 5;
    private static final Batch ORDER = batch(100, "order", false, () -> {});

    private final Chain chain = new Chain(new Chain.Point(2, 40, 100));

    @BeforeEach
    void open() {
        chain.add(EPOCH, Proposal.OPENING);
    }

    @Test
    void aParcelCountsOnceItIsWhole() {
        assertThat(chain.add(6, firstHalf(EPOCH, 0))).isNull();
        assertThat(chain.add(7, Proposal.BARRIER)).isNull();
        Parcel parcel = chain.add(8, secondHalf(EPOCH, 1));

        assertThat(parcel.epoch()).isEqualTo(EPOCH);
        assertThat(textsOf(parcel)).containsExactly("order");
        assertThat(parcel.batches().get(0).position()).isEqualTo(ORDER.position());
        assertThat(parcel.batches().get(0).timeMillis()).isEqualTo(ORDER.timeMillis());
    }

    @Test
    void thereIsNoPointToGoOnFromWithinAParcel() {
        chain.add(6, firstHalf(EPOCH, 0));
        assertThat(chain.point()).isNull();

        chain.add(7, secondHalf(EPOCH, 1));
        assertThat(chain.point())
                .isEqualTo(new Chain.Point(EPOCH, 2, ORDER.end().address()));
    }

    @Test
    void nothingCountsAfterAPieceThatWasRefused() {
        assertThat(chain.add(6, whole(EPOCH, 1))).isNull();
        assertThat(chain.add(7, whole(EPOCH, 2))).isNull();

        assertThat(chain.point()).isEqualTo(new Chain.Point(EPOCH, 0, 100));
    }

    @Test
    void aPieceCountsOnlyOnce() {
        assertThat(chain.add(6, whole(EPOCH, 0))).isNotNull();
        assertThat(chain.add(7, whole(EPOCH, 0))).isNull();
    }

    @Test
    void aDeposedLeadersLatePieceIsIgnoredThoughItsSequenceFits() {
        chain.add(6, Proposal.OPENING);

        assertThat(chain.add(7, whole(EPOCH, 0))).isNull();
        assertThat(chain.add(8, whole(6, 0))).isNotNull();
    }

    @Test
    void anOpeningDropsHalfAParcel() {
        chain.add(6, firstHalf(EPOCH, 0));
        chain.add(7, Proposal.OPENING);

        assertThat(chain.point()).isEqualTo(new Chain.Point(7, 0, 100));
        assertThat(textsOf(chain.add(8, whole(7, 0)))).containsExactly("order");
    }

    @Test
    void anotherChainGoesOnFromAPoint() {
        chain.add(6, whole(EPOCH, 0));
        Chain restarted = new Chain(chain.point());

        assertThat(restarted.add(7, new Proposal(LAST_PIECE, EPOCH, 1, ByteBuffer.allocate(0))))
                .isNotNull();
        assertThat(restarted.point())
                .isEqualTo(new Chain.Point(EPOCH, 2, ORDER.end().address()));
    }

    private static Proposal whole(long epoch, long sequence) {
        return new Proposal(LAST_PIECE, epoch, sequence, parcelBytes());
    }

    private static Proposal firstHalf(long epoch, long sequence) {
        return new Proposal(PIECE, epoch, sequence, parcelBytes().limit(4));
    }

    private static Proposal secondHalf(long epoch, long sequence) {
        return new Proposal(LAST_PIECE, epoch, sequence, parcelBytes().position(4));
    }

    private static ByteBuffer parcelBytes() {
        Encoder out = new Encoder();
        Parcel.write(ORDER, out);
        return ByteBuffer.wrap(out.toByteArray());
    }
}
