package dev.waypost.engine.admin;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.runtime.StartupTasks;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Raises an alarm for each stored pattern that was written in Java's dialect and means something else in PCRE. */
public final class PatternDialectAlarms {
    private static final Logger LOG = LoggerFactory.getLogger(PatternDialectAlarms.class);

    private PatternDialectAlarms() {}

    public static void report(AdminOperations admin, StartupTasks startup) {
        startup.forEach(
                () -> admin.policies().all().iterator(),
                policy -> report(admin.alarms(), policy.pattern(), "policy '" + policy.name() + "'", policy.host()));
        startup.forEach(() -> admin.accounts().permissions().iterator(), permission -> {
            String owner = "a permission of user '" + permission.user() + "'";
            Stream.of(permission.configure(), permission.write(), permission.read())
                    .distinct()
                    .forEach(pattern -> report(admin.alarms(), pattern, owner, permission.host()));
        });
    }

    private static void report(AlarmRegistry alarms, NamePattern pattern, String owner, String host) {
        if (pattern.dialectWarning() != null) {
            String text = "The pattern of %s in vhost '%s' is now read as PCRE, and %s. Check it, and save it again: %s"
                    .formatted(owner, host, pattern.dialectWarning(), pattern);
            // Each pattern is logged too, since a host has one such alarm, which keeps only the latest text.
            LOG.warn("{}", LogText.escape(text));
            alarms.raise(AlarmKind.CHANGED_PATTERN, host, null, text);
        }
    }
}
