package dev.waypost.bench.survival;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.ProxyLink;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Is in the middle of publishing one large body, and of receiving another, for as long as a fault lasts. */
final class PartialBodies extends SurvivalCheck {
    /**
     * More than the sockets and the broker hold for a client that does not read, so the rest is read after the fault.
     */
    private static final NumberedMessage DOWNLOAD = new NumberedMessage(0, 8 << 20);

    private static final int UPLOAD_BYTES = 500_000;
    private static final int STALL_AFTER_BYTES = 300_000;

    private final ProxyLink link;
    private final String downloads;
    private final String uploads;
    private final Channel downloading;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Future<GetResponse> download = new CompletableFuture<>();
    private long uploaded;

    /** The connection goes through the link. The queue {@code downloads} comes from {@link #prepareDownload}. */
    PartialBodies(Connection connection, ProxyLink link, String downloads, Violations violations) throws IOException {
        super(Guarantee.LARGE_BODY_KEPT, connection, violations);
        this.link = link;
        this.downloads = downloads;
        uploads = declareDurableQueue();
        consume(uploads, true, arrivals);
        downloading = connection.createChannel();
    }

    /** Fills a queue that one probe after another can use, since each puts the message back. */
    static void prepareDownload(Channel channel, String queue) throws IOException {
        channel.queueDeclare(queue, true, false, false, Map.of());
        channel.txSelect();
        DOWNLOAD.publish(channel, queue);
        channel.txCommit();
    }

    @Override
    void beforeFault() throws InterruptedException, TimeoutException {
        link.toCaller.blockAfter(STALL_AFTER_BYTES);
        download = threads.submit(this::get);
        await("the delivery has begun", link.toCaller::isBlocked);
        link.toCalled.blockAfter(STALL_AFTER_BYTES);
        var upload = new NumberedMessage(uploaded++, UPLOAD_BYTES);
        var unused = threads.submit(() -> {
            upload.publish(channel, uploads);
            return upload;
        });
        await("the publish has begun", link.toCalled::isBlocked);
    }

    @Override
    void afterFault() throws IOException, InterruptedException, TimeoutException {
        link.toCalled.unblock();
        link.toCaller.unblock();
        awaitArrivals(uploaded);
        try {
            GetResponse response = download.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            violations.expect(guarantee, DOWNLOAD.hasBody(response.getBody()), () -> "the delivery was altered");
            downloading.basicReject(response.getEnvelope().getDeliveryTag(), true);
        } catch (ExecutionException failure) {
            throw new IOException(failure.getCause());
        }
    }

    @Override
    void afterLoss(LossObserver observer) throws IOException, InterruptedException {
        observer.expectReturned(uploads, uploaded, 0);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    /** The previous probe's connection may hold the message a little longer. */
    private GetResponse get() throws IOException, InterruptedException {
        GetResponse response;
        while ((response = downloading.basicGet(downloads, false)) == null) {
            Thread.sleep(POLL_MILLIS);
        }
        return response;
    }
}
