package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Delivery;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.SimpleEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeConverter;

/**
 * A business key's expression. It fails where a part is missing, since SpEL would write "null" there, and all messages
 * that lack the part would be taken for one.
 */
final class BusinessKey implements Function<Delivery<Object>, String> {
    private final SpelExpression expression;
    private final List<SpelNode> parts;

    /** SpEL's {@code +} converts what it joins, at any depth of the expression. */
    private final TypeConverter refusingNull = new StandardTypeConverter() {
        @Override
        public @Nullable Object convertValue(@Nullable Object value, @Nullable TypeDescriptor from, TypeDescriptor to) {
            if (value == null) {
                throw missing("a part");
            }
            return super.convertValue(value, from, to);
        }
    };

    BusinessKey(String source) {
        this.expression = new SpelExpressionParser().parseRaw(source);
        this.parts = partsOf(expression.getAST()).toList();
    }

    private static Stream<SpelNode> partsOf(SpelNode node) {
        if (node instanceof OpPlus || node instanceof InlineList) {
            return IntStream.range(0, node.getChildCount())
                    .mapToObj(node::getChild)
                    .flatMap(BusinessKey::partsOf);
        }
        return node instanceof Literal ? Stream.empty() : Stream.of(node);
    }

    @Override
    public String apply(Delivery<Object> delivery) {
        EvaluationContext scope = SimpleEvaluationContext.forReadOnlyDataBinding()
                .withInstanceMethods()
                .withTypeConverter(refusingNull)
                .build();
        scope.setVariable("headers", delivery.headers());
        scope.setVariable("topic", delivery.topic());
        for (var part : parts) {
            Object value = part.getValue(new ExpressionState(scope, new TypedValue(delivery.payload())));
            if (value == null || value.toString().isBlank() || value.equals(Optional.empty())) {
                throw missing(part.toStringAST());
            }
        }
        return Objects.toString(expression.getValue(scope, delivery.payload()), "");
    }

    private BusException missing(String part) {
        return new BusException(
                "In the business key " + expression.getExpressionString() + ", " + part + " is missing");
    }
}
