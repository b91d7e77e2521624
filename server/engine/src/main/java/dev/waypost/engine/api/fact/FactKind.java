package dev.waypost.engine.api.fact;

import java.util.function.IntFunction;

/**
 * The code under which each kind of fact is stored, and the {@linkplain FeatureLevels feature level} that it needs. A
 * code is never changed or used again. A kind's record has the same name: {@code UserSaved} is stored as
 * {@link #USER_SAVED}.
 */
public enum FactKind {
    USER_SAVED(1, 1),
    VIRTUAL_HOST_CREATED(2, 1),
    EXCHANGE_DECLARED(3, 1),
    EXCHANGE_DELETED(4, 1),
    BOUND(5, 1),
    UNBOUND(6, 1),
    QUEUE_DECLARED(7, 1),
    QUEUE_DELETED(8, 1),
    QUEUE_PURGED(9, 1),
    ENQUEUED(10, 1),
    MOVED(11, 1),
    STAGED(12, 1),
    UNSTAGED(13, 1),
    QUEUE_IDS_USED(14, 1),
    LEVELS_RESTORED(15, 1),
    IN_FLIGHT_RESTORED(16, 1),
    LIST_APPENDED(17, 1),
    LIST_ADVANCED(18, 1),
    LIST_RESTORED(19, 1),
    KEY_HOLDER_SET(20, 1),
    DEAD_COPY_SET(21, 1),
    DELAYED_ID_ADDED(22, 1),
    DELAYED_IDS_RESTORED(23, 1),
    DELAYED_COUNT_CHANGED(24, 1),
    NOTED(25, 1),
    USER_DELETED(26, 1),
    PERMISSION_GRANTED(27, 1),
    PERMISSION_REVOKED(28, 1),
    VIRTUAL_HOST_DELETED(29, 1),
    POLICY_SAVED(30, 1),
    POLICY_DELETED(31, 1),
    WEBHOOK_SAVED(32, 1),
    WEBHOOK_DELETED(33, 1),
    VIRTUAL_HOST_DESCRIBED(34, 1),
    PREPARED(35, 1),
    TRANSACTION_CHECKED(36, 1),
    COPIED_TO_UNDECIDED(37, 1),
    TRANSACTION_CLOSED(38, 1),
    QUEUE_OWNER_SET(39, 1),
    TTL_RAISES_SET(40, 1),
    JOB_SAVED(41, 1),
    JOB_SET_CHANGED(42, 1),
    JOB_REMOVED(43, 1),
    QUEUE_POLICY_SET(44, 1),
    SESSION_OPENED(45, 1),
    SESSION_CLOSED(46, 1),
    DEAD_COPIES_DETACHED(47, 1),
    LEASE_SAVED(48, 2),
    LEASE_ENDED(49, 2),
    OUTPUTS_QUEUED(50, 2),
    CONNECTION_SAVED(51, 2),
    REQUESTS_APPLIED(52, 2),
    CHANNEL_SAVED(53, 2),
    CONSUMER_SAVED(54, 2),
    TRANSACTION_STEP_ADDED(55, 2),
    TRANSACTION_STEPS_CLEARED(56, 2),
    CLIENT_STATE_REMOVED(57, 2),
    DELIVERY_HELD(58, 2),
    QUEUE_RESERVED(59, 2),
    SHARD_COUNT_SET(60, 2),
    METADATA_VERSION_SET(61, 2),
    FORWARDS_RECEIVED(62, 2),
    QUEUE_PLACED(63, 2),
    QUEUE_MOVE_SET(64, 2),
    MOVE_PROGRESS_SET(65, 2),
    INDEX_PADDED(66, 2),
    QUEUE_CLEARED(67, 2),
    FEATURE_LEVEL_RAISED(70, 1),
    IDS_FORGOTTEN(74, 2),
    SETTING_VALUES_SAVED(75, 2);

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
    private final int featureLevel;

    FactKind(int code, int featureLevel) {
        this.code = code;
        this.featureLevel = featureLevel;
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

    public int featureLevel() {
        return featureLevel;
    }
}
