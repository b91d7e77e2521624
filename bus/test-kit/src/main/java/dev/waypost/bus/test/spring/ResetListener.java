package dev.waypost.bus.test.spring;

import dev.waypost.bus.test.TestBus;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.transaction.TransactionalTestExecutionListener;

/** Spring keeps a context for later tests, which must not meet this test's messages. */
final class ResetListener extends AbstractTestExecutionListener {
    /** After a test the order is reversed, so this runs once the test's transaction has ended. */
    @Override
    public int getOrder() {
        return TransactionalTestExecutionListener.ORDER - 1;
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.hasApplicationContext()) {
            test.getApplicationContext().getBean(TestBus.class).reset();
        }
    }
}
