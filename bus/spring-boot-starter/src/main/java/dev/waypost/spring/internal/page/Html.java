package dev.waypost.spring.internal.page;

import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.HtmlUtils;

/** Markup. Whatever is put into a template is escaped unless it is markup itself, so users' text stays text. */
record Html(String markup) {
    static final Html NOTHING = new Html("");

    /** Each {@code {}} in the template takes the next value. */
    static Html of(String template, @Nullable Object... values) {
        String[] pieces = template.split("\\{}", -1);
        var markup = new StringBuilder(pieces[0]);
        for (int i = 1; i < pieces.length; i++) {
            Object value = requireNonNullElse(values[i - 1], NOTHING);
            markup.append(value instanceof Html html ? html.markup : HtmlUtils.htmlEscape(value.toString(), "UTF-8"));
            markup.append(pieces[i]);
        }
        return new Html(markup.toString());
    }

    static <T> Html each(Collection<T> items, Function<T, Html> render) {
        return new Html(items.stream().map(render).map(Html::markup).collect(Collectors.joining("\n")));
    }

    Html onlyIf(boolean shown) {
        return shown ? this : NOTHING;
    }
}
