-- One row for each event whose id repeats no other's, of a log or of a conversation.
-- skip if empty: round_events where message_key is not null
-- then: from unrepeated_records
select * from unrepeated_records
union all
select * from conversation_events
