package dev.waypost.cli.terminal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Rows in aligned columns. A column that is empty in every row is left out. */
public final class TextTable {
    private static final String GAP = "  ";
    private static final Pattern WIDE =
            Pattern.compile("[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsHangul}\\x{1F300}-\\x{1FAFF}]");

    private final List<String> headings;
    private final List<List<String>> rows = new ArrayList<>();
    private final BitSet filled = new BitSet();
    private final BitSet numeric = new BitSet();

    /** A table without headings suits {@linkplain #pair pairs} of a label and a value. */
    public TextTable(String... headings) {
        this.headings = List.of(headings);
    }

    /** Under a heading, a number is aligned to the right. */
    public TextTable row(Object... cells) {
        List<String> row = new ArrayList<>();
        for (Object cell : cells) {
            String text = cell instanceof Number number ? DisplayFormat.number(number.longValue()) : cell.toString();
            filled.set(row.size(), filled.get(row.size()) || !text.isEmpty());
            numeric.set(row.size(), cell instanceof Number && !headings.isEmpty());
            row.add(ControlCharacters.escapeLine(text));
        }
        rows.add(row);
        return this;
    }

    /** Adds a label and its value, unless there is no value. */
    public TextTable pair(String label, Object value) {
        return value.toString().isEmpty() ? this : row(label, value);
    }

    public boolean isEmpty() {
        return rows.isEmpty();
    }

    String render() {
        List<List<String>> lines = new ArrayList<>(rows);
        if (!headings.isEmpty()) {
            lines.add(0, headings);
        }
        int[] widths = new int[filled.length()];
        for (List<String> line : lines) {
            filled.stream().forEach(column -> widths[column] = Math.max(widths[column], width(line.get(column))));
        }
        return lines.stream().map(line -> render(line, widths) + "\n").collect(Collectors.joining());
    }

    private String render(List<String> line, int[] widths) {
        StringJoiner cells = new StringJoiner(GAP);
        filled.stream().forEach(column -> {
            String cell = line.get(column);
            String padding = " ".repeat(widths[column] - width(cell));
            cells.add(numeric.get(column) ? padding + cell : cell + padding);
        });
        return cells.toString().stripTrailing();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length())
                + (int) WIDE.matcher(cell).results().count();
    }
}
