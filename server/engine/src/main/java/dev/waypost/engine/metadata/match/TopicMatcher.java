package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.definition.Binding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Matches dotted words, where {@code *} in a binding's key stands for one word and {@code #} for any number. Keys
 * share a trie, and all its paths are followed at once, so no pattern makes a match take exponential time.
 */
final class TopicMatcher implements BindingMatcher {
    /** The heap of one trie node. A key is charged as if it shared no node with another. */
    private static final int NODE_BYTES = 120;

    private static final String ONE_WORD = "*";
    private static final String ANY_WORDS = "#";

    private final Node root = new Node(null, "");
    private long step;

    @Override
    public long memoryBytes(Binding binding) {
        return (long) NODE_BYTES * words(binding.key()).length
                + 2L * binding.key().length();
    }

    @Override
    public void add(Binding binding) {
        nodeOf(binding).bind(binding);
    }

    @Override
    public void remove(Binding binding) {
        Node node = nodeOf(binding);
        node.unbind(binding);
        while (node.parent != null && node.bindings.isEmpty() && node.children.isEmpty()) {
            node.parent.drop(node);
            node = node.parent;
        }
    }

    @Override
    public void match(MatchContext context) {
        List<String> keys = context.routingKeys();
        Collection<Node> ends = keys.size() == 1 ? endsOf(keys.get(0), context) : endsOfAll(keys, context);
        ends.forEach(node -> context.addAll(node.bindings));
    }

    private Set<Node> endsOfAll(List<String> keys, MatchContext context) {
        Set<Node> ends = new LinkedHashSet<>();
        keys.forEach(key -> ends.addAll(endsOf(key, context)));
        return ends;
    }

    /** The nodes whose patterns the key matches. */
    private List<Node> endsOf(String key, MatchContext context) {
        List<Node> reached = new ArrayList<>();
        step++;
        reach(root, reached);
        for (String word : words(key)) {
            context.countSteps(1 + reached.size());
            reached = follow(reached, word);
        }
        context.countSteps(reached.size());
        return reached;
    }

    private List<Node> follow(List<Node> nodes, String word) {
        List<Node> reached = new ArrayList<>();
        step++;
        for (Node node : nodes) {
            reach(node.children.get(word), reached);
            reach(node.children.get(ONE_WORD), reached);
            if (node.word.equals(ANY_WORDS)) {
                reach(node, reached);
            }
        }
        return reached;
    }

    /** Reaching a node also reaches the {@code #} below it, which may stand for no word. */
    private void reach(@Nullable Node first, List<Node> reached) {
        for (Node node = first; node != null && node.reachedAtStep != step; node = node.children.get(ANY_WORDS)) {
            node.reachedAtStep = step;
            reached.add(node);
        }
    }

    private Node nodeOf(Binding binding) {
        Node node = root;
        for (String word : words(binding.key())) {
            node = node.child(word.equals(ONE_WORD) ? ONE_WORD : word);
        }
        return node;
    }

    private static String[] words(String key) {
        return key.isEmpty() ? new String[0] : key.split("\\.", -1);
    }

    /** Most nodes have one child or one binding, so a collection that can grow is made only for the second. */
    private static final class Node {
        final @Nullable Node parent;
        final String word;
        Map<String, Node> children = Map.of();
        Set<Binding> bindings = Set.of();
        long reachedAtStep;

        Node(@Nullable Node parent, String word) {
            this.parent = parent;
            this.word = word;
        }

        Node child(String childWord) {
            Node known = children.get(childWord);
            if (known != null) {
                return known;
            }
            Node child = new Node(this, childWord);
            if (children.isEmpty()) {
                children = Map.of(childWord, child);
            } else {
                children = children.size() == 1 ? new HashMap<>(children) : children;
                children.put(childWord, child);
            }
            return child;
        }

        void drop(Node child) {
            if (children.size() == 1) {
                children = Map.of();
            } else {
                children.remove(child.word);
            }
        }

        void bind(Binding binding) {
            if (bindings.isEmpty()) {
                bindings = Set.of(binding);
            } else {
                bindings = bindings.size() == 1 ? new LinkedHashSet<>(bindings) : bindings;
                bindings.add(binding);
            }
        }

        void unbind(Binding binding) {
            if (bindings.size() > 1) {
                bindings.remove(binding);
            } else if (bindings.contains(binding)) {
                bindings = Set.of();
            }
        }
    }
}
