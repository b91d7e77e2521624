package dev.waypost.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class BomTest {
    /** A managed scope overrides the scope of whatever brings the artifact, so a test's broker would ship. */
    @Test
    void theBomSetsVersionsAndNoScope() {
        assertThat(Path.of("../../packaging/bom/pom.xml"))
                .content()
                .contains("waypost-engine")
                .doesNotContain("<scope>");
    }
}
