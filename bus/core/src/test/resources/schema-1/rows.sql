insert into waypost_outbox (id, message_id, topic, attributes, payload, key_hash, key_sequence, cancels, attempts, created_at, due_at)
values (1702645903003099883, 'first', 'v1.orders', 'x-order-key=k&%3Acontent-type=application%2Fjson&x-tags=eu&tenant=acme&%3Aexchange=waypost.bus', '"first ü"', -8055142579806604971, 1, 0, 0, 1000, 1000);
insert into waypost_outbox (id, message_id, topic, attributes, payload, key_hash, key_sequence, cancels, attempts, created_at, due_at)
values (1702645903003099884, 'second', 'v1.orders', '%3Aexchange=waypost.bus&x-order-key=k&%3Acontent-type=application%2Fjson', '"second"', -8055142579806604971, 2, 0, 0, 1000, 1000);
insert into waypost_outbox (id, message_id, topic, attributes, payload, key_hash, key_sequence, cancels, attempts, created_at, due_at)
values (1702645903003099885, 'delayed', 'v1.orders', 'x-deliver-at=1000&%3Ascope=v1&%3Aexchange=waypost.bus&%3Acontent-type=application%2Fjson', '"delayed"', 8956647567697098279, 1, 0, 0, 1000, 1000);
insert into waypost_outbox (id, message_id, topic, attributes, payload, cancels, attempts, created_at, due_at)
values (1702645903003099886, 'unrouted', 'v1.nowhere', '%3Aunrouted-allowed=&%3Aexchange=waypost.bus&waypost-reply-topic=answers&%3Acontent-type=application%2Fjson', '"unrouted"', 0, 0, 1000, 1000);
insert into waypost_outbox (id, message_id, topic, attributes, payload, key_hash, key_sequence, cancels, attempts, created_at, due_at)
values (1702645903003099887, 'former', '(cancel)', '%3Acancels=&%3Ascope=v1', '', 4664277441734352728, 1, 1, 0, 1000, 1000);
insert into waypost_outbox (id, message_id, topic, attributes, payload, cancels, attempts, created_at, due_at)
values (1702645903003099888, '1d338147-6624-42cd-a6d4-b4312ec328a2', 'v1.tcc.stock.confirm', '%3Aexchange=waypost.bus&%3Acontent-type=application%2Foctet-stream', 'stock.1798282149704.4c845365-286b-4f97-8eb9-5ae85265482e', 0, 0, 1000, 1000);

insert into waypost_keys (key_hash, last_sequence, used_at)
values (-8055142579806604971, 2, 1000);
insert into waypost_keys (key_hash, last_sequence, used_at)
values (4664277441734352728, 1, 1000);
insert into waypost_keys (key_hash, last_sequence, used_at)
values (8956647567697098279, 1, 1000);

insert into waypost_inbox (marker, expires_at)
values ('4d9ece6534f853e349b0a85f3d8cee49', 32503680000000);
insert into waypost_inbox (marker, expires_at)
values ('b727b640697bd68455cf3ca337f45a79', 32503680000000);

insert into waypost_history (message_id, topic, attributes, payload, kind, recorded_at)
values ('handled', 'v1.orders', '%3Aexchange=waypost.bus&%3Acontent-type=application%2Fjson', '"handled"', 'sent', 32503680000000);
insert into waypost_history (message_id, topic, attributes, payload, kind, recorded_at)
values ('failed', 'v1.orders', '%3Aexchange=waypost.bus&%3Acontent-type=application%2Fjson', '"failed"', 'sent', 32503680000000);
insert into waypost_history (message_id, topic, attributes, payload, kind, group_name, recorded_at)
values ('handled', 'v1.orders', '%3Acontent-type=application%2Fjson&%3Abroker-group=default', '"handled"', 'handled', 'billing', 32503680000000);
insert into waypost_history (message_id, topic, attributes, payload, last_error, kind, group_name, marker, recorded_at)
values ('failed', 'v1.orders', '%3Adead-queue=v1.billing.dead&%3Acontent-type=application%2Fjson&%3Abroker-group=default&%3Aqueue=v1.billing', '"failed"', 'java.io.IOException: no stock', 'failed', 'billing', 'e642a451cb1e404982f66c70997f45d5', 32503680000000);

insert into waypost_branches (marker, message_id, topic, attributes, payload, due_at)
values ('b727b640697bd68455cf3ca337f45a79', 'c1f15ed6-a5fb-45da-a140-7739a09705fe', 'v1.tcc.stock.cancel', '%3Aexchange=waypost.bus&%3Acontent-type=application%2Foctet-stream', 'stock.1798282149704.4c845365-286b-4f97-8eb9-5ae85265482e', 1000);
insert into waypost_branches (marker, message_id, topic, attributes, payload, due_at)
values ('af35090e0025a4315066179f0c602be3', '0a7b370e-1b70-48b7-aea9-3b14afc5b412', 'v1.tcc.stock.cancel', '%3Aexchange=waypost.bus&%3Acontent-type=application%2Foctet-stream', 'stock.1798282149736.eed4dfd4-ce95-4c32-a5f8-d1314207c24d', 1000);

insert into waypost_guards (branch, state, reservation)
values ('stock.1798282149704.4c845365-286b-4f97-8eb9-5ae85265482e', 'RESERVED', '"bought"');
insert into waypost_guards (branch, state, reservation)
values ('stock.1798282149736.eed4dfd4-ce95-4c32-a5f8-d1314207c24d', 'RESERVED', '"abandoned"');

insert into waypost_topics (topic_hash, topic, broker_groups, held)
values ('476d8969b20b4384d191eda6d2f06e39', 'v1.orders', 'default', 0);
