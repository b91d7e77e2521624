package dev.waypost.engine.api.fact;

import java.util.function.IntFunction;

/**
 * The code under which each kind of fact is stored. A code is never changed or used again. A kind's record has the same
 * name: {@code UserSaved} is stored as {@link #USER_SAVED}.
 */
public enum FactKind {
    USER_SAVED(1),
    VIRTUAL_HOST_CREATED(2),
    EXCHANGE_DECLARED(3),
    EXCHANGE_DELETED(4),
    BOUND(5),
    UNBOUND(6),
    QUEUE_DECLARED(7),
    QUEUE_DELETED(8),
    QUEUE_PURGED(9),
    ENQUEUED(10),
    MOVED(11),
    STAGED(12),
    UNSTAGED(13),
    QUEUE_IDS_USED(14),
    LEVELS_RESTORED(15),
    IN_FLIGHT_RESTORED(16),
    LIST_APPENDED(17),
    LIST_ADVANCED(18),
    LIST_RESTORED(19),
    KEY_HOLDER_SET(20),
    DEAD_COPY_SET(21),
    DELAYED_ID_ADDED(22),
    DELAYED_IDS_RESTORED(23),
    DELAYED_COUNT_CHANGED(24),
    NOTED(25),
    USER_DELETED(26),
    PERMISSION_GRANTED(27),
    PERMISSION_REVOKED(28),
    VIRTUAL_HOST_DELETED(29),
    POLICY_SAVED(30),
    POLICY_DELETED(31),
    WEBHOOK_SAVED(32),
    WEBHOOK_DELETED(33),
    VIRTUAL_HOST_DESCRIBED(34),
    PREPARED(35),
    TRANSACTION_CHECKED(36),
    COPIED_TO_UNDECIDED(37),
    TRANSACTION_CLOSED(38),
    QUEUE_OWNER_SET(39),
    TTL_RAISES_SET(40),
    JOB_SAVED(41),
    JOB_SET_CHANGED(42),
    JOB_REMOVED(43),
    QUEUE_POLICY_SET(44),
    SESSION_OPENED(45),
    SESSION_CLOSED(46),
    DEAD_COPIES_DETACHED(47),
    LEASE_SAVED(48),
    LEASE_ENDED(49),
    OUTPUTS_QUEUED(50),
    CONNECTION_SAVED(51),
    REQUESTS_APPLIED(52),
    CHANNEL_SAVED(53),
    CONSUMER_SAVED(54),
    TRANSACTION_STEP_ADDED(55),
    TRANSACTION_STEPS_CLEARED(56),
    CLIENT_STATE_REMOVED(57),
    DELIVERY_HELD(58),
    QUEUE_RESERVED(59),
    IDS_FORGOTTEN(74),
    SETTING_VALUES_SAVED(75);

    private static final IntFunction<FactKind> BY_CODE = EnumCodes.lookUp(values(), FactKind::code);
    private static final ClassValue<FactKind> BY_RECORD = new ClassValue<>() {
        @Override
        protected FactKind computeValue(Class<?> type) {
            for (FactKind kind : values()) {
                if (kind.name().replace("_", "").equalsIgnoreCase(type.getSimpleName())) {
                    return kind;
                }
            }
            throw new IllegalArgumentException(type.getName() + " is not named after a FactKind");
        }
    };

    private final int code;

    FactKind(int code) {
        this.code = code;
    }

    public static FactKind of(int code) {
        return BY_CODE.apply(code);
    }

    public static FactKind of(Class<? extends Fact> type) {
        return BY_RECORD.get(type);
    }

    public int code() {
        return code;
    }
}
