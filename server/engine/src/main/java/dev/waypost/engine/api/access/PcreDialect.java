package dev.waypost.engine.api.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import org.jcodings.exception.JCodingsException;
import org.jcodings.specific.ISO8859_1Encoding;
import org.joni.Option;
import org.joni.Regex;
import org.joni.Syntax;
import org.joni.WarnCallback;
import org.joni.exception.JOniException;

/**
 * Compiles a pattern as RabbitMQ does: PCRE over the bytes of UTF-8, which it classifies as Latin-1. Joni's Perl syntax
 * is nearly that. The few constructs that Joni spells differently are rewritten, and those that it lacks are refused.
 */
final class PcreDialect {
    private static final Syntax SYNTAX = new Syntax(
            "PCRE",
            Syntax.Perl.op,
            Syntax.OP2_QMARK_GROUP_EFFECT
                    | Syntax.OP2_OPTION_PERL
                    | Syntax.OP2_PLUS_POSSESSIVE_REPEAT
                    | Syntax.OP2_PLUS_POSSESSIVE_INTERVAL
                    | Syntax.OP2_QMARK_LT_NAMED_GROUP
                    | Syntax.OP2_ESC_K_NAMED_BACKREF
                    | Syntax.OP2_ESC_CAPITAL_K_KEEP
                    | Syntax.OP2_QMARK_LPAREN_CONDITION,
            0,
            Syntax.Perl.behavior | Syntax.DIFFERENT_LEN_ALT_LOOK_BEHIND,
            Syntax.Perl.options,
            Syntax.Perl.metaCharTable);

    /** Only a pattern that is built to swell comes near this. */
    private static final int MAX_REWRITTEN_LENGTH = 50_000;

    private static final String EVERY_BYTE = new String(IntStream.range(0, 256).toArray(), 0, 256);

    private static final String IN_ANY_PLACE =
            "\\\\Q(?<quoted>.*?)(?:\\\\E|\\z)|(?<set>\\\\[hHvVwW]|\\\\[pP](?:\\{[^}]*}|.))";
    private static final Pattern INSIDE_CLASS =
            Pattern.compile(IN_ANY_PLACE + "|(?<unsupported>\\\\[lLuUo])|\\[:\\^?\\w+:]|\\\\c?.|.", Pattern.DOTALL);
    private static final Pattern OUTSIDE_CLASS = Pattern.compile(
            IN_ANY_PLACE
                    + "|(?<unsupported>\\\\[lLuUoCX]|\\\\g[<']|\\(\\*\\w*|\\(\\?(?:[|&RUJ]|[+-]?\\d|P>|\\(\\?)|\\[:\\w+:])"
                    + "|(?<reference>\\(\\?P=\\w+\\)|\\\\[gk]\\{-?\\w+}|\\\\g-?\\d+)"
                    + "|\\(\\?(?<flags>[a-z-]+)\\)"
                    + "|\\(\\?#[^)]*\\)|\\(\\?P<|\\(\\?[a-z-]+:|\\[\\^?]?|\\\\c?.|.",
            Pattern.DOTALL);

    private final StringBuilder out = new StringBuilder();
    private final Deque<Group> enclosing = new ArrayDeque<>();
    private Group group = new Group(false);
    private boolean inClass;

    private PcreDialect() {}

    /** Throws {@link IllegalArgumentException}, with the reason. */
    static Regex compile(String text, boolean ignoreCase) {
        try {
            byte[] pattern = new PcreDialect()
                    .rewrite(new String(text.getBytes(UTF_8), ISO_8859_1))
                    .getBytes(ISO_8859_1);
            int options = ignoreCase ? Option.IGNORECASE : Option.NONE;
            // The zero keeps a letter from folding to several, as a sharp s would to "ss".
            return new Regex(
                    pattern, 0, pattern.length, options, 0, ISO8859_1Encoding.INSTANCE, SYNTAX, WarnCallback.NONE);
        } catch (JOniException | JCodingsException invalid) {
            throw new IllegalArgumentException(invalid.getMessage(), invalid);
        } catch (StackOverflowError tooDeep) {
            throw new IllegalArgumentException("its groups are nested too deeply", tooDeep);
        }
    }

