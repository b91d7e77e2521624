package dev.waypost.spring;

import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.DirectExchange;
import org.springframework.amqp.core.ExchangeBuilder;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.connection.RabbitUtils;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.retry.RepublishMessageRecoverer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

class SpringAmqpTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    private RabbitTemplate template;

    @BeforeEach
    void startApplication() throws IOException {
        CachingConnectionFactory connections = new CachingConnectionFactory(TestBroker.factoryFor(broker.address()));
        connections.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
        connections.setPublisherReturns(true);
        context.registerBean(CachingConnectionFactory.class, () -> connections);
        context.register(Shop.class, Listeners.class);
        context.refresh();
        template = context.getBean(RabbitTemplate.class);
    }

    @AfterEach
    void stopApplication() {
        context.close();
    }

    @Test
    void aConfirmedMessageReachesAListenerOnAQuorumQueue() throws Exception {
        CorrelationData sent = new CorrelationData();

        template.convertAndSend("shop", "order.placed", "заказ", sent);

        assertThat(sent.getFuture().get().isAck()).isTrue();
        assertThat(sent.getReturned()).isNull();
        await().until(() -> context.getBean(Listeners.class).orders, List.of("заказ")::equals);
    }

    @Test
    void anUnroutableMessageIsReturnedBeforeItIsConfirmed() throws Exception {
        CorrelationData sent = new CorrelationData();

        template.convertAndSend("shop", "unbound", "lost", sent);

        assertThat(sent.getFuture().get().isAck()).isTrue();
        assertThat(sent.getReturned().getReplyText()).isEqualTo("NO_ROUTE");
    }

    @Test
    void aMissingExchangeFailsTheConfirmWithTheReason() {
        CorrelationData sent = new CorrelationData();

        // On one channel: Spring reports its own reason if it caches the channel while the broker's close arrives.
        CorrelationData.Confirm confirm = template.invoke(onOneChannel -> {
            onOneChannel.convertAndSend("missing", "", "lost", sent);
            return sent.getFuture().join();
        });

        assertThat(confirm.isAck()).isFalse();
        assertThat(confirm.getReason()).contains("no exchange 'missing'");
    }

    @ParameterizedTest(name = "temporary reply queue: {0}")
    @ValueSource(booleans = {false, true})
    void aRequestIsAnswered(boolean temporaryQueue) {
        template.setUseTemporaryReplyQueues(temporaryQueue);

        assertThat(template.convertSendAndReceive("quotes", "tea")).isEqualTo("tea costs 3");
    }

    @Test
    void theAdminInspectsPurgesAndDeletesALazyQueue() {
        AmqpAdmin admin = context.getBean(AmqpAdmin.class);
        template.convertAndSend("failed", "old");
        await().until(() -> admin.getQueueInfo("failed").getMessageCount() == 1);

        assertThat(admin.purgeQueue("failed")).isOne();
        assertThat(admin.deleteQueue("failed")).isTrue();
        assertThat(admin.getQueueInfo("failed")).isNull();
    }

    @Test
    void aMessageThatKeepsFailingIsRepublishedWithItsError() {
        template.convertAndSend("payments", "card");

        Message failed = template.receive("failed", TestBroker.TIMEOUT.toMillis());

        assertThat(failed.getMessageProperties().getHeaders()).containsEntry("x-exception-message", "card declined");
        assertThat(context.getBean(Listeners.class).paymentAttempts).hasValue(3);
    }

    @Test
    void aDelayedMessageThatIsRepublishedToAnErrorExchangeIsNotDelayedAgain() {
        AmqpAdmin admin = context.getBean(AmqpAdmin.class);
        for (DirectExchange exchange : List.<DirectExchange>of(
                ExchangeBuilder.directExchange("later").delayed().build(), new DirectExchange("errors"))) {
            Queue queue = new Queue(exchange.getName());
            admin.declareExchange(exchange);
            admin.declareQueue(queue);
            admin.declareBinding(BindingBuilder.bind(queue).to(exchange).with("job"));
        }
        template.convertAndSend("later", "job", "report", message -> {
            message.getMessageProperties().setDelayLong(500L);
            return message;
        });
        Message delayed = template.receive("later", TestBroker.TIMEOUT.toMillis());
        assertThat(delayed.getMessageProperties().getDelayLong())
                .as("the delay that Spring passes on")
                .isEqualTo(500);

        template.invoke(sameChannel -> {
            new RepublishMessageRecoverer(sameChannel, "errors", "job")
                    .recover(delayed, new IllegalStateException("no paper"));
            // A get behind the publish on its channel finds the message only if it was not held.
            assertThat(sameChannel.receiveAndConvert("errors")).isEqualTo("report");
            return null;
        });
    }

    @Test
    void springRecognisesTheRefusalOfASecondExclusiveConsumer() throws Exception {
        Channel rival = broker.channel();

        assertThat(closeReasonOf(rival, () -> new RecordingConsumer(rival, "quotes"))
                        .code())
                .isEqualTo(403);
        assertThat(RabbitUtils.isExclusiveUseChannelClose(rival.getCloseReason()))
                .isTrue();
    }

    @EnableRabbit
    @Configuration(proxyBeanMethods = false)
    static class Shop {
        @Bean
        RabbitAdmin admin(CachingConnectionFactory connections) {
            return new RabbitAdmin(connections);
        }

        @Bean
        RabbitTemplate template(CachingConnectionFactory connections) {
            RabbitTemplate template = new RabbitTemplate(connections);
            template.setMandatory(true);
            template.setReplyTimeout(TestBroker.TIMEOUT.toMillis());
            return template;
        }

        @Bean
        SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(
                CachingConnectionFactory connections, RabbitTemplate template) {
            SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
            factory.setConnectionFactory(connections);
            factory.setReceiveTimeout(50L);
            factory.setAdviceChain(RetryInterceptorBuilder.stateless()
                    .maxAttempts(3)
                    .backOffOptions(1, 2, 10)
                    .recoverer(new RepublishMessageRecoverer(template, "", "failed"))
                    .build());
            return factory;
        }

        @Bean
        Declarables topology() {
            TopicExchange shop = new TopicExchange("shop");
            Queue orders = QueueBuilder.durable("orders").quorum().build();
            return new Declarables(
                    shop,
                    orders,
                    BindingBuilder.bind(orders).to(shop).with("order.*"),
                    new Queue("quotes"),
                    new Queue("payments"),
                    QueueBuilder.durable("failed").lazy().build());
        }
    }

    static class Listeners {
        final List<String> orders = new CopyOnWriteArrayList<>();
        final AtomicInteger paymentAttempts = new AtomicInteger();

        @RabbitListener(queues = "orders")
        void order(String order) {
            orders.add(order);
        }

        @RabbitListener(queues = "quotes", exclusive = true)
        String quote(String item) {
            return item + " costs " + item.length();
        }

        @RabbitListener(queues = "payments")
        void pay(String means) {
            paymentAttempts.incrementAndGet();
            throw new IllegalStateException(means + " declined");
        }
    }
}
