package dev.waypost.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinksTest {
    private static final Set<String> NOT_OURS = Set.of(".git", "target", "node_modules");

    @Test
    void everyLinkResolvesInTheRepository() throws IOException {
        assertThat(brokenLinks(Path.of("..").toRealPath())).isEmpty();
    }

    @Test
    void everyLinkResolvesInTheArchive() throws IOException {
        String name = System.getProperty("archive");
        try (FileSystem zip = FileSystems.newFileSystem(Path.of("target", name + ".zip"))) {
            assertThat(brokenLinks(zip.getPath("/", name))).isEmpty();
        }
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Path docs = Path.of("..", "docs");
        List<Path> listed =
                Page.read(docs.resolve("README.md")).links().map(docs::resolve).toList();

        assertThat(pagesUnder(docs))
                .filteredOn(page -> !page.endsWith("README.md"))
                .isSubsetOf(listed);
    }

    @Test
    void aMissingFileOrHeadingIsABrokenLink(@TempDir Path root) throws IOException {
        Files.writeString(root.resolve("README.md"), """
                # The `waypost` command

                [fine](#the-waypost-command), [fine](https://example.com/gone.md), `[code](gone.md)`, ![image](gone.png)

                | [heading](README.md#gone) | [outside](..) |
                |---|---|
                """);

        assertThat(brokenLinks(root))
                .containsExactlyInAnyOrder("README.md: gone.png", "README.md: README.md#gone", "README.md: ..");
    }

    private static List<String> brokenLinks(Path root) throws IOException {
        List<Path> pages = pagesUnder(root);
        assertThat(pages).contains(root.resolve("README.md"));
        return pages.stream()
                .flatMap(page -> Page.read(page)
                        .links()
                        .filter(link -> isBroken(URI.create(link), page, root))
                        .map(link -> root.relativize(page) + ": " + link))
                .toList();
    }

    private static boolean isBroken(URI link, Path page, Path root) {
        if (link.isAbsolute()) {
            return false;
        }
        Path target = link.getPath().isEmpty()
                ? page
                : page.resolveSibling(link.getPath()).normalize();
        return !target.startsWith(root)
                || !Files.exists(target)
                || (link.getFragment() != null && !Page.read(target).anchors().contains(link.getFragment()));
    }

    private static List<Path> pagesUnder(Path folder) throws IOException {
        List<Path> pages = new ArrayList<>();
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.toList()) {
                String name = entry.getFileName().toString();
                if (name.endsWith(".md")) {
                    pages.add(entry);
                } else if (Files.isDirectory(entry) && !NOT_OURS.contains(name)) {
                    pages.addAll(pagesUnder(entry));
                }
            }
        }
        return pages;
    }
}
