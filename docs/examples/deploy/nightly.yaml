apiVersion: batch/v1
kind: CronJob
metadata:
  name: factfold-nightly
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  # Of two jobs on one backup, the earlier would be stopped.
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A blocked run needs a person, and the next night finishes the work of a killed one.
      backoffLimit: 0
      activeDeadlineSeconds: 14400
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: factfold-writer
          securityContext: {runAsNonRoot: true, fsGroup: 1000}
          containers:
            - name: run
              image: registry.example.com/factfold:latest
              args: [run, --strict]
              env:
                - {name: FACTFOLD_CONFIG, value: /etc/factfold/factfold.yaml}
                - {name: WORK_DIR, value: /work}
                - {name: LOGS_BUCKET, value: acme-logs}
                - {name: STATE_BUCKET, value: acme-state}
                - {name: MEMORY_BUCKET, value: acme-memory}
              resources:
                requests: {cpu: "2", memory: 4Gi}
              volumeMounts:
                - {name: work, mountPath: /work}
          volumes:
            - {name: work, emptyDir: {}}
