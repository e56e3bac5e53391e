# A simulated log of a reporting agent. Its five users and all that they say are made up.
store: store
as_of: latest            # the newest event, so that the sample never ages
embed_messages: false    # search by meaning would download a model
dagster:
  start_date: 2026-01-01
  previews: true         # shows 20 facts in Dagster, until the next erasure

sources:
  app:
    path: logs/events.jsonl
    fields: {subject: user_id, time: timestamp, id: event_id, episode: session_id}
  chats:
    path: logs/chats.jsonl
    format: chat
    fields: {subject: user_id, time: timestamp, episode: session_id}
    extract: patterns    # take what users say about themselves

predicates:
  export_format:
    from: input_data.format
    where: {event_type: user_request}
    window: 10           # vote over the last 10 episodes, so that a new habit can win
    aliases: {pdf: [acrobat]}
    core: true
  fails_with:
    from: call.error
    per: call.tool
    source: chats
    shared: true         # the agent's own experience: everyone's episodes vote together
