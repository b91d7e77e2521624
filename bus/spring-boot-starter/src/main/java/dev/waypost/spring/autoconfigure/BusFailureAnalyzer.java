package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.BusException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows why the bus stopped the start, in place of a stack trace. */
final class BusFailureAnalyzer extends AbstractFailureAnalyzer<BusException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, BusException cause) {
        return new FailureAnalysis(cause.getMessage(), null, cause);
    }
}
