apiVersion: apps/v1
kind: Deployment
metadata:
  name: factfold
spec:
  replicas: 2
  selector:
    matchLabels: {app: factfold}
  template:
    metadata:
      labels: {app: factfold}
    spec:
      serviceAccountName: factfold-reader
      securityContext: {runAsNonRoot: true}
      containers:
        - name: serve
          image: registry.example.com/factfold:latest
          # With no configuration, the server only reads.
          args: [serve, --store, "s3://acme-memory/memory", --host, 0.0.0.0, --port, "8000"]
          env:
            - name: FACTFOLD_TOKEN
              valueFrom:
                secretKeyRef: {name: factfold, key: token}
          ports:
            - {name: http, containerPort: 8000}
          readinessProbe:
            httpGet: {path: /health, port: http}
---
apiVersion: v1
kind: Service
metadata:
  name: factfold
spec:
  selector: {app: factfold}
  ports:
    - {port: 80, targetPort: http}
