package dev.waypost.engine.api.budget;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FileDescriptorBudgetTest {
    private final FileDescriptorBudget descriptors = new FileDescriptorBudget(64);
    private final List<String> evicted = new ArrayList<>();

    @Test
    void aClosingSocketIsEvictedFirstThenTheOldestIdleOneAndNeverOneInUse() {
        take("in use", 1).use("a");
        take("oldest", 1);
        take("newer", 61);
        take("closing", 1).markClosing();

        take("first newcomer", 1);
        take("second newcomer", 1);

        assertThat(evicted).containsExactly("closing", "oldest");
    }

    @Test
    void socketsThatAreSlowToCloseDoNotEatIntoTheStoresReserve() {
        List<FileDescriptorBudget.Lease> leases = new ArrayList<>();
        for (FileDescriptorBudget.Lease next = take("", 1); next != null; next = take("", 1)) {
            leases.add(next);
        }
        assertThat(leases).hasSize(64 + FileDescriptorBudget.MAX_EVICTING);

        leases.forEach(FileDescriptorBudget.Lease::close);
        assertThat(descriptors.openCount()).isZero();
    }

    @Test
    void oneHolderLeavesSomeForOthersAndAllLeaveSomeForRefusingNewClients() {
        assertThat(useAll("a")).isEqualTo(56);
        assertThat(useAll("b")).isEqualTo(3);

        assertThat(take("newcomer", 1).use("c")).isFalse();
        assertThat(evicted).isEmpty();
    }

    private int useAll(String holder) {
        int count = 0;
        while (descriptors.takeInUse(1, holder) != null) {
            count++;
        }
        return count;
    }

    private FileDescriptorBudget.Lease take(String name, int count) {
        return descriptors.take(count, () -> evicted.add(name));
    }
}
