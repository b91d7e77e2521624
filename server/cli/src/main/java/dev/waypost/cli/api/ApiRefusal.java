package dev.waypost.cli.api;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.engine.api.view.ListedMessage.Status;
import java.net.HttpURLConnection;

/** The HTTP API answered with an error status. */
public final class ApiRefusal extends CommandFailure {
    private final int httpStatus;

    ApiRefusal(int httpStatus, String message) {
        super(Status.FAILED, message);
        this.httpStatus = httpStatus;
    }

    /** Whether a cluster lost its leader before it had answered. */
    public boolean isOutcomeUnknown() {
        return httpStatus == HttpURLConnection.HTTP_BAD_GATEWAY;
    }

    public boolean isUnavailable() {
        return httpStatus == HttpURLConnection.HTTP_UNAVAILABLE || isOutcomeUnknown();
    }

    boolean isNotFound() {
        return httpStatus == HttpURLConnection.HTTP_NOT_FOUND;
    }
}
