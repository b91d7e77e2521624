package dev.waypost.http.attention;

import static dev.waypost.http.attention.Words.plural;

import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.http.attention.Concern.Kind;
import dev.waypost.http.rates.Rates;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the exchanges with unroutable messages. The counts are the same as on the exchanges' own pages. */
final class UnroutableConcerns {
    /**
     * Celery broadcasts events and control messages whether or not anyone listens. The shipped alert rule leaves out the
     * same names.
     */
    static final Pattern BROADCASTS = Pattern.compile(".*celeryev.*|.*[.]pidbox");

    private UnroutableConcerns() {}

    /** The host's view must be older than the exchanges' views, or its count could exceed the sum of theirs. */
    static Stream<Concern> of(HostView host, List<ExchangeView> exchanges, Rates rates) {
        List<Concern> concerns = new ArrayList<>();
        long ofDeleted = host.tally().unroutable();
        for (ExchangeView exchange : exchanges) {
            String name = exchange.declaration().name();
            long total = exchange.tally().unroutable();
            ofDeleted -= total;
            if (total > 0 && !BROADCASTS.matcher(name).matches()) {
                long lately = rates.unroutableLately(exchange);
                concerns.add(
                        lately > 0
                                ? new Concern(Kind.UNROUTABLE, host.name(), name, lately, text(total))
                                : new Concern(
                                        Kind.UNROUTABLE_EARLIER,
                                        host.name(),
                                        name,
                                        total,
                                        text(total) + ", none lately"));
            }
        }
        if (ofDeleted > 0) {
            String text = text(ofDeleted) + ", at exchanges that have been deleted";
            concerns.add(new Concern(Kind.UNROUTABLE_EARLIER, host.name(), null, ofDeleted, text));
        }
        return concerns.stream();
    }

    private static String text(long messages) {
        return plural(messages, "message") + " reached no queue since the broker started";
    }
}
