apiVersion: batch/v1
kind: Job
metadata:
  name: deadline
  namespace: ml
spec:
  activeDeadlineSeconds: 100
  template:
    metadata:
      labels:
        app: deadline
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: 127.0.0.1:5000/app:7
      restartPolicy: Never
