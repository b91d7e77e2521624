package dev.waypost.broker;

import java.util.ResourceBundle;

/** The version that the build wrote into this jar. */
public final class Version {
    public static final String CURRENT =
            ResourceBundle.getBundle("dev.waypost.broker.build").getString("version");
    /** The RabbitMQ version that the broker reports. Tools compare it with the releases that they know. */
    public static final String RABBITMQ = "4.2.0";

    private Version() {}
}
