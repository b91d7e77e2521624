package dev.waypost.http.rates;

import dev.waypost.engine.api.view.QueueView;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/**
 * Detects growing backlogs. The last nine samples make three periods. A backlog grows if its minimum has risen from
 * each period to the next and its peak is in the last, so bursts do not count. Immutable.
 */
final class BacklogTrends {
    private static final int PERIOD = 3;
    private static final int SAMPLES = 3 * PERIOD;
    private static final int LEAST_RISE = 3;
    /** Messages that arrived within this time are in transit, and no backlog. */
    private static final double TRANSIT_SECONDS = 0.15;

    private static final long[] ZEROS = new long[SAMPLES];

    static final BacklogTrends NONE = new BacklogTrends(ZEROS, Map.of());

    private final long[] timesMillis;
    /** Oldest first, and without the queues that are empty. */
    private final Map<Long, long[]> backlogsByQueue;

    private BacklogTrends(long[] timesMillis, Map<Long, long[]> backlogsByQueue) {
        this.timesMillis = timesMillis;
        this.backlogsByQueue = backlogsByQueue;
    }

    BacklogTrends next(long nowMillis, List<QueueView> queues) {
        Map<Long, long[]> backlogs = new HashMap<>();
        for (QueueView queue : queues) {
            if (queue.backlog() > 0) {
                backlogs.put(queue.id(), append(backlogsByQueue.getOrDefault(queue.id(), ZEROS), queue.backlog()));
            }
        }
        return new BacklogTrends(append(timesMillis, nowMillis), backlogs);
    }

    /** 0 unless the backlog grows. */
    double growthPerSecond(QueueView queue, double arrivalsPerSecond) {
        long[] backlogs = backlogsByQueue.getOrDefault(queue.id(), ZEROS);
        long earlierRise = period(backlogs, 1).getMin() - period(backlogs, 0).getMin();
        long laterRise = period(backlogs, 2).getMin() - period(backlogs, 1).getMin();
        boolean peaksLast = period(backlogs, 2).getMax()
                > Math.max(period(backlogs, 0).getMax(), period(backlogs, 1).getMax());
        // The number of unacked messages of healthy consumers varies by about its square root.
        double noise = arrivalsPerSecond * TRANSIT_SECONDS + 2 * Math.sqrt((double) queue.unacked());
        if (!peaksLast || (double) Math.min(earlierRise, laterRise) < Math.max(LEAST_RISE, noise)) {
            return 0;
        }
        return laterRise * 1000.0 / Math.max(1, timesMillis[2 * PERIOD] - timesMillis[PERIOD]);
    }

    private static LongSummaryStatistics period(long[] backlogs, int index) {
        return Arrays.stream(backlogs, index * PERIOD, (index + 1) * PERIOD).summaryStatistics();
    }

    private static long[] append(long[] values, long latest) {
        long[] shifted = Arrays.copyOfRange(values, 1, SAMPLES + 1);
        shifted[SAMPLES - 1] = latest;
        return shifted;
    }
}
