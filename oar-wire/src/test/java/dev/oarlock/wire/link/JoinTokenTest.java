package dev.oarlock.wire.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.text.Refusal;
import java.util.List;
import org.junit.jupiter.api.Test;

class JoinTokenTest {
    private final JoinToken token = new JoinToken(
            List.of(new Address("head.lab", 6666), new Address("fd00::1", 7)), Secrets.hash("pin"), Secrets.random());

    @Test
    void survivesBeingWrappedAndSavedOnWindows() {
        String text = token.text();
        assertThat(JoinToken.parse("\uFEFF" + text.substring(0, 40) + "\r\n  " + text.substring(40) + "\r\n"))
                .isEqualTo(token);
    }

    @Test
    void everyCutAndEveryTypoIsNoticed() {
        String text = token.text();
        for (int i = 0; i < text.length(); i++) {
            String cut = text.substring(0, i);
            String typo = cut + (text.charAt(i) == 'x' ? 'y' : 'x') + text.substring(i + 1);
            assertThatThrownBy(() -> JoinToken.parse(cut)).isInstanceOf(Refusal.class);
            assertThatThrownBy(() -> JoinToken.parse(typo)).isInstanceOf(Refusal.class);
        }
    }

    @Test
    void keepsItsSecretOutOfLogs() {
        assertThat(token.toString()).doesNotContain(token.secret());
    }
}
