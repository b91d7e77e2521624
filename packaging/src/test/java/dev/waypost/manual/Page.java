package dev.waypost.manual;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/** A parsed Markdown file. */
record Page(Path file, Node document) {
    private static final Parser PARSER =
            Parser.builder().extensions(List.of(TablesExtension.create())).build();

    static Page read(Path file) {
        try {
            return new Page(file, PARSER.parse(Files.readString(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The destinations of its links and images. */
    Stream<String> links() {
        return Stream.concat(
                all(Link.class).map(Link::getDestination), all(Image.class).map(Image::getDestination));
    }

    /** The anchors that GitHub gives its headings. */
    List<String> anchors() {
        IdGenerator ids = IdGenerator.builder().build();
        return all(Heading.class)
                .map(heading -> ids.generateId(textOf(heading)))
                .toList();
    }

    /** Its code blocks in this language. */
    List<String> listings(String language) {
        return all(FencedCodeBlock.class)
                .filter(block -> block.getInfo().equals(language))
                .map(FencedCodeBlock::getLiteral)
                .toList();
    }

    private <T extends Node> Stream<T> all(Class<T> type) {
        return descendants(document).filter(type::isInstance).map(type::cast);
    }

    private static String textOf(Heading heading) {
        return descendants(heading)
                .map(node -> node instanceof Text text
                        ? text.getLiteral()
                        : node instanceof Code code ? code.getLiteral() : "")
                .collect(joining());
    }

    private static Stream<Node> descendants(Node parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext)
                .flatMap(child -> Stream.concat(Stream.of(child), descendants(child)));
    }
}
