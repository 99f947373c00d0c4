package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/**
 * The frames of the protocol between a relay (the C client behind each command) and a server: a letter for the type, a
 * big-endian length of four bytes, and that many bytes.
 */
final class Frame {
    static final int HEADER = 5;
    static final int LONGEST = 8 << 20;

    // From the relay.
    /** The first frame: an {@link Invocation}. */
    static final byte HELLO = 'H';
    /** A piece of the file that was asked for. */
    static final byte DATA = 'D';
    /** Ends the answer to a request about a file or the terminal: empty, "limit", or what went wrong. */
    static final byte DONE = 'F';
    /** A piece of standard input, empty at its end. */
    static final byte INPUT = 'I';
    /** A signal's number. */
    static final byte SIGNAL = 'G';
    /** "ROWS COLUMNS". */
    static final byte WINDOW = 'Z';

    // To the relay.
    static final byte STDOUT = 'o';
    /** An empty one is a heartbeat. */
    static final byte STDERR = 'e';
    /** "LIMIT PATH", where the path "-" is standard input. A "+" before the limit asks for a text file only. */
    static final byte READ_FILE = 'r';
    /** "LIMIT PATH", answered like a file that has "BYTES NAME" and a zero byte for each thing in the folder. */
    static final byte LIST_FOLDER = 'l';
    /** A path, a zero byte and the contents. */
    static final byte WRITE_FILE = 'w';

    static final byte APPEND_FILE = 'a';
    /** A path, whose missing folders are to be made. It has no answer. */
    static final byte MAKE_FOLDERS = 'm';
    /** Assignments, an empty word, and a program with its arguments. Answered like a file that has its status in one byte. */
    static final byte RUN_PROGRAM = 'p';
    /** As {@link #SUCCESSOR}, but the command runs in silence, for two seconds at most, and this one then goes on. */
    static final byte RUN_ASIDE = 'k';

    /** A path, of which what is new since the last such request goes to standard output. */
    static final byte FOLLOW_STDOUT = 'O';

    static final byte FOLLOW_STDERR = 'E';

    /** Asks for one {@link #INPUT}, which is what keeps a fast writer from filling the server. */
    static final byte READ_INPUT = 'i';

    static final byte FORWARD_SIGNALS = 'g';
    static final byte RAW_TERMINAL = 't';
    static final byte RESTORE_TERMINAL = 'T';
    /** Text that the relay sends back if it has to connect again. */
    static final byte NOTE = 'n';
    /** Why the relay should try again. */
    static final byte BUSY = 'b';
    /** A command to run in this one's place: its name and arguments, with zero bytes between them. */
    static final byte SUCCESSOR = 'c';

    /** The exit status. */
    static final byte EXIT = 'x';

    private Frame() {}

    static byte[] of(byte type, String text) {
        byte[] payload = text.getBytes(UTF_8);
        return ByteBuffer.allocate(HEADER + payload.length)
                .put(header(type, payload.length))
                .put(payload)
                .array();
    }

    static byte[] header(byte type, int length) {
        return ByteBuffer.allocate(HEADER).put(type).putInt(length).array();
    }
}
