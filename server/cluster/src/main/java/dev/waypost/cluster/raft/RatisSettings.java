package dev.waypost.cluster.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** The Ratis settings whose defaults do not fit. Its syncing is unchanged: an entry counts once it is on disk. */
final class RatisSettings {
    static final SizeInBytes MAX_REQUEST = SizeInBytes.valueOf("4MB");

    private RatisSettings() {}

    static RaftProperties properties(Path folder) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new RaftTransport.Type());
        RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));

        // Long enough for a busy JVM, and short enough for a failover within three seconds.
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(750));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(1250));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(1250));
        // A node that was frozen for a minute would otherwise shut itself down.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));

        RaftServerConfigKeys.setStagingTimeout(properties, millis(15_000));

        // The journal has the data, so Ratis needs to keep little of it in the heap.
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, MAX_REQUEST);
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(Raft.FILE_BYTES));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 1);
        RaftServerConfigKeys.Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf("32MB"));
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        // Zeros written ahead make small syncs cheap. Any more would double what large entries write to disk.
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf("128KB"));

        // No proposal is ever made twice.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(1000));

        // Recording each commit would be a second entry, and a second sync, for every one.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        // FollowerAppender lets one request in at a time, so a follower needs no thread to keep them in order.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
        return properties;
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, MILLISECONDS);
    }
}
