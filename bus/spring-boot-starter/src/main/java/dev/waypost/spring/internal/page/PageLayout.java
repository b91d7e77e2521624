package dev.waypost.spring.internal.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.Monitor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.StringUtils;

/** The HTML around every list: the header, the tabs, notices and the style. */
final class PageLayout {
    private static final String STYLE = style();

    static final String CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'sha256-" + sha256(STYLE)
            + "'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

    private PageLayout() {}

    static Html page(Monitor monitor, Tab current, Html notice, Html content) {
        var backlog = monitor.backlog();
        long down = monitor.brokerGroups().stream()
                .filter(group -> !group.broker().connected())
                .count();
        var counts = Map.of(Tab.BROKERS, down, Tab.WAITING, backlog.waiting(), Tab.FAILED, backlog.failed());
        var tabs = Html.each(List.of(Tab.values()), tab -> link(tab, tab == current, counts.getOrDefault(tab, 0L)));
        return document(current.title, broker(monitor.broker()), Html.of("<nav>{}</nav>{}{}", tabs, notice, content));
    }

    static Html problem(@Nullable String text) {
        return document(
                "Problem",
                Html.NOTHING,
                Html.of("<p class='notice bad' role='alert'>{}</p><p><a href='?'>Back to the lists</a></p>", text));
    }

    /** The action is "retried" or "discarded". */
    static Html resultNotice(String action, int count) {
        String text = count == 0
                ? "Nothing was " + action + ": it is no longer in this list."
                : StringUtils.capitalize(action) + " " + count + (count == 1 ? " message." : " messages.");
        return Html.of("<p class='notice' role='status'>{}</p>", text);
    }

    private static Html link(Tab tab, boolean current, long count) {
        var badge = Html.of(" <span class='count'>{}</span>", count).onlyIf(count > 0);
        return Html.of("<a href='{}' aria-current='{}'>{}{}</a>", tab.link(), current, tab.title, badge);
    }

    private static Html broker(Monitor.BrokerState broker) {
        return broker.connected()
                ? Html.of("<p><b class='good'>Connected</b> to {} at {}</p>", broker.product(), broker.address())
                : Html.of("<p><b class='bad'>Cannot send</b> to {}. {}</p>", broker.address(), broker.problem());
    }

    private static Html document(String title, Html status, Html content) {
        return Html.of("""
                <!doctype html>
                <html lang="en">
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <title>{} · Waypost bus</title>
                <style>{}</style>
                <header><h1>Waypost bus</h1>{}</header>
                <main>{}</main>
                </html>
                """, title, new Html(STYLE), status, content);
    }

    private static String style() {
        try {
            // A browser hashes the style with its line ends made LF.
            return new ClassPathResource("page.css", PageLayout.class)
                    .getContentAsString(UTF_8)
                    .replace("\r", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String sha256(String text) {
        try {
            return Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
