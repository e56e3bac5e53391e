# EpisodeLog writes the default field names, so no source needs `fields`.
store: store
sources:
  events: {path: logs/events}
  messages: {path: logs/messages, format: chat, extract: patterns}
  statements: {path: logs/statements, format: statements}
predicates:
  export_format: {from: format, where: {action: export}}
  tone: {core: true}
