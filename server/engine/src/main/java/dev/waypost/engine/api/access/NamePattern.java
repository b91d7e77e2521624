package dev.waypost.engine.api.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.store.codec.Decoder;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Iterator;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Regex;
import org.jspecify.annotations.Nullable;

/** A PCRE pattern that matches a name if it is found anywhere in it, as in RabbitMQ. Usable from any thread. */
public final class NamePattern {
    private static final int MAX_LENGTH = 4096;
    private static final long MAX_SEARCH_NANOS = 4_000_000;
    private static final long MAX_SEARCH_ANY_NANOS = 50_000_000;

    /**
     * Constructs that release 0.1 read differently, in Java's dialect: a bracket or {@code &&} in a class, a
     * Unicode property or flag, and a non-ASCII character that is repeated, in a class or written as a number.
     */
    private static final Pattern DIFFERS_IN_JAVA =
            Pattern.compile("(?<!\\\\)\\[\\^?]?[^]]*?(?:(?<!\\\\)\\[|&&|\\P{ASCII})"
                    + "|\\P{ASCII}[?*+{]|\\\\[pP]|\\\\x[{89a-fA-F]|\\\\0\\d{3}|\\(\\?[a-z]*[ud]");

    /** Stored before such a pattern, to say that it is meant as PCRE. No pattern of release 0.1 can begin so. */
    private static final String MEANT_AS_PCRE = "(?#PCRE)";

    /** Starts the name of a queue that the broker uses in place of a system queue whose name a client has taken. */
    public static final String SUBSTITUTE_PREFIX = "amq.kept.";

    public static final NamePattern EVERYTHING = of("pattern", ".*");
    public static final NamePattern NOTHING = of("pattern", "^$");

    private final String text;
    private final Regex regex;
    private final boolean matchesEverything;
    private final @Nullable String dialectWarning;

    private NamePattern(String text, Regex regex, @Nullable String dialectWarning) {
        this.text = text;
        this.regex = regex;
        this.matchesEverything = text.equals(".*");
        this.dialectWarning = dialectWarning;
    }

    /** Refuses, under the name of its field, a text that is no regular expression. */
    public static NamePattern of(String field, String text) {
        return compile(field, text, false);
    }

    /** For searches only: the stored form does not keep the flag. */
    public static NamePattern ignoringCase(String field, String text) {
        return compile(field, text, true);
    }

    /** Never refuses, so that every data folder opens. See {@link #dialectWarning}. */
    public static NamePattern read(Decoder in) {
        String stored = in.text();
        boolean isMarked = stored.startsWith(MEANT_AS_PCRE);
        String text = isMarked ? stored.substring(MEANT_AS_PCRE.length()) : stored;
        try {
            boolean differs = !isMarked && DIFFERS_IN_JAVA.matcher(text).find();
            return new NamePattern(
                    text, PcreDialect.compile(text, false), differs ? "may match other names than before" : null);
        } catch (IllegalArgumentException invalid) {
            return new NamePattern(
                    text, PcreDialect.compile("(?!)", false), "matches nothing (" + invalid.getMessage() + ")");
        }
    }

    /** The form that {@link #read} takes. */
    public String storedText() {
        boolean needsMark = dialectWarning == null
                && (text.startsWith(MEANT_AS_PCRE)
                        || DIFFERS_IN_JAVA.matcher(text).find());
        return needsMark ? MEANT_AS_PCRE + text : text;
    }

    /** Assumes the worst case: a character in a class takes the most memory once compiled. */
    public long memoryBytes() {
        return 500 + 24L * text.length();
    }

    public String text() {
        return text;
    }

    /** What the pattern does now, if it was stored in Java's dialect and means something else in PCRE. */
    public @Nullable String dialectWarning() {
        return dialectWarning;
    }

    /** As {@link #matches}, but a substitute queue has the permissions and policies of the name that it stands for. */
    public boolean matchesResource(String name) {
        return matches(name.startsWith(SUBSTITUTE_PREFIX) ? name.substring(SUBSTITUTE_PREFIX.length()) : name);
    }

    /** A pattern that backtracks for too long does not match. */
    public boolean matches(String name) {
        return matchesEverything || search(name) == Outcome.FOUND;
    }

    /** Searches the names until one matches. Gives up once all the searches together have taken too long. */
    Outcome searchAny(Iterator<String> names, LongSupplier nanoClock) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long startNanos = nanoClock.getAsLong();
        long startCpuNanos = threads.getCurrentThreadCpuTime();
        while (names.hasNext()) {
            if (matches(names.next())) {
                return Outcome.FOUND;
            }
            // CPU time decides, but is slow to read, and cannot be over the limit before the elapsed time is.
            if (nanoClock.getAsLong() - startNanos > MAX_SEARCH_ANY_NANOS
                    && threads.getCurrentThreadCpuTime() - startCpuNanos > MAX_SEARCH_ANY_NANOS) {
                return Outcome.TOO_SLOW;
            }
        }
        return Outcome.NOT_FOUND;
    }

    public Outcome search(String name) {
        byte[] bytes = name.getBytes(UTF_8);
        Outcome outcome = searchOnce(bytes);
        // Joni's limit is in elapsed time. A pause of the thread must not decide a permission, so only CPU time
        // counts.
        for (long spentNanos = 0; outcome == Outcome.TOO_SLOW && spentNanos < MAX_SEARCH_NANOS / 2; ) {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long startNanos = threads.getCurrentThreadCpuTime();
            outcome = searchOnce(bytes);
            // A virtual thread reports no CPU time.
            spentNanos += startNanos < 0 ? MAX_SEARCH_NANOS / 8 : threads.getCurrentThreadCpuTime() - startNanos;
        }
        return outcome;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NamePattern same && text.equals(same.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }

    private static NamePattern compile(String field, String text, boolean ignoreCase) {
        if (text.length() > MAX_LENGTH) {
            throw Refusal.preconditionFailed("%s is longer than %d characters".formatted(field, MAX_LENGTH));
        }
        try {
            return new NamePattern(text, PcreDialect.compile(text, ignoreCase), null);
        } catch (IllegalArgumentException invalid) {
            throw Refusal.preconditionFailed(
                    "%s is not a regular expression: %s".formatted(field, invalid.getMessage()));
        }
    }

    private Outcome searchOnce(byte[] name) {
        int at = regex.matcherNoRegion(name, 0, name.length, MAX_SEARCH_NANOS).search(0, name.length, Option.NONE);
        return switch (at) {
            case Matcher.FAILED -> Outcome.NOT_FOUND;
            case Matcher.INTERRUPTED -> Outcome.TOO_SLOW;
            default -> Outcome.FOUND;
        };
    }

    public enum Outcome {
        FOUND,
        NOT_FOUND,
        TOO_SLOW
    }
}
