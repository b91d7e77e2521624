package dev.waypost.http.attention;

import static dev.waypost.http.attention.ProblemText.plural;

import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.http.attention.Problem.Kind;
import dev.waypost.http.rates.RateSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the exchanges with unroutable messages. The counts are the same as on the exchanges' own pages. */
final class UnroutableDiagnosis {
    /**
     * Celery broadcasts events and control messages whether or not anyone listens. The shipped alert rule leaves out
     * the same names.
     */
    static final Pattern BROADCASTS = Pattern.compile(".*celeryev.*|.*[.]pidbox");

    private UnroutableDiagnosis() {}

    /** The host's view must be older than the exchanges' views, or its count could exceed the sum of theirs. */
    static Stream<Problem> of(HostView host, List<ExchangeView> exchanges, RateSnapshot rates) {
        List<Problem> problems = new ArrayList<>();
        long ofDeleted = host.counters().unroutable();
        for (ExchangeView exchange : exchanges) {
            String name = exchange.declaration().name();
            long total = exchange.counters().unroutable();
            ofDeleted -= total;
            if (total > 0 && !BROADCASTS.matcher(name).matches()) {
                long recent = rates.recentUnroutable(exchange);
                if (recent > 0) {
                    problems.add(new Problem(Kind.UNROUTABLE, host.name(), name, recent, text(total)));
                } else {
                    String text = text(total) + ", none lately";
                    problems.add(new Problem(Kind.UNROUTABLE_EARLIER, host.name(), name, total, text));
                }
            }
        }
        if (ofDeleted > 0) {
            String text = text(ofDeleted) + ", at exchanges that have been deleted";
            problems.add(new Problem(Kind.UNROUTABLE_EARLIER, host.name(), null, ofDeleted, text));
        }
        return problems.stream();
    }

    private static String text(long messages) {
        return plural(messages, "message") + " reached no queue since the broker started";
    }
}
