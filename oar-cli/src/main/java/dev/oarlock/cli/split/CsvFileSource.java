package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.ProxyReader;
import org.jspecify.annotations.Nullable;

/** Splits the rows under the header of a CSV file. */
final class CsvFileSource extends TextSource {
    /** More than the parser reads ahead. */
    private static final int READ_AHEAD = 1 << 16;

    private final CsvLayout layout;

    CsvFileSource(TextFile file, CsvLayout layout, Consumer<String> notices) throws IOException {
        super(file, notices);
        this.layout = layout;
    }

    @Override
    public String extension() {
        return ".csv";
    }

    @Override
    CsvSample.SampledRow headerRow() {
        return layout.header();
    }

    @Override
    public String shown(String key) {
        return file.decoded(key);
    }

    /** The parser tells only where a row begins, so each is handed over once the next is found. */
    @Override
    void scan(RowReceiver receiver) throws IOException {
        Limited text = new Limited(file.from(headerRow().end()));
        try (CSVParser parser =
                CSVParser.parse(text, CsvSample.format(layout.separator()).get())) {
            long start = 0;
            String key = null;
            for (CSVRecord record : parser) {
                if (record.getCharacterPosition() > start) {
                    receiver.accept(record.getCharacterPosition() - start, key);
                }
                start = record.getCharacterPosition();
                key = keyOf(record, text.line);
                text.line = layout.header().nextLine() + parser.getCurrentLineNumber();
                text.inRow = 0;
            }
            if (text.read > start) {
                receiver.accept(text.read - start, key);
            }
        } catch (UncheckedIOException failure) {
            if (failure.getCause() instanceof CSVException) {
                throw file.refusal(
                        text.line, "a quote is not closed, or text follows it; write a quote inside a cell as \"\"");
            }
            throw failure.getCause();
        }
    }

    private @Nullable String keyOf(CSVRecord record, long line) {
        int reach = record.size();
        while (reach > 0 && record.get(reach - 1).isEmpty()) {
            reach--;
        }
        OptionalInt column = layout.keyColumn();
        int columns = layout.header().cells().size();
        if (column.isPresent() && columns > 0 && reach > columns) {
            // The row has slipped, so the cell in the key's place may be any other.
            throw file.refusal(
                    line,
                    Excerpt.of(file.decoded(record.get(reach - 1)))
                            + " is under no column; name the column, or put double quotes around a cell that holds "
                            + Excerpt.of(String.valueOf(layout.separator())));
        }
        if (reach == 0) {
            return null;
        }
        return column.isPresent() && column.getAsInt() < reach
                ? record.get(column.getAsInt()).strip()
                : "";
    }

    /** Stops the parser before a row fills the memory. */
    private final class Limited extends ProxyReader {
        long read;
        long inRow;
        long line = layout.header().nextLine();

        Limited(Reader text) {
            super(text);
        }

        @Override
        protected void afterRead(int count) {
            read += Math.max(0, count);
            inRow += Math.max(0, count);
            if (inRow > TextFile.LONGEST_ROW + READ_AHEAD) {
                throw file.refusal(line, "this row is longer than the limit of 16 MiB; is a quote left open?");
            }
        }
    }
}
