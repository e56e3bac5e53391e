# The store lies on the job's own disk, which is empty at every start.
store: ${WORK_DIR}/store
# The evidence and the decisions. Only the job may read this bucket, and it must keep no old versions.
backup_to: s3://${STATE_BUCKET}/factfold
# What agents read.
publish_to: s3://${MEMORY_BUCKET}/memory

sources:
  app:
    path: s3://${LOGS_BUCKET}/events/**/*.jsonl
    fields: {subject: user, time: time}

predicates:
  export_format: {from: format}

retention:
  version_days: 30
