apiVersion: batch/v1
kind: Job
metadata:
  name: retry
  namespace: ml
spec:
  backoffLimit: 20
  template:
    metadata:
      labels:
        app: retry
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: 127.0.0.1:5000/app:1
          command:
            - sh
            - -c
            - exit 1
      restartPolicy: Never