    private String rewrite(String text) {
        Matcher token = OUTSIDE_CLASS.matcher(text);
        String previous = "";
        for (int at = 0;
                token.usePattern(inClass ? INSIDE_CLASS : OUTSIDE_CLASS).find(at); ) {
            at = token.end();
            if (!inClass && group.allowsComments && token.group().equals("#")) {
                int endOfLine = text.indexOf('\n', at);
                at = endOfLine < 0 ? text.length() : endOfLine;
            } else if (out.append(rewrite(token, previous)).length() > MAX_REWRITTEN_LENGTH) {
                throw new IllegalArgumentException("it is too complex");
            }
            previous = token.group();
        }
        return out + group.endOfFlags();
    }

    private String rewrite(Matcher token, String previous) {
        String text = token.group();
        if (token.group("unsupported") != null) {
            throw new IllegalArgumentException(text + " is not supported");
        }
        if (token.group("quoted") != null) {
            return token.group("quoted").chars().mapToObj(PcreDialect::escaped).collect(joining());
        }
        if (token.group("set") != null) {
            return inClass ? rangesOf(text) : "(?-i:[" + rangesOf(text) + "])";
        }
        if (inClass) {
            inClass = !text.equals("]");
            boolean isLiteral = text.equals("[") || (text.equals("-") && previous.matches("\\\\[dDsS]"));
            return isLiteral ? "\\" + text : text;
        }
        if (token.group("reference") != null) {
            return "\\k<" + text.replaceAll("^\\(\\?P=|^\\\\.|[{})]", "") + ">";
        }
        return token.group("flags") != null ? group.set(token.group("flags")) : translateToken(text);
    }

    private String translateToken(String token) {
        if (token.startsWith("(") && !token.endsWith(")")) {
            enclosing.push(group);
            group = new Group(allowsComments(token, group.allowsComments));
        }
        inClass = token.startsWith("[");
        return switch (token) {
            case "(?P<" -> "(?<";
            case "[]", "[^]" -> token.replace("]", "\\]");
            case "\\E" -> "";
            case "\\N" -> "[^\\n]";
            case "\\R" -> "(?>\\r\\n|[" + rangesOf("\\v") + "])";
            case "|" -> group.endOfFlags() + "|" + String.join("", group.flags);
            case ")" -> {
                String end = group.endOfFlags() + ")";
                group = enclosing.isEmpty() ? group : enclosing.pop();
                yield end;
            }
            default -> token;
        };
    }

    /** The bytes that {@code \w}, {@code \h}, {@code \v} or a Unicode property stands for, by Java's tables. */
    private static String rangesOf(String escape) {
        String inJava = switch (escape) {
            case "\\w" -> "[\\p{L}\\w]";
            case "\\W" -> "[^\\p{L}\\w]";
            default -> escape.replace("p{^", "P{").replace("{Latin}", "{IsLatin}");
        };
        try {
            String ranges = Pattern.compile(inJava + "+")
                    .matcher(EVERY_BYTE)
                    .results()
                    .map(run -> escaped(run.start()) + "-" + escaped(run.end() - 1))
                    .collect(joining());
            if (ranges.isEmpty()) {
                throw new IllegalArgumentException(escape + " matches no byte");
            }
            return ranges;
        } catch (PatternSyntaxException unknown) {
            throw new IllegalArgumentException(escape + " is not supported", unknown);
        }
    }

    private static String escaped(int code) {
        return "\\x" + HexFormat.of().toHexDigits((byte) code);
    }

    private static boolean allowsComments(String flags, boolean before) {
        return flags.contains("x") ? !flags.matches(".*-.*x.*") : before;
    }

    /**
     * An open group, or the whole pattern. PCRE reads {@code a(?i)b|c} as two alternatives, where Joni reads
     * {@code a(?i:b|c)}. So flags are closed before each bar, and set again after it.
     */
    private static final class Group {
        final List<String> flags = new ArrayList<>();
        boolean allowsComments;

        Group(boolean allowsComments) {
            this.allowsComments = allowsComments;
        }

        String set(String letters) {
            String opening = "(?" + letters + ":";
            flags.add(opening);
            allowsComments = allowsComments(letters, allowsComments);
            return opening;
        }

        String endOfFlags() {
            return ")".repeat(flags.size());
        }
    }
}
