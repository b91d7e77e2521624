package dev.waypost.history.search;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Masks the numbers and ids in an error, for grouping: "no order 1234" becomes "no order *". */
final class ErrorPattern {
    /** A status code with the word that says it is one, or else a word or an e-mail address. */
    private static final Pattern WORD =
            Pattern.compile("(?<status>(?i:HTTP|status|status code|error code)[ :=]{1,2}\\d{3}(?![\\w-]))"
                    + "|[\\p{L}\\p{N}_+-]++(?:@[\\p{L}\\p{N}.-]++)?");

    private static final Pattern ID = Pattern.compile("\\p{N}|@|^\\p{XDigit}{8,}$");
    private static final Pattern CLASS_NAME = Pattern.compile("(Exception|Error)$");
    /** Several stars in a row, as from a time, an amount with its fraction, or a list of ids of any length. */
    private static final Pattern RUN = Pattern.compile("\\*(?:(?:[.,:/]|, )\\*)++");

    private ErrorPattern() {}

    static String of(String line) {
        Matcher words = WORD.matcher(line);
        String masked = words.replaceAll(word -> words.group("status") == null && isId(word.group()) ? "*" : "$0");
        return RUN.matcher(masked).replaceAll("*");
    }

    private static boolean isId(String word) {
        return ID.matcher(word).find() && !CLASS_NAME.matcher(word).find();
    }
}
