package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Delivery;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.SimpleEvaluationContext;
import org.springframework.util.ObjectUtils;

/**
 * Evaluates a business key's expression. It fails if a part is missing, since SpEL would write "null" there, and all
 * messages that lack the part would count as duplicates of each other.
 */
final class BusinessKey implements Function<Delivery<Object>, String> {
    private final SpelExpression expression;

    BusinessKey(String source) {
        this.expression = new SpelExpressionParser().parseRaw(source);
    }

    @Override
    public String apply(Delivery<Object> delivery) {
        EvaluationContext scope = SimpleEvaluationContext.forReadOnlyDataBinding()
                .withInstanceMethods()
                .build();
        scope.setVariable("headers", delivery.headers());
        scope.setVariable("topic", delivery.topic());
        requireParts(expression.getAST(), () -> new ExpressionState(scope, new TypedValue(delivery.payload())));
        return Objects.toString(expression.getValue(scope, delivery.payload()), "");
    }

    /** A part is whatever is joined, listed or passed to a method, in the branches that are taken. */
    private void requireParts(SpelNode node, Supplier<ExpressionState> root) {
        if (node instanceof Ternary) {
            requireParts(node.getChild(Boolean.TRUE.equals(node.getChild(0).getValue(root.get())) ? 1 : 2), root);
        } else if (node instanceof Elvis) {
            requireParts(node.getChild(ObjectUtils.isEmpty(node.getChild(0).getValue(root.get())) ? 1 : 0), root);
        } else if (node instanceof CompoundExpression) {
            children(node).forEach(child -> requireParts(child, root));
        } else if (node instanceof OpPlus || node instanceof InlineList || node instanceof MethodReference) {
            children(node).filter(child -> !(child instanceof Literal)).forEach(part -> {
                requireParts(part, root);
                Object value = part.getValue(root.get());
                if (value == null
                        || value.equals(Optional.empty())
                        || value.toString().isBlank()) {
                    throw new BusException("In the business key " + expression.getExpressionString() + ", "
                            + part.toStringAST() + " is missing");
                }
            });
        }
    }

    private static Stream<SpelNode> children(SpelNode node) {
        return IntStream.range(0, node.getChildCount()).mapToObj(node::getChild);
    }
}
