store: store
inbox: inbox
predicates:
  export_format: {from: tool.export.format}
