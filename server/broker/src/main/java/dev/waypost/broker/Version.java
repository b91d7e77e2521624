package dev.waypost.broker;

import java.util.ResourceBundle;

/** The version that the build wrote into this jar. */
public final class Version {
    public static final String CURRENT =
            ResourceBundle.getBundle("dev.waypost.broker.build").getString("version");
    /** The release of RabbitMQ whose behaviour is followed. Tools compare it with the ones that they know. */
    public static final String RABBITMQ = "4.2.0";

    private Version() {}
}
