package dev.waypost.engine.admin;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.field.Printable;
import dev.waypost.engine.pattern.NamePattern;
import dev.waypost.engine.policy.Policy;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Raises an alarm for each stored pattern that was written in Java's dialect and means something else in PCRE. */
public final class ChangedPatterns {
    private static final Logger LOG = LoggerFactory.getLogger(ChangedPatterns.class);

    private ChangedPatterns() {}

    public static void report(Office office) {
        for (Policy policy : office.policies().all()) {
            report(office.alarms(), policy.pattern(), "policy '" + policy.name() + "'", policy.host());
        }
        for (Permission permission : office.accounts().permissions()) {
            String owner = "a permission of user '" + permission.user() + "'";
            Stream.of(permission.configure(), permission.write(), permission.read())
                    .distinct()
                    .forEach(pattern -> report(office.alarms(), pattern, owner, permission.host()));
        }
    }

    private static void report(Alarms alarms, NamePattern pattern, String owner, String host) {
        if (pattern.doubt() != null) {
            String text = "The pattern of %s in vhost '%s' is now read as PCRE, and %s. Check it, and save it again: %s"
                    .formatted(owner, host, pattern.doubt(), pattern);
            // Each pattern is logged too, since a host has one such alarm, which keeps only the latest text.
            LOG.warn("{}", Printable.of(text));
            alarms.raise(AlarmKind.CHANGED_PATTERN, host, null, text);
        }
    }
}
