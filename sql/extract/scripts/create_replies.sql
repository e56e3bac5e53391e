-- What a model answered. These are evidence, since no rebuild can derive them.

create table llm_replies (
    tenant varchar, subject varchar, message_key varchar, prompt_key varchar, reply varchar
);
