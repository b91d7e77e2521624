create table if not exists waypost_outbox (
  id bigint primary key,
  message_id varchar(255) not null,
  topic varchar(255) not null,
  attributes mediumtext not null,
  payload longblob not null,
  last_error mediumtext,
  key_hash bigint,
  key_sequence bigint,
  cancels smallint not null,
  attempts int not null,
  lease_owner bigint,
  created_at bigint not null,
  due_at bigint not null,
  index waypost_outbox_due (due_at),
  index waypost_outbox_key (key_hash, key_sequence)
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists waypost_keys (
  key_hash bigint primary key,
  last_sequence bigint default 0 not null,
  used_at bigint not null
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists waypost_inbox (
  marker char(32) primary key,
  expires_at bigint not null,
  index waypost_inbox_expiry (expires_at)
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists waypost_history (
  id bigint auto_increment primary key,
  message_id varchar(255) not null,
  topic varchar(255) not null,
  attributes mediumtext not null,
  payload longblob not null,
  last_error mediumtext,
  kind varchar(16) not null,
  group_name varchar(255),
  marker char(32),
  recorded_at bigint not null,
  index waypost_history_time (kind, recorded_at)
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists waypost_branches (
  marker char(32) primary key,
  message_id varchar(255) not null,
  topic varchar(255) not null,
  attributes mediumtext not null,
  payload longblob not null,
  last_error mediumtext,
  due_at bigint not null,
  index waypost_branches_due (due_at)
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists waypost_guards (
  branch varchar(160) primary key,
  state varchar(16),
  reservation longblob,
  expires_at bigint,
  index waypost_guards_expiry (expires_at)
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists waypost_topics (
  topic_hash char(32) primary key,
  topic varchar(255) not null,
  broker_groups varchar(4000) not null,
  held smallint not null
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists waypost_schema (
  version int primary key
) engine InnoDB character set utf8mb4 collate utf8mb4_bin;

insert into waypost_schema (version) select 1 from (select 1 as one) as single_row where not exists (select 1 from waypost_schema where version = 1);
