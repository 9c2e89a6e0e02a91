apiVersion: batch/v1
kind: Job
metadata:
  name: onfail
  namespace: ml
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        app: onfail
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: 127.0.0.1:5000/app:1
          command:
            - sh
            - -c
            - sleep 2; exit 4
      restartPolicy: OnFailure
