package dev.waypost.engine.budget;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DescriptorsTest {
    private final Descriptors descriptors = new Descriptors(64);
    private final List<String> gaveWay = new ArrayList<>();

    @Test
    void aClosingSocketGivesWayFirstThenTheOldestIdleOneAndNeverOneInUse() {
        take("in use", 1).use("a");
        take("oldest", 1);
        take("newer", 61);
        take("closing", 1).closing();

        take("first newcomer", 1);
        take("second newcomer", 1);

        assertThat(gaveWay).containsExactly("closing", "oldest");
    }

    @Test
    void socketsThatAreSlowToCloseDoNotEatIntoTheStoresReserve() {
        List<Descriptors.Lease> leases = new ArrayList<>();
        for (Descriptors.Lease next = take("", 1); next != null; next = take("", 1)) {
            leases.add(next);
        }
        assertThat(leases).hasSize(64 + Descriptors.MAX_GIVING_WAY);

        leases.forEach(Descriptors.Lease::close);
        assertThat(descriptors.openCount()).isZero();
    }

    @Test
    void oneHolderLeavesSomeForOthersAndAllLeaveSomeForBeingToldNo() {
        assertThat(useAll("a")).isEqualTo(56);
        assertThat(useAll("b")).isEqualTo(3);

        assertThat(take("newcomer", 1).use("c")).isFalse();
        assertThat(gaveWay).isEmpty();
    }

    @Test
    void forwardedClientsLeaveSomeForTheOtherNodes() {
        assertThat(take("clients", 62).useToForward()).isTrue();

        assertThat(take("one more", 2).useToForward()).isFalse();
        assertThat(take("a node", 1)).isNotNull();
    }

    private int useAll(String holder) {
        int count = 0;
        while (descriptors.takeInUse(1, holder) != null) {
            count++;
        }
        return count;
    }

    private Descriptors.Lease take(String name, int count) {
        return descriptors.take(count, () -> gaveWay.add(name));
    }
}
