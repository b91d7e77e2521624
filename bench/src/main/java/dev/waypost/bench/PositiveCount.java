package dev.waypost.bench;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option that counts something, of which there must be at least one. */
public final class PositiveCount implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
        if (!text.matches("[1-9][0-9]{0,8}")) {
            throw new TypeConversionException("'%s' is not a number from 1 to 999999999".formatted(text));
        }
        return Integer.valueOf(text);
    }
}
