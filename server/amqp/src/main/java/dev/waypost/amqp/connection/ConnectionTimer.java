package dev.waypost.amqp.connection;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.ScheduledFuture;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A connection's only timer: first the login timeout, then the heartbeats, and last the close timeout. */
final class ConnectionTimer {
    /** Heartbeats go out twice an interval, and a client may be silent for two intervals. */
    private static final int SILENT_TICKS_ALLOWED = 4;

    private final EventLoop loop;
    private @Nullable ScheduledFuture<?> timer;
    private int silentTicks;

    ConnectionTimer(EventLoop loop) {
        this.loop = loop;
    }

    void setDeadline(Duration within, Runnable otherwise) {
        cancel();
        timer = loop.schedule(otherwise, within.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** {@code listening} is false while the broker is not reading, when silence is not the client's fault. */
    void startHeartbeats(int seconds, Runnable beat, BooleanSupplier listening, Runnable whenSilent) {
        cancel();
        if (seconds > 0) {
            long tickMillis = TimeUnit.SECONDS.toMillis(seconds) / 2;
            Runnable tick = () -> {
                silentTicks = listening.getAsBoolean() ? silentTicks + 1 : 0;
                (silentTicks > SILENT_TICKS_ALLOWED ? whenSilent : beat).run();
            };
            timer = loop.scheduleWithFixedDelay(tick, tickMillis, tickMillis, TimeUnit.MILLISECONDS);
        }
    }

    void inputReceived() {
        silentTicks = 0;
    }

    void cancel() {
        if (timer != null) {
            timer.cancel(false);
        }
    }
}
