package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.jdbc.Transactions;
import dev.waypost.spring.internal.transaction.SpringTransactions;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;

/**
 * Applies a handler's {@link Transactional}, or Jakarta's, to the transaction that the bus opens for it. The bean's
 * proxy merely joins that transaction, and would ignore the attributes.
 */
record HandlerTransaction(SpringTransactions transactions, ListableBeanFactory beans, Environment environment) {
    private static final Set<Integer> JOINING = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRED,
            TransactionDefinition.PROPAGATION_SUPPORTS,
            TransactionDefinition.PROPAGATION_MANDATORY);

    Optional<Transactions> of(Class<?> type, Method method) {
        var source = new AnnotationTransactionAttributeSource(false);
        source.setEmbeddedValueResolver(environment::resolveRequiredPlaceholders);
        var attribute = Optional.ofNullable(source.getTransactionAttribute(method, type));
        attribute.ifPresent(this::check);
        return attribute.map(transactions::with);
    }

    private void check(TransactionAttribute attribute) {
        if (!JOINING.contains(attribute.getPropagationBehavior())) {
            throw new IllegalArgumentException("Its @Transactional has a propagation that parts its work from the"
                    + " inbox marker. Leave that out: a handler has a new transaction already");
        }
        if (attribute.isReadOnly()) {
            throw new IllegalArgumentException("Its @Transactional, or its class's, is readOnly, but a handler's"
                    + " transaction writes the inbox marker. Put a plain @Transactional on the method");
        }
        if (attribute instanceof RuleBasedTransactionAttribute rules
                && rules.getRollbackRules().stream().anyMatch(NoRollbackRuleAttribute.class::isInstance)) {
            throw new IllegalArgumentException("Its @Transactional has noRollbackFor, but any exception rolls a"
                    + " handler back. Catch the exception in the method instead");
        }
        if (!managerOf(attribute).equals(transactions.manager())) {
            throw new IllegalArgumentException("Its @Transactional uses another transaction manager than its bus, so"
                    + " its work could commit twice. Name the bus's manager, or subscribe with a bus on that database");
        }
    }

    /** The transaction manager that the bean's proxy would choose. */
    private TransactionManager managerOf(TransactionAttribute attribute) {
        String qualifier = attribute.getQualifier();
        if (qualifier != null && !qualifier.isEmpty()) {
            return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, TransactionManager.class, qualifier);
        }
        var configurer =
                beans.getBeanProvider(TransactionManagementConfigurer.class).getIfUnique();
        return configurer != null
                ? configurer.annotationDrivenTransactionManager()
                : beans.getBeanProvider(TransactionManager.class).getIfUnique(transactions::manager);
    }
}
