package dev.oarlock.cli.split;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds where the rows of a text end, and their keys. Places and lengths are in the characters of a {@link TextFile}. */
interface RowScanner {
    interface RowReceiver {
        /** The next stretch of the text, with its line end. One that holds nothing has no key. */
        void accept(long length, @Nullable String key) throws IOException;
    }

    String extension();

    /** Whatever comes before the header is left out. */
    default int headerStart() {
        return 0;
    }

    default int headerEnd() {
        return 0;
    }

    /** Hands over all that follows the header. */
    void scan(RowReceiver receiver) throws IOException;

    String shown(String key);
}
