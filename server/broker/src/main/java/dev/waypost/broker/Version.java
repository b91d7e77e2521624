package dev.waypost.broker;

import dev.waypost.amqp.connection.AmqpBackend;
import java.util.ResourceBundle;

/** The version that the build wrote into this jar. */
public final class Version {
    public static final String CURRENT =
            ResourceBundle.getBundle("dev.waypost.broker.build").getString("version");
    public static final String RABBITMQ = AmqpBackend.RABBITMQ_VERSION;

    private Version() {}
}
