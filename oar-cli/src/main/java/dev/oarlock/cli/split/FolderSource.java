package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.EnumSet;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Splits the files beneath a folder. Links are followed, since one that was copied would lead nowhere on a node. */
final class FolderSource implements SplitSource {
    private final Path root;
    private final UnaryOperator<String> keyOf;
    private final boolean link;

    private interface FileAction {
        void to(Path file, long size) throws IOException;
    }

    FolderSource(Path root, @Nullable String key, boolean link) {
        this.root = root;
        this.link = link;
        keyOf = switch (key == null ? "path" : key.toLowerCase(Locale.ROOT)) {
            case "path" -> path -> path;
            case "stem" -> FolderSource::stem;
            case "folder" -> path -> "./" + path.substring(0, path.lastIndexOf('/') + 1);
            default ->
                throw Refusal.malformed("files have no key " + Excerpt.of(String.valueOf(key))
                        + "; choose stem, to keep a.jpg with a.json, or folder, to keep a folder's files together");
        };
    }

    /** Up to the first dot of the name, so that a.jpg, a.json and a.mask.png are one. */
    private static String stem(String path) {
        int dot = path.indexOf('.', path.lastIndexOf('/') + 2);
        return dot < 0 ? path : path.substring(0, dot);
    }

    @Override
    public String noun() {
        return "file";
    }

    @Override
    public String extension() {
        return "";
    }

    @Override
    public void count(KeyWeights keyWeights, PendingOutput output) throws IOException {
        walk(output, (file, size) -> keyWeights.add(key(file), size));
    }

    @Override
    public void distribute(ShardAssigner assigner, PendingOutput output) throws IOException {
        for (int shard = 0; shard < assigner.shards(); shard++) {
            Files.createDirectory(output.shard(ShardProportions.name(shard)));
        }
        walk(output, (file, size) -> {
            int shard = assigner.next(KeyWeights.hash(key(file)), size);
            Path copy = output.shard(ShardProportions.name(shard)).resolve(root.relativize(file));
            Files.createDirectories(copy.getParent());
            if (link) {
                Files.createLink(copy, file.toRealPath());
            } else {
                Files.copy(file, copy, StandardCopyOption.COPY_ATTRIBUTES);
            }
            if (Files.size(copy) != size) {
                throw SplitSource.changed(root);
            }
        });
    }

    private String key(Path file) {
        return keyOf.apply(root.relativize(file).toString());
    }

    private void walk(PendingOutput output, FileAction visit) throws IOException {
        Files.walkFileTree(
                root, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
                            throws IOException {
                        if (output.isAt(folder)) {
                            throw Refusal.malformed("--out is within " + root + "; name a folder outside it");
                        }
                        return FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                        output.checkNotStopped();
                        if (!attributes.isRegularFile()) {
                            throw Refusal.malformed(file
                                    + (attributes.isSymbolicLink()
                                            ? " is a link to nothing"
                                            : " is not an ordinary file")
                                    + "; move it out of " + root);
                        }
                        visit.to(file, attributes.size());
                        return FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                        if (failure instanceof FileSystemLoopException) {
                            throw Refusal.malformed(file + " is a link to a folder above it; move it out of " + root);
                        }
                        throw failure;
                    }
                });
    }
}
